// The steps of a trial: record, optimize, time, compare.

import { writeFileSync } from 'node:fs';
import { Status } from '../command/job.js';
import { runCommand } from '../command/run.js';
import { inert } from '../inert.js';
import { OptimizeError, optimizeWithReport } from '../optimize.js';
import { flagsOf, type Options } from '../options.js';
import { type Arguments, UsageError } from './arguments.js';
import { type Caught, caughtModules } from './caught.js';
import { compare } from './comparison.js';
import { describeComparison, describeModule, describeRecipe, describeSpeed } from './findings.js';
import { joinProfiles, saveTrace } from './profile.js';
import { describeFailure, type Run, runOnce, TrialError } from './run.js';
import type { Side, Workspace } from './workspace.js';

export type Verdict = 'same' | 'different';
type Pair = Record<Side, Run>;

const print = (text: string) => process.stdout.write(text);
const progress = (text: string) => process.stderr.write(`${text}\n`);

/** Before the command is run, which may take long. */
async function checkFlags(options: Options): Promise<void> {
  const { status, stderr } = await runCommand(['-', ...flagsOf(options)], new Uint8Array());
  const [message = ''] = Buffer.concat(stderr).toString().split('\n');
  if (status === Status.wrongArguments) throw new UsageError(message.replace(/^error: /, ''));
}

function ensureSucceeded(run: Run): Run {
  if (run.ending === 0) return run;
  throw new TrialError(`the command fails before anything is optimized: ${describeFailure(run)}`);
}

/** Whether the module changed. One that cannot be optimized does not stop the others. */
async function prepareModule({ bytes, name, digest }: Caught, options: Options, workspace: Workspace) {
  try {
    const { module, summary, report } = await optimizeWithReport(bytes, { ...options, name });
    print(`\n${describeModule(summary, report)}`);
    writeFileSync(workspace.module(digest, 'after'), module);
    return Buffer.compare(module, bytes) !== 0;
  } catch (error) {
    if (!(error instanceof OptimizeError)) throw error;
    print(`\n${error.isUnprofiled ? `${inert(name)}: took no time` : error.message}; left as it is\n`);
    return false;
  }
}

/** Stops at the first pair in which the optimized run fails. */
async function timePairs({ command, runs }: Arguments, workspace: Workspace): Promise<Pair[]> {
  const pairs: Pair[] = [];
  const plain = async () => ensureSucceeded(await runOnce(command, 'before', workspace));
  const optimized = () => runOnce(command, 'after', workspace);
  while (pairs.length < runs && pairs.every(({ after }) => after.ending === 0)) {
    // Taking turns to go first cancels a drift in the machine's speed.
    const isPlainFirst = pairs.length % 2 === 0;
    pairs.push(
      isPlainFirst
        ? { before: await plain(), after: await optimized() }
        : { after: await optimized(), before: await plain() },
    );
  }
  return pairs;
}

function ensureExchanged(modules: Caught[], pairs: Pair[]): void {
  const has = ({ events }: Run, { digest }: Caught) =>
    events.some((event) => event.kind === 'exchanged' && event.digest === digest);
  if (pairs.every(({ after }) => modules.some((module) => has(after, module)))) return;
  throw new TrialError('the command does not load the same modules in each run, so there is nothing to compare');
}

function judge(recorded: Run, pairs: Pair[], wasmShare: number): Verdict {
  const failed = pairs.find(({ after }) => after.ending !== 0);
  if (failed) {
    print(`\nExit status: DIFFERENT. With the optimized modules ${describeFailure(failed.after)}\n`);
    return 'different';
  }
  const seconds = pairs.map(({ before, after }) => ({ before: before.seconds, after: after.seconds }));
  print(`\n${describeSpeed(seconds, wasmShare)}Exit status: the same\n`);
  // The recorded run counts as a plain one. It is slower, which helps to show up a coarse timing as varying.
  const [before, after] = [[recorded, ...pairs.map((pair) => pair.before)], pairs.map((pair) => pair.after)];
  const kinds = (['stdout', 'stderr'] as const).map((stream) => {
    const outputs = (runs: Run[]) => runs.map((run) => run[stream]);
    const comparison = compare(outputs(before), outputs(after));
    print(describeComparison(`Output on ${stream}`, comparison));
    return comparison.kind;
  });
  return kinds.includes('different') ? 'different' : 'same';
}

export async function runTrial(args: Arguments, workspace: Workspace): Promise<Verdict> {
  await checkFlags(args.options);
  progress('Running the command with a profiler...');
  const recorded = ensureSucceeded(await runOnce(args.command, 'record', workspace));
  const modules = caughtModules(recorded.events, workspace);
  if (modules.length === 0) {
    throw new TrialError('the command loaded no WebAssembly. Only modules that run in Node can be caught');
  }
  const trace = joinProfiles(workspace.profiles(), workspace.path('trace.json.gz'));

  progress('Optimizing...');
  const changed = [];
  for (const module of modules) {
    if (await prepareModule(module, { ...args.options, profiles: [trace.file] }, workspace)) changed.push(module);
  }
  if (changed.length === 0) {
    print('\nNo module changed, so there is nothing to time.\n');
    return 'same';
  }

  progress(`Timing ${args.runs} runs before and ${args.runs} after...`);
  const pairs = await timePairs(args, workspace);
  ensureExchanged(changed, pairs);
  const verdict = judge(recorded, pairs, trace.wasmShare);
  if (verdict === 'same') print(`\n${describeRecipe(changed, { ...args.options, profiles: [saveTrace(trace)] })}`);
  else print('\nUnless that is a timing or the like, do not use the result, and please report it.\n');
  return verdict;
}
