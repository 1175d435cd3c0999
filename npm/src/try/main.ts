#!/usr/bin/env node
import { constants } from 'node:os';
import { Status } from '../command/job.js';
import { parseArguments, USAGE, UsageError } from './arguments.js';
import { TrialError } from './run.js';
import { runTrial } from './trial.js';
import { Workspace } from './workspace.js';

const BEHAVED_DIFFERENTLY = 3;
/** Shells report a death by signal as this plus its number. */
const SIGNALLED = 128;

async function main(): Promise<number> {
  const args = parseArguments(process.argv.slice(2));
  if (args === 'help') {
    process.stdout.write(USAGE);
    return Status.done;
  }
  const workspace = new Workspace();
  process.on('exit', () => workspace.remove());
  process.on('SIGINT', () => process.exit(SIGNALLED + constants.signals.SIGINT));
  return (await runTrial(args, workspace)) === 'same' ? Status.done : BEHAVED_DIFFERENTLY;
}

process.exitCode = await main().catch((error) => {
  const isExpected = error instanceof UsageError || error instanceof TrialError || 'syscall' in error;
  if (!isExpected) throw error;
  process.stderr.write(`error: ${error.message}\n`);
  return error instanceof UsageError ? Status.wrongArguments : Status.failed;
});
