// Runs the probe's WebAssembly build as `main` runs the others: node run.mjs MODULE JOBS ANSWERS
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const [module, jobs, answers] = process.argv.slice(2);
// With no imports given, this also shows that the engine asks nothing of its host.
const { instance } = await WebAssembly.instantiate(readFileSync(module));
const { memory, probe_buffer, probe_answer } = instance.exports;

/** @type {(length: number) => Uint8Array} */
const buffer = (length) => {
  // Making room may move the memory, so it comes first.
  const address = probe_buffer(length) >>> 0;
  return new Uint8Array(memory.buffer, address, length);
};

for (const name of readdirSync(jobs)) {
  const job = readFileSync(join(jobs, name));
  buffer(job.length).set(job);
  try {
    writeFileSync(join(answers, name), buffer(probe_answer()));
  } catch (cause) {
    throw new Error(`the job ${name} failed`, { cause });
  }
}
