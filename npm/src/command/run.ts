// Runs the command on a thread of its own, which has a deep stack and gives its memory back when it ends.

import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { Worker } from 'node:worker_threads';
import type { Job, Outcome } from './job.js';

const STACK_MEGABYTES = 32;

export const OPTIMIZER = new URL('../../wasm/command_bg.wasm', import.meta.url);

let compiled: Promise<WebAssembly.Module> | undefined;

export async function runCommand(words: string[], stdin?: Uint8Array): Promise<Outcome> {
  compiled ??= readFile(OPTIMIZER).then((bytes) => WebAssembly.compile(bytes));
  const workerData: Job = { optimizer: await compiled, words, stdin };
  const worker = new Worker(new URL('worker.js', import.meta.url), {
    workerData,
    execArgv: [],
    resourceLimits: { stackSizeMb: STACK_MEGABYTES },
  });
  const [outcome] = await once(worker, 'message');
  return outcome;
}
