// Tells modules apart, for the plugin and the trial.

import { createHash } from 'node:crypto';

/** A smaller module is taken for a test of what the engine supports. A rewrite could change the answer. */
export const SMALLEST_MODULE_BYTES = 128;

const MAGIC = [0x00, 0x61, 0x73, 0x6d];

export const isModule = (bytes: Uint8Array) => MAGIC.every((byte, at) => bytes[at] === byte);
export const digest = (contents: Uint8Array | string) => createHash('sha256').update(contents).digest('hex');
