export { type NamedOptions, type Optimized, OptimizeError, optimize, optimizeWithReport } from './optimize.js';
export type { Options } from './options.js';
export type { Change, ChangedFunction, FunctionIdentity, Report } from './report.js';
