import { render, Text } from 'ink'
import { createElement } from 'react'

render(createElement(Text, null, 'Hello'))
setInterval(() => {}, 1e6)
