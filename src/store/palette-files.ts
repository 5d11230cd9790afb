import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import * as v from 'valibot'
import { ignoreMissingFile } from '../base/user-facing-error.ts'
import { paletteSchema, type Palette } from '../policy/palette.ts'

export const getPalettePath = (directory: string, dshProfile: string): string =>
  join(directory, `${encodeURIComponent(dshProfile)}.json`)

/** A palette is a cache: one that is damaged or of another release counts as not saved yet. */
function readPaletteFile(path: string): Palette | undefined {
  try {
    return v.parse(paletteSchema, JSON.parse(readFileSync(path, 'utf8')))
  } catch {
    return undefined
  }
}

export const readPalette = (directory: string, dshProfile: string): Palette | undefined =>
  readPaletteFile(getPalettePath(directory, dshProfile))

export const readPalettes = (directory: string): Palette[] =>
  (ignoreMissingFile(() => readdirSync(directory)) ?? []).flatMap(
    name => (name.endsWith('.json') && readPaletteFile(join(directory, name))) || [],
  )
