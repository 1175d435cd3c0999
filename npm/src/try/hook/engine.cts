// Stands between a program and every way that it can give the engine a module's bytes.

import util = require('node:util');

type Exchange = (module: Uint8Array, script: string | undefined) => Uint8Array;
type Callable = (...parameters: unknown[]) => unknown;

/** The files on the stack, the innermost first, without ours. */
function callers(): string[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (_: Error, sites: NodeJS.CallSite[]) => sites, stackTraceLimit: 10 });
  const sites = new Error().stack as unknown as NodeJS.CallSite[];
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return sites.flatMap((site) => site.getFileName() ?? []).filter((file) => !file.startsWith(__dirname));
}

function bytesOf(source: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  return util.types.isAnyArrayBuffer(source) ? new Uint8Array(source) : undefined;
}

function intercept(exchange: Exchange): void {
  const exchanged = (source: unknown) => {
    const bytes = bytesOf(source);
    if (!bytes) return source;
    const [script] = callers();
    // Node's own modules, such as the HTTP parser of `fetch`, are not the user's to optimize.
    return script?.startsWith('node:internal/deps/') ? source : exchange(bytes, script);
  };
  const exchangedResponse = async (source: unknown) => {
    const [script] = callers();
    const response = await source;
    if (!(response instanceof Response) || !response.ok) return response;
    const module = exchange(new Uint8Array(await response.arrayBuffer()), script);
    return new Response(module as Uint8Array<ArrayBuffer>, { headers: response.headers });
  };
  const engine = WebAssembly as unknown as Record<string, Callable>;
  const wrap = (name: string, first: (source: unknown) => unknown) => {
    engine[name] = new Proxy(engine[name] as Callable, {
      apply: (target, self, [source, ...rest]) => Reflect.apply(target, self, [first(source), ...rest]),
      construct: (target, [source, ...rest], subclass) => Reflect.construct(target, [first(source), ...rest], subclass),
    });
  };
  for (const name of ['Module', 'compile', 'instantiate']) wrap(name, exchanged);
  for (const name of ['compileStreaming', 'instantiateStreaming']) if (engine[name]) wrap(name, exchangedResponse);
}

export = { intercept };
