// One run of the command. Instantiating the module runs its `main`.

import { parentPort, workerData } from 'node:worker_threads';
import { initSync } from '../../wasm/command.js';
import { outcome, write_stderr } from './host.js';
import type { Job } from './job.js';

try {
  initSync({ module: (workerData as Job).optimizer });
} catch (error) {
  write_stderr(new TextEncoder().encode(`error: the optimizer crashed or ran out of memory: ${error}\n`));
}
parentPort?.postMessage(outcome);
