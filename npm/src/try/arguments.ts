// The command line of wasm-simd-try.

import { parseArgs } from 'node:util';
import type { Options } from '../options.js';

const USUAL_RUNS = 5;
/** Fewer would say nothing of the noise, nor of which output varies. */
const FEWEST_RUNS = 2;

export const USAGE = `Tells whether wasm-simd-opt makes your program faster. It changes none of your files.

Usage: wasm-simd-try [OPTIONS] -- COMMAND...

The command must start Node, do some real work, and end with status 0. It is run several times, with no stdin.

Options:
      --runs N   How often to time it, before and after [default: ${USUAL_RUNS}]
  -h, --help     Print help

Passed on to wasm-simd-opt:
      --enable-simd, --max-growth SIZE, --target LIST, --skip PASS, --only FUNCTION, --drop-debug-info

Example:
  wasm-simd-try --enable-simd -- node app.js

Exit status:
  0 done, 1 error, 2 wrong arguments, 3 the command behaved differently
`;

export type Command = [program: string, ...words: string[]];

export interface Arguments {
  command: Command;
  runs: number;
  options: Options;
}

export class UsageError extends Error {}

function parseFlags(args: string[]) {
  try {
    return parseArgs({
      args,
      allowPositionals: true,
      options: {
        help: { type: 'boolean', short: 'h' },
        runs: { type: 'string', default: String(USUAL_RUNS) },
        'enable-simd': { type: 'boolean' },
        'max-growth': { type: 'string' },
        target: { type: 'string' },
        skip: { type: 'string', multiple: true },
        only: { type: 'string', multiple: true },
        'drop-debug-info': { type: 'boolean' },
      },
    });
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
}

export function parseArguments(args: string[]): Arguments | 'help' {
  const { values, positionals } = parseFlags(args);
  if (values.help) return 'help';
  const [program, ...words] = positionals;
  if (!program) throw new UsageError('no command was given, as in: wasm-simd-try -- node app.js');
  const runs = Number(values.runs);
  if (!Number.isInteger(runs) || runs < FEWEST_RUNS) {
    throw new UsageError(`--runs must be a whole number, at least ${FEWEST_RUNS}`);
  }
  const { target, skip, only } = values;
  const { 'enable-simd': enableSimd, 'max-growth': maxGrowth, 'drop-debug-info': dropDebugInfo } = values;
  return { command: [program, ...words], runs, options: { enableSimd, maxGrowth, target, skip, only, dropDebugInfo } };
}
