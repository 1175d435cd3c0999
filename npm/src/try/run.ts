// One run of the user's command, with the hook in it.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import { inert } from '../inert.js';
import type { Command } from './arguments.js';
import type { Event, Phase, Workspace } from './workspace.js';

export interface Run {
  /** The exit status, or the signal that ended it. */
  ending: number | NodeJS.Signals;
  stdout: Buffer;
  stderr: Buffer;
  seconds: number;
  events: Event[];
}

export class TrialError extends Error {}

const QUOTED_LINES = 20;

export async function runOnce([program, ...words]: Command, phase: Phase, workspace: Workspace): Promise<Run> {
  const preload = `--require ${JSON.stringify(workspace.prepare(phase))}`;
  const env = { ...process.env, NODE_OPTIONS: `${preload} ${process.env.NODE_OPTIONS ?? ''}` };
  const start = performance.now();
  const child = spawn(program, words, { env, stdio: ['ignore', 'pipe', 'pipe'] });
  const closed = once(child, 'close').catch((error) => {
    throw new TrialError(`cannot run ${inert(program)}: ${error.code === 'ENOENT' ? 'not found' : error.code}`);
  });
  const [[status, signal], stdout, stderr] = await Promise.all([closed, buffer(child.stdout), buffer(child.stderr)]);
  const seconds = (performance.now() - start) / 1000;
  return { ending: status ?? signal, stdout, stderr, seconds, events: workspace.events() };
}

/** How it ended, and the last that it said. */
export function describeFailure({ ending, stdout, stderr }: Run): string {
  const lines = (stderr.length > 0 ? stderr : stdout).toString().split(/\r?\n/).filter(Boolean);
  const quoted = lines.slice(-QUOTED_LINES).map((line) => `\n  ${inert(line)}`);
  return `it ended with ${typeof ending === 'number' ? 'status ' : ''}${ending}${quoted.join('')}`;
}
