// How much faster the runs after were than those before, and how sure that is.

export interface Speedup {
  /** The geometric mean over pairs of runs. */
  ratio: number;
  /** The bounds of its 95% confidence interval. */
  low: number;
  high: number;
}

/** Student's t for 95%, from one degree of freedom up. The last errs on the safe side for any more. */
const T_VALUES = [12.71, 4.3, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23, 2.2, 2.18, 2.16, 2.14, 2.13];

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
export const geometricMean = (values: number[]) => Math.exp(sum(values.map(Math.log)) / values.length);

/** Runs of a pair are close in time, so a machine that slows down meanwhile affects both. */
export function speedupOf(pairs: { before: number; after: number }[]): Speedup {
  const logs = pairs.map(({ before, after }) => Math.log(before / after));
  const mean = sum(logs) / logs.length;
  const freedom = logs.length - 1;
  const standardError = Math.sqrt(sum(logs.map((log) => (log - mean) ** 2)) / freedom / logs.length);
  const margin = standardError * (T_VALUES[Math.min(freedom, T_VALUES.length) - 1] ?? Number.POSITIVE_INFINITY);
  return { ratio: Math.exp(mean), low: Math.exp(mean - margin), high: Math.exp(mean + margin) };
}
