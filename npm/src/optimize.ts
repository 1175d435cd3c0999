// The command as a function of bytes.

import { mkdtempDisposable, readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Status } from './command/job.js';
import { runCommand } from './command/run.js';
import { inert } from './inert.js';
import { flagsOf, type Options } from './options.js';
import type { Report } from './report.js';

export interface NamedOptions extends Options {
  /** What messages call the module. */
  name?: string;
}

export interface Optimized {
  /** Equal to the input if nothing improved. */
  module: Uint8Array;
  /** What the command prints on stderr: its summary, then any warnings. */
  summary: string;
}

export class OptimizeError extends Error {
  override name = 'OptimizeError';

  /** The profiles are sound, but none has a sample from this module. */
  get isUnprofiled(): boolean {
    return this.message.includes('no sample is from this module');
  }
}

async function run(module: Uint8Array, { name = 'module', ...options }: NamedOptions, words: string[]) {
  if (!(module instanceof Uint8Array)) throw new TypeError('the module must be a Uint8Array or a Buffer');
  const { status, stdout, stderr } = await runCommand(['-', ...words, ...flagsOf(options)], module);
  const printed = Buffer.concat(stderr).toString();
  const summary = printed.replaceAll('<stdin>', () => inert(name));
  if (status === Status.done) return { stdout: Buffer.concat(stdout), summary };
  const cause = summary.replace(/^error: /, '').replace(/\n\n(Usage:|For more information).*/s, '');
  throw new OptimizeError((printed.includes('<stdin>') ? cause : `${inert(name)}: ${cause}`).trimEnd());
}

/** Optimizes a module or a component, off the main thread. Rejects with an {@link OptimizeError} if it is bad. */
export async function optimize(module: Uint8Array, options: NamedOptions = {}): Promise<Optimized> {
  const { stdout, summary } = await run(module, options, []);
  return { module: stdout, summary };
}

/** The same, with a report. That takes longer, as the sizes are also measured after gzip. */
export async function optimizeWithReport(
  module: Uint8Array,
  options: NamedOptions = {},
): Promise<Optimized & { report: Report }> {
  await using folder = await mkdtempDisposable(join(tmpdir(), 'wasm-simd-opt-'));
  const output = join(folder.path, 'output.wasm');
  const { stdout, summary } = await run(module, options, ['--output', output, '--report=json']);
  return { module: await readFile(output), summary, report: JSON.parse(stdout.toString()) };
}
