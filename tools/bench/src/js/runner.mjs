// Carries out the orders of engine/javascript.rs. The same text runs in Node, Bun and Firefox.
const server = globalThis.process?.argv.at(-1) ?? location.href;
const compile = (bytes) => new WebAssembly.Module(Uint8Array.from(bytes));
let drivers = [];

const orders = {
  load({ driver, programs }) {
    const driverModule = compile(driver);
    drivers = programs.flatMap(({ module, calls }) => {
      const { exports } = new WebAssembly.Instance(compile(module));
      return calls.map(({ kernel, inputs }) => {
        const program = { kernel: exports[kernel], memory: exports.memory };
        return { ...inputs, ...new WebAssembly.Instance(driverModule, { program }).exports };
      });
    });
    return null;
  },
  checksums: () => drivers.map(({ checksum, a, b, n }) => checksum(a, b, n)),
  time: ({ samples }) =>
    samples.map(({ call, repeats }) => {
      const { repeat, a, b, n } = drivers[call];
      repeat(a, b, n, 1);
      const start = performance.now();
      repeat(a, b, n, repeats);
      return (performance.now() - start) * 1e6;
    }),
};

for (let answer = { Ok: null }; ; ) {
  const response = await fetch(`${server}next`, { method: 'POST', body: JSON.stringify(answer) });
  const next = await response.json();
  try {
    answer = { Ok: orders[next.order](next) };
  } catch (error) {
    answer = { Err: `${error}\n${error.stack}` };
  }
}
