// The command's flags, as an object.

export interface Options {
  /** Engines and CPUs to optimize for, such as `'v8,x64'`. */
  target?: string;
  /** Passes to leave out. */
  skip?: string[];
  /** Work only on these functions: names, indices, or ranges such as `'100-199'`. */
  only?: string[];
  /** Let a module that has no SIMD get some. It then needs an engine with SIMD. */
  enableSimd?: boolean;
  /** How much a module may grow: `20000`, `'2%'` or `'0.5%+256'`. */
  maxGrowth?: number | string;
  /** Paths of CPU profiles or Chrome traces. The growth is spent where the time goes. */
  profiles?: string[];
  /** Remove DWARF, and links to debug files. Names stay. */
  dropDebugInfo?: boolean;
}

const FLAGS: Record<keyof Options, string> = {
  target: '--target',
  skip: '--skip',
  only: '--only',
  enableSimd: '--enable-simd',
  maxGrowth: '--max-growth',
  profiles: '--profile',
  dropDebugInfo: '--drop-debug-info',
};

/** The command judges the values. */
export function flagsOf(options: Options): string[] {
  return Object.entries(options).flatMap(([option, value]) => {
    if (!Object.hasOwn(FLAGS, option)) throw new TypeError(`wasm-simd-opt has no option ${JSON.stringify(option)}`);
    const flag = FLAGS[option as keyof Options];
    if (value === undefined || value === false) return [];
    return value === true ? [flag] : [value].flat().map((item) => `${flag}=${item}`);
  });
}
