// A reporter for `node --test`, which runs each file in a process of its own.
"use strict";
const fs = require("fs");
const path = require("path");
const run = require("./run.cjs");

const stopFile = path.join(__dirname, "out", "stop");
const MAX_STDERR = 20000;

const isWholeFile = (data) => data.nesting === 0 && path.resolve(data.name) === data.file;
const describe = (error) => run.describeError(error.cause || error);

async function* report(events) {
  run.begin();
  run.openReport();
  const [open, stderr, number] = [[], new Map(), run.numberRepeats()];
  for await (const { type, data } of events) {
    if (type === "test:start") open.splice(data.nesting, Infinity, { title: data.name, tests: [] });
    if (type === "test:stderr") {
      const file = path.resolve(data.file);
      stderr.set(file, ((stderr.get(file) || "") + data.message).slice(-MAX_STDERR));
    }
    if (type !== "test:pass" && type !== "test:fail") continue;
    const error = type === "test:fail" && data.details.error;
    if (error && data.todo === undefined && run.plan.stopEarly) fs.writeFileSync(stopFile, "");
    if (isWholeFile(data)) {
      // The file did not load, or ended badly, or is a plain script with no `test()`.
      const output = error ? stderr.get(data.file) || describe(error) : "";
      if (error || !fs.existsSync(stopFile)) run.record(data.file, [], error ? "error" : "passed", output);
      if (error) yield output;
      continue;
    }
    const titles = [...open.slice(0, data.nesting).map((suite) => suite.title), data.name];
    const tests = settle(data, error, titles, open[data.nesting] ? open[data.nesting].tests : []);
    if (data.nesting > 0 && open[data.nesting - 1]) {
      for (const test of tests) open[data.nesting - 1].tests.push(test);
    } else {
      const file = data.file || process.cwd();
      for (const test of tests) run.record(file, number(file, test.titles), test.outcome, test.output, test.time);
    }
  }
}

/** The results of a test or suite that has ended, given those `inside` it. A failed hook is charged to its tests. */
function settle(data, error, titles, inside) {
  const isSuite = data.details.type === "suite";
  const isSkipped = data.skip !== undefined || data.todo !== undefined;
  const cause = error && error.failureType === "subtestsFailed" && inside.find((test) => test.output);
  const output = cause ? cause.output : error ? describe(error) : "";
  const isCancelled = Boolean(error) && error.failureType === "cancelledByParent";
  if (error && !cause && !isCancelled && inside.length) {
    const cancelled = inside.filter((test) => test.isCancelled);
    const blamed = cancelled.length || !isSuite ? cancelled : inside.slice(-1);
    for (const test of blamed) Object.assign(test, { outcome: "error", output, isCancelled: false });
  }
  if (isSuite && (inside.length || !error)) return inside;
  const outcome = isSkipped ? "skipped" : error ? "failed" : "passed";
  return [...inside, { titles, outcome, output, isCancelled, time: data.details.duration_ms }];
}

/** In a file's own process: ends it at once if the file is not selected, or if the run is to stop. */
report.exitUnlessWanted = (file) => {
  if (!run.isSelected(file) || fs.existsSync(stopFile)) process.exit(0);
};

module.exports = report;
