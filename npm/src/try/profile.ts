// Joins the profiles of all threads in one trace, which `--profile` reads.

import { constants, copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import type { Profiler } from 'node:inspector';
import { gzipSync } from 'node:zlib';

export interface Trace {
  file: string;
  /** The part of the samples in which a thread was busy that fell in wasm, from 0 to 1. */
  wasmShare: number;
}

function countSamples(profiles: Profiler.Profile[], counts: (frame: Profiler.ProfileNode['callFrame']) => boolean) {
  const nodes = profiles.flatMap((profile) => profile.nodes).filter((node) => counts(node.callFrame));
  return nodes.reduce((total, node) => total + (node.hitCount ?? 0), 0);
}

export function joinProfiles(files: string[], file: string): Trace {
  const profiles: Profiler.Profile[] = files.map((file) => JSON.parse(readFileSync(file, 'utf8')));
  const event = (cpuProfile: Profiler.Profile, tid: number) => ({
    name: 'CpuProfile',
    ph: 'I',
    pid: 0,
    tid,
    args: { data: { cpuProfile } },
  });
  writeFileSync(file, gzipSync(JSON.stringify({ traceEvents: profiles.map(event) })));
  const busy = countSamples(profiles, ({ functionName }) => functionName !== '(idle)');
  const inWasm = countSamples(profiles, ({ url }) => url.startsWith('wasm:') || url.endsWith('.wasm'));
  return { file, wasmShare: inWasm / Math.max(busy, 1) };
}

/** Copies the trace to the current folder, under a name that nothing has yet. */
export function saveTrace({ file }: Trace): string {
  for (let number = 1; ; number++) {
    const name = `wasm-profile${number === 1 ? '' : `-${number}`}.json.gz`;
    try {
      copyFileSync(file, name, constants.COPYFILE_EXCL);
      return name;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}
