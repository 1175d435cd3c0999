// What a trial prints.

import { inert } from '../inert.js';
import { flagsOf, type Options } from '../options.js';
import type { Change, FunctionIdentity, Report } from '../report.js';
import type { Caught } from './caught.js';
import type { Comparison } from './comparison.js';
import { geometricMean, speedupOf } from './speedup.js';

const LISTED_FUNCTIONS = 5;
const LONGEST_QUOTE = 200;

const percent = (share: number) => `${(100 * share).toFixed(1)}%`;
const growth = ({ before, after }: Change) => `${after < before ? '' : '+'}${percent(after / before - 1)}`;
const shellWord = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function fate(report: Report, { module, index }: FunctionIdentity): string {
  const isIt = (other: FunctionIdentity) => other.module === module && other.index === index;
  const rewrites = Object.entries(report.functions.find(isIt)?.rewrites ?? {});
  if (rewrites.length > 0) return rewrites.map(([kind, count]) => `${count} ${kind}`).join(', ');
  const reason = report.skipped.find(isIt)?.reason;
  return reason ? `unchanged: ${reason}` : 'unchanged';
}

export function describeModule(summary: string, report: Report): string {
  const hottest = report.hottest.slice(0, LISTED_FUNCTIONS).map((hot) => {
    const name = `function ${hot.index}${hot.name ? ` ${inert(hot.name.slice(0, LONGEST_QUOTE))}` : ''}`;
    return `  ${percent(hot.own_time_share).padStart(7)}  ${name}: ${fate(report, hot)}\n`;
  });
  const size = `  after gzip, the size changes by ${growth(report.gzipped_bytes)}\n`;
  return `${summary}${size}  hottest functions, by share of the module's time:\n${hottest.join('')}`;
}

export function describeSpeed(pairs: { before: number; after: number }[], wasmShare: number): string {
  const { ratio, low, high } = speedupOf(pairs);
  const verdict = low > 1 ? 'faster' : high < 1 ? 'slower' : 'within the noise (more --runs or a longer job may tell)';
  const time = (side: 'before' | 'after') => `${geometricMean(pairs.map((pair) => pair[side])).toFixed(2)} s`;
  return (
    `Speedup: ${ratio.toFixed(2)}x (95% interval ${low.toFixed(2)} to ${high.toFixed(2)}): ${verdict}\n` +
    `  ${time('before')} -> ${time('after')} for the whole command, over ${pairs.length} runs each; ` +
    `${percent(wasmShare)} of its work was in wasm\n`
  );
}

export function describeComparison(stream: string, comparison: Comparison): string {
  if (comparison.kind === 'different') {
    const quote = (line: string | undefined) =>
      line === undefined ? '(no such line)' : inert(line.slice(0, LONGEST_QUOTE));
    return `${stream}: DIFFERENT\n  before: ${quote(comparison.before)}\n  after:  ${quote(comparison.after)}\n`;
  }
  const { varyingLines } = comparison;
  const lines = `${varyingLines} line${varyingLines === 1 ? '' : 's'}`;
  return `${stream}: the same${varyingLines ? `, ignoring what already differs between plain runs in ${lines}` : ''}\n`;
}

export function describeRecipe(modules: Caught[], options: Options): string {
  const files = modules.flatMap(({ file }) => file ?? []);
  const lines = [
    `To keep it, with the profile saved as ${options.profiles}:`,
    '  in a bundler (vite, rollup, webpack or esbuild):',
    "    import wasmSimdOpt from 'wasm-simd-opt/vite';",
    `    plugins: [wasmSimdOpt(${JSON.stringify(options)})]`,
  ];
  if (files.length > 0) {
    const paths = files.map((file) => (file.startsWith('-') ? `./${file}` : file));
    lines.push(
      '  or after each build or install:',
      `    npx wasm-simd-opt --in-place ${[...flagsOf(options), ...paths].map(shellWord).join(' ')}`,
    );
  }
  if (files.length < modules.length) {
    lines.push('  A module was not read from a .wasm file. The plugin finds it if it is one base64 string.');
  }
  return lines.map((line) => `${inert(line)}\n`).join('');
}
