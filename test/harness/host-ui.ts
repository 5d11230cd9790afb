import { waitUntil } from './wait.ts'

/** Subscribes to the web host's own approval prompts, as its browser UI does. */
export async function connectHostUi(environment, { web }) {
  const ui = {
    prompts: [],
    withdrawn: [],
    take: () => waitUntil(() => ui.prompts.shift()),
    async answer(outcome) {
      const prompt = await ui.take()
      await web.call('$events/result', {
        args: { clientId: ui.clientId, eventId: prompt.id, outcome: { kind: 'result', value: outcome } },
      })
      return prompt
    },
  }
  const socket = new WebSocket(`${web.origin.replace('http', 'ws')}/api/remote.mux`, {
    headers: { cookie: web.cookie },
  })
  socket.onmessage = ({ data }) => {
    const { value } = JSON.parse(data)
    if (value?.type === 'ready') ui.clientId = value.clientId
    if (value?.type === 'waterfall') ui.prompts.push({ id: value.eventId, reason: value.request.reason })
    if (value?.type === 'cancel') ui.withdrawn.push(value.eventId)
  }
  await new Promise(resolve => (socket.onopen = resolve))
  environment.keep({ stop: () => socket.close() })
  socket.send(JSON.stringify({ type: 'open', streamId: 'events', endpoint: '$events', payload: { args: {} } }))
  await waitUntil(() => ui.clientId)
  return ui
}
