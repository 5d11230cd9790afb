import writeFileAtomic from 'write-file-atomic'
import { ensurePrivateDirectory } from '../base/private-directory.ts'
import type { Palette } from '../policy/palette.ts'
import { getPalettePath } from './palette-files.ts'

export function writePalette(directory: string, palette: Palette): void {
  ensurePrivateDirectory(directory)
  writeFileAtomic.sync(getPalettePath(directory, palette.dshProfile), JSON.stringify(palette), {
    mode: 0o600,
    fsync: false,
  })
}
