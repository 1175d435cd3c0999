// Modules that a script holds as one base64 string, bare or as a data URL.

import MagicString from 'magic-string';
import { SMALLEST_MODULE_BYTES } from '../modules.js';
import type { Optimizer } from './optimizer.js';

export const SCRIPT_FILE = /\.[cm]?[jt]sx?$/;
/** The magic number and the start of the version. */
export const BASE64_HEADER = 'AGFzbQ';

/** A whole string, and not the first term of a sum. The backslash is for a script that is itself quoted. */
const EMBEDDED = new RegExp(`(?<=["'\`]|;base64,)${BASE64_HEADER}[A-Za-z0-9+/]*={0,2}(?=\\\\?["'\`](?!\\s*\\+))`, 'g');

/** Gives `undefined` if the script stays as it is. */
export async function withEmbeddedImproved(script: string, file: string, optimizer: Optimizer) {
  if (!script.includes(BASE64_HEADER)) return undefined;
  const edited = new MagicString(script);
  for (const { 0: base64, index } of script.matchAll(EMBEDDED)) {
    const module = Buffer.from(base64, 'base64');
    // A short string may be a probe that is invalid on purpose, or a header to compare with.
    const improved = module.length >= SMALLEST_MODULE_BYTES && (await optimizer.improved(module, file));
    if (improved) edited.update(index, index + base64.length, improved.toBase64());
  }
  if (!edited.hasChanged()) return undefined;
  return { code: edited.toString(), map: edited.generateMap({ source: file, hires: 'boundary' }) };
}
