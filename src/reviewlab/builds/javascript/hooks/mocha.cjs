// Listens to Mocha's runner, beside the project's own reporter.
"use strict";
const { spawnSync } = require("child_process");
const path = require("path");
const run = require("./run.cjs");

function adapt(Mocha) {
  if (run.plan.cover.length) require("./v8-coverage.cjs").start();
  const { run: runTests, loadFilesAsync } = Mocha.prototype;
  // The first instance is the runner. Any other belongs to a test.
  let runner;
  const isRunner = (mocha) => {
    if (!runner) run.begin();
    return (runner = runner || mocha) === mocha;
  };
  Mocha.prototype.loadFilesAsync = function (...options) {
    return isRunner(this) ? loadEach(this, loadFilesAsync, options) : loadFilesAsync.apply(this, options);
  };
  Mocha.prototype.run = function (...options) {
    if (!isRunner(this)) return runTests.apply(this, options);
    select(this);
    return listen(runTests.apply(this, options), this.options);
  };
  return Mocha;
}

/** For a worker of `--parallel`, whose results reach the runner as events. */
function surviveLoadErrors(Mocha) {
  const { loadFilesAsync } = Mocha.prototype;
  Mocha.prototype.loadFilesAsync = function (...options) {
    return loadEach(this, loadFilesAsync, options);
  };
  return Mocha;
}

/** Mocha gives up at the first file that does not load. */
async function loadEach(mocha, load, options) {
  const files = mocha.files;
  for (const file of files) {
    mocha.files = [file];
    try {
      await load.apply(mocha, options);
    } catch (error) {
      run.record(path.resolve(file), [], "error", locateSyntaxError(error, path.resolve(file)));
      // An error inside `describe` leaves that suite open, and the next files would be declared in it.
      if (mocha.options.ui !== "exports") mocha.ui(mocha.options.ui);
    }
  }
  mocha.files = files;
}

/** Node tells where an ES module's syntax error is only if nothing catches it. Parsing comes before any code runs. */
function locateSyntaxError(error, file) {
  const text = run.describeError(error);
  const isOwnFrame = (line) =>
    /^\s+at /.test(line) && line.includes(run.plan.project) && !line.includes("node_modules");
  if (!text.startsWith("SyntaxError") || text.split("\n").some(isOwnFrame)) return text;
  const { stderr } = spawnSync(process.execPath, [file], { encoding: "utf8", timeout: 10000 });
  return stderr && stderr.includes(error.message) ? stderr : text;
}

/** All files are loaded first, since any of them may hold root hooks. */
function select(mocha) {
  const { suite, options } = mocha;
  const isSelected = (part) => run.isSelected(part.file);
  if (options.parallel) mocha.files = mocha.files.filter((file) => run.isSelected(path.resolve(file)));
  suite.suites = suite.suites.filter(isSelected);
  suite.tests = suite.tests.filter(isSelected);
  Object.assign(options, { bail: run.plan.stopEarly, failZero: false });
  (function setBail(inner) {
    inner.bail(run.plan.stopEarly);
    inner.suites.forEach(setBail);
  })(suite);
}

function listen(runner, { grep, invert }) {
  run.openReport();
  const [number, titlesOf] = [run.numberRepeats(), new Map()];
  const isDue = (test) => !titlesOf.has(test) && (!grep || test.fullTitle().search(grep) >= 0 !== Boolean(invert));
  let last;
  const record = (test, outcome, error) => {
    // A test is reported again if it fails after it has ended.
    if (!titlesOf.has(test)) titlesOf.set(test, number(test.file, listTitles(test)));
    const output = outcome === "failed" || error ? run.describeError(error) : "";
    run.record(test.file, titlesOf.get(test), outcome, output, test.duration);
    last = test;
  };
  runner.on("pass", (test) => test.file && record(test, "passed"));
  runner.on("pending", (test) => test.file && record(test, "skipped"));
  runner.on("fail", (failed, error) => {
    if (failed.type !== "hook" && failed.file) return record(failed, "failed", error);
    // A failed hook keeps the rest of its suite from running. If none is left, the last test takes the blame.
    const left = failed.type === "hook" ? listTests(failed.parent).filter(isDue) : [];
    if (!left.length && failed.file && !(last && last.file === failed.file)) {
      return run.record(failed.file, [], "error", run.describeError(error));
    }
    for (const test of left.length ? left : [last]) if (test && test.file) record(test, "error", error);
  });
  return runner;
}

const listTitles = (test) => (test.titlePath ? test.titlePath() : [test.fullTitle()]).filter(Boolean);
const listTests = (suite) =>
  suite && suite.tests ? [...suite.tests.filter((test) => !test.isPending()), ...suite.suites.flatMap(listTests)] : [];

module.exports = { adapt, surviveLoadErrors };
