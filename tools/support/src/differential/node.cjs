// Reads a module, its adapter and a plan from stdin, and prints each call's outcome. See node.rs.
const fs = require("node:fs");
const vm = require("node:vm");

const STRETCH = 64;
const [subjectBytes, adapterBytes, plan, { calls, milliseconds }] = JSON.parse(fs.readFileSync(0, "utf8"));
const instantiate = (bytes, imports) =>
  new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.from(bytes)), imports).exports;
const subject = instantiate(subjectBytes, {});
const adapter = instantiate(adapterBytes, { subject });
const page = Buffer.from(plan.page);

const memory = subject.Memory0;
memory?.grow(plan.pages - memory.buffer.byteLength / page.length);
const watched = [0, (plan.pages - 1) * page.length].slice(0, plan.pages);
const view = (start) => Buffer.from(memory.buffer, start, page.length);
watched.forEach((start) => page.copy(view(start)));

const split = (values) => values.flatMap((value) => [BigInt(value), BigInt(value) >> 64n]);
const join = (halves = []) =>
  halves.flatMap((low, i) => (i % 2 ? [] : BigInt.asUintN(64, low) | (BigInt.asUintN(64, halves[i + 1]) << 64n)));

function ending([index, values]) {
  try {
    return `{"Returned":[${join(adapter[index](...split(values)))}]}`;
  } catch (error) {
    if (error instanceof RangeError) return '"Exhausted"';
    if (error instanceof WebAssembly.Exception) return '{"Stopped":"exception"}';
    if (error instanceof WebAssembly.RuntimeError) return JSON.stringify({ Stopped: error.message });
    throw error;
  }
}

function restore(start) {
  const bytes = view(start);
  const written = [];
  const search = (from, to) => {
    if (bytes.compare(page, from, to, from, to) === 0) return;
    if (to - from === STRETCH) return written.push({ memory: 0, address: start + from, bytes: [...bytes.subarray(from, to)] });
    search(from, (from + to) / 2);
    search((from + to) / 2, to);
  };
  search(0, page.length);
  if (written.length) page.copy(bytes);
  return written;
}

const outcomes = [];
const record = (ending) =>
  outcomes.push(
    `{"ending":${ending},"globals":[${join(adapter.globals())}],"written":${JSON.stringify(watched.flatMap(restore))}}`,
  );

// A call that is cut off leaves state behind, so nothing after it can be judged.
globalThis.proceed = () => calls.forEach((call) => record(ending(call)));
try {
  vm.runInThisContext("proceed()", { timeout: milliseconds });
} catch (error) {
  if (error.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
  calls.slice(outcomes.length).forEach(() => record('"Exhausted"'));
}
process.stdout.write(`[${outcomes}]`);
