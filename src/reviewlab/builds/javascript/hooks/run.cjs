// What the hooks share: the plan of this run, and its report. Each result is one line of JSON, written at once.
"use strict";
const fs = require("fs");
const path = require("path");

const plan = JSON.parse(fs.readFileSync(path.join(__dirname, "plan.json"), "utf8"));
const chosen = plan.files && new Set(plan.files);
const MAX_TEXT = 20000;
// Tests replace these, as mock-fs and sinon do.
const { appendFileSync, writeFileSync } = fs;
const { stringify } = JSON;
let hasFailures = false;

const relative = (file) =>
  path.relative(plan.project, file.startsWith("file:") ? require("url").fileURLToPath(file) : file);
const isSelected = (file) => !chosen || !file || chosen.has(relative(file));
const outputPath = (kind) =>
  path.join(__dirname, "out", `${kind}-${process.pid}-${Math.random().toString(36).slice(2)}`);
const writeOutput = (kind, value) => writeFileSync(outputPath(kind), stringify(value));
const report = outputPath("results");

/** Marks this process as the test runner. A runner that one of its tests starts is then left alone. */
function begin() {
  process.env.REVIEWLAB_NODE_RUNNER = String(process.pid);
  // A failed test must not stop the rest of `jest unit && jest e2e`, or the other packages of a workspace.
  if (!plan.stopEarly) succeedIf(() => hasFailures);
}

function succeedIf(condition) {
  const emit = process.emit;
  process.emit = function (event) {
    const result = emit.apply(this, arguments);
    if (event === "exit" && condition()) process.exitCode = 0;
    return result;
  };
}

/** Says that the runner came as far as running tests, even if it finds none. */
function openReport() {
  appendFileSync(report, "");
  // What is printed between these lines comes from tests, and is not read as a compiler's errors.
  const { write } = process.stderr;
  write.call(process.stderr, "reviewlab: tests begin\n");
  process.on("exit", () => write.call(process.stderr, "reviewlab: tests end\n"));
}

/** TypeScript gives paths from the current folder, which in a workspace is not the project's. */
function fromProjectRoot(text) {
  if (!text.includes(" TS") || process.cwd() === plan.project) return text;
  return require("util")
    .stripVTControlCharacters(text)
    .replace(/(?<!\S)\S+?(?=(?:\(\d+,\d+\):|:\d+:\d+ -) error TS\d)/g, (file) => relative(path.resolve(file)));
}

/** Records a test by its titles, the outermost first. With none, the result is that of the whole file. */
function record(file, titles, outcome, output = "", milliseconds = 0) {
  hasFailures = hasFailures || outcome === "failed" || outcome === "error";
  const text = fromProjectRoot(
    output.length > MAX_TEXT ? `${output.slice(0, MAX_TEXT / 2)}\n[...]\n${output.slice(-MAX_TEXT / 2)}` : output,
  );
  appendFileSync(report, `${stringify({ file: relative(file), titles, outcome, output: text, milliseconds })}\n`);
}

/** Returns a function that numbers repeated titles, so that each test has an id of its own. */
function numberRepeats() {
  const seen = new Map();
  return (file, titles) => {
    const key = stringify([file, titles]);
    seen.set(key, (seen.get(key) || 0) + 1);
    return seen.get(key) === 1 ? titles : [...titles.slice(0, -1), `${titles[titles.length - 1]} (${seen.get(key)})`];
  };
}

/** An error's message and stack, with those of its causes. Anything can be thrown. */
function describeError(error, depth = 0) {
  if (!error || typeof error !== "object") return String(error);
  const [message, stack] = [String(error.message || ""), String(error.stack || "")];
  const text = stack.includes(message) ? stack : `${error.name || "Error"}: ${message}\n${stack}`;
  const cause = error.cause && depth < 3 ? `\nCaused by: ${describeError(error.cause, depth + 1)}` : "";
  return (text || require("util").inspect(error)) + cause;
}

module.exports = {
  plan,
  relative,
  isSelected,
  outputPath,
  writeOutput,
  begin,
  succeedIf,
  openReport,
  fromProjectRoot,
  record,
  numberRepeats,
  describeError,
};
