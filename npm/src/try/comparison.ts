// Whether a stream says the same after as before, apart from what already varies, such as timings.

export type Comparison =
  { kind: 'same'; varyingLines: number } | { kind: 'different'; before: string | undefined; after: string | undefined };

/** Latin-1 keeps bytes apart that are not UTF-8. */
const linesOf = (output: Buffer) => output.toString('latin1').split('\n');
const readable = (line: string | undefined) => line && Buffer.from(line, 'latin1').toString();
const wordsOf = (line: string): string[] => line.match(/[\w.]+|\s+|./gs) ?? [];
const allEqual = <T>(values: T[]) => values.every((value) => value === values[0]);

/** Only the words that vary are ignored, so a digest counts even with a time on its line. */
function fits(line: string, versions: string[]): boolean {
  if (allEqual(versions)) return line === versions[0];
  const [words, known] = [wordsOf(line), versions.map(wordsOf)];
  if (!allEqual(known.map((version) => version.length))) return true;
  const fitsAt = (word: string, at: number) => word === known[0]?.[at] || !allEqual(known.map((other) => other[at]));
  return words.length === known[0]?.length && words.every(fitsAt);
}

function compareInOrder(before: string[][], after: string[][]): Comparison {
  const versions = (before[0] ?? []).map((_, at) => before.map((lines) => lines[at] ?? ''));
  for (const lines of after) {
    for (let at = 0; at < Math.max(lines.length, versions.length); at++) {
      const [line, known] = [lines[at], versions[at]];
      if (line === undefined || !known || !fits(line, known)) {
        return { kind: 'different', before: readable(known?.[0]), after: readable(line) };
      }
    }
  }
  return { kind: 'same', varyingLines: versions.filter((known) => !allEqual(known)).length };
}

/** Where even the number of lines varies, those that every plain run has must still be there. */
function compareAsSets(before: string[][], after: string[][]): Comparison {
  const [setsBefore, setsAfter] = [before.map((lines) => new Set(lines)), after.map((lines) => new Set(lines))];
  const all = [...new Set(before.flat())];
  const steady = all.filter((line) => setsBefore.every((lines) => lines.has(line)));
  const lost = steady.find((line) => setsAfter.some((lines) => !lines.has(line)));
  if (lost !== undefined) return { kind: 'different', before: readable(lost), after: undefined };
  return { kind: 'same', varyingLines: Math.max(all.length - steady.length, 1) };
}

export function compare(before: Buffer[], after: Buffer[]): Comparison {
  const plain = before.map(linesOf);
  return (allEqual(plain.map((lines) => lines.length)) ? compareInOrder : compareAsSets)(plain, after.map(linesOf));
}
