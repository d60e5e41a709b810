// Loaded by every Node process of a run. It adds a reporter to a test runner as that starts.
"use strict";
const fs = require("fs");
const Module = require("module");
const path = require("path");
const { isMainThread } = require("worker_threads");
const run = require("./run.cjs");

const script = realPath(process.argv[1] || "");
const isCovered = run.plan.cover.length > 0;

function realPath(file) {
  try {
    return fs.realpathSync(file);
  } catch {
    return file;
  }
}

/** Passes the exports of each matching CommonJS module through `adapt`. */
function onLoad(pattern, adapt) {
  const load = Module.prototype.load;
  Module.prototype.load = function (file) {
    const result = load.apply(this, arguments);
    if (pattern.test(file)) this.exports = adapt(this.exports);
    return result;
  };
}

function hookRunners() {
  onLoad(/\/@jest\/core\/build\/(index|jest)\.js$/, (core) => require("./jest.cjs").adapt(core));
  onLoad(/\/mocha\/lib\/mocha\.c?js$/, (Mocha) => require("./mocha.cjs").adapt(Mocha));
  if (/\/vitest\/(vitest\.mjs|dist\/cli\.m?js)$/.test(script)) require("./vitest.cjs").editArguments();
  // Yarn and tsx start Node by this path, and would miss the stand-in on PATH.
  if (/\/yarn[^/]*(\/bin\/yarn|\/lib\/cli|\/[\d.]+\/lib\/cli)?\.c?js$|\/tsx\/dist\/cli\.m?js$/.test(script)) {
    process.env.REVIEWLAB_NODE_REAL = process.execPath;
    process.execPath = process.env.REVIEWLAB_NODE_SHIM;
  }
  if (/\/(typescript\/bin\/tsc|vue-tsc\/bin\/vue-tsc\.js)$/.test(script)) {
    const write = process.stdout.write.bind(process.stdout);
    process.stdout.write = (text, ...rest) => write(typeof text === "string" ? run.fromProjectRoot(text) : text, ...rest);
  }
  if (/\/(nyc|c8)\/bin\/\1\.js$/.test(script)) {
    // Their thresholds cannot hold for a selection of tests, and nyc's counters would hide the source from V8's.
    run.succeedIf(() => !run.plan.stopEarly && fs.readdirSync(path.join(__dirname, "out")).length > 1);
    if (isCovered && script.endsWith("nyc.js")) process.argv.splice(2, 0, "--instrument=false");
  }
}

function hookWorker() {
  const isChildOfRunner = process.env.REVIEWLAB_NODE_RUNNER === String(process.ppid);
  if (isMainThread && process.env.REVIEWLAB_NODE_TEST === String(process.ppid) && process.env.NODE_TEST_CONTEXT) {
    require("./node-test.cjs").exitUnlessWanted(script);
  }
  if (isChildOfRunner && /\/mocha\/lib\/nodejs\/worker\.c?js$/.test(script)) {
    onLoad(/\/mocha\/lib\/mocha\.c?js$/, (Mocha) => require("./mocha.cjs").surviveLoadErrors(Mocha));
  }
  // The workers of Jest and Vitest are measured in those runners' own ways. Programs that tests start are not.
  if (isCovered && !/\/(jest-worker|tinypool|vitest\/dist)\//.test(script)) require("./v8-coverage.cjs").start();
}

if (process.env.REVIEWLAB_NODE_RUNNER) hookWorker();
else if (isMainThread) hookRunners();
