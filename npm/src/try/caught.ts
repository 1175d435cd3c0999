// The modules that a recorded run gave to the engine, and where each came from.

import { existsSync, readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { digest, SMALLEST_MODULE_BYTES } from '../modules.js';
import type { Event, Workspace } from './workspace.js';

export interface Caught {
  digest: string;
  bytes: Uint8Array;
  /** The file that holds just this module, if the command read one. */
  file: string | undefined;
  name: string;
}

const shortened = (file: string) => relative('', file.startsWith('file:') ? fileURLToPath(file) : file);

export function caughtModules(events: Event[], workspace: Workspace): Caught[] {
  const read = new Set(events.flatMap((event) => (event.kind === 'read' ? event.file : [])));
  const files = new Map([...read].filter(existsSync).map((file) => [digest(readFileSync(file)), shortened(file)]));
  const scripts = new Map(events.flatMap((event) => (event.kind === 'caught' ? [[event.digest, event.script]] : [])));
  const modules = [...scripts].map(([digest, script]) => {
    const file = files.get(digest);
    const name = file ?? `a module loaded by ${script ? shortened(script) : 'the command'}`;
    return { digest, bytes: readFileSync(workspace.module(digest, 'before')), file, name };
  });
  return modules.filter(({ bytes }) => bytes.length >= SMALLEST_MODULE_BYTES);
}
