// Blocking reads and writes. Node's throw if the descriptor was set not to block, as a shared pipe may be.

import { readSync, writeSync } from 'node:fs';

const CHUNK_BYTES = 1 << 16;
const PAUSE_MS = 1;

function whenReady(attempt: () => number): number {
  for (;;) {
    try {
      return attempt();
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      // Windows ends a pipe with an error.
      if (code === 'EOF') return 0;
      if (code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MS);
    }
  }
}

export function readUpTo(descriptor: number, mostBytes: number): Uint8Array {
  const chunks = [];
  for (let left = mostBytes; left > 0;) {
    const chunk = Buffer.allocUnsafe(Math.min(left, CHUNK_BYTES));
    const length = whenReady(() => readSync(descriptor, chunk));
    if (length === 0) break;
    chunks.push(chunk.subarray(0, length));
    left -= length;
  }
  return Buffer.concat(chunks);
}

export function writeAll(descriptor: number, bytes: Uint8Array): void {
  for (let done = 0; done < bytes.length;) {
    const length = whenReady(() => writeSync(descriptor, bytes, done));
    if (length === 0) throw Object.assign(new Error('Broken pipe'), { code: 'EPIPE' });
    done += length;
  }
}
