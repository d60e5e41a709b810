// A reporter for Jest. Its options are set in `runCLI`, which wrappers such as react-scripts reach too.
"use strict";
const path = require("path");
const run = require("./run.cjs");

const OUTCOMES = { passed: "passed", failed: "failed" };

class Reporter {
  onRunStart() {
    run.openReport();
  }

  onTestResult(_, { testFilePath: file, testResults, testExecError, failureMessage }) {
    const number = run.numberRepeats();
    for (const test of testResults) {
      const titles = number(file, [...test.ancestorTitles, test.title]);
      run.record(file, titles, OUTCOMES[test.status] || "skipped", test.failureMessages.join("\n"), test.duration);
    }
    if (testExecError) run.record(file, [], "error", describeLoadError(testExecError, failureMessage));
  }
}

function describeLoadError(error, formatted) {
  // Jest puts a page of advice before a syntax error.
  const text = (error.stack || error.message ? run.describeError(error) : formatted) || "";
  return text.replace(/^[^]*Jest encountered an unexpected token[^]*?Details:\S*\s*/, "");
}

function overrideOptions(argv) {
  const { files, cover, stopEarly } = run.plan;
  const options = { reporters: ["default", __filename], bail: stopEarly ? 1 : 0, watch: false, watchAll: false };
  // Without git in the copy, these could only fail.
  Object.assign(options, { onlyChanged: false, changedSince: undefined, watchman: false });
  Object.assign(options, { coverage: cover.length > 0, collectCoverage: cover.length > 0, coverageThreshold: "{}" });
  if (files) Object.assign(options, { filter: path.join(__dirname, "jest-filter.cjs"), passWithNoTests: true });
  if (cover.length) {
    options.collectCoverageFrom = cover.map((file) => `**/${path.basename(file).replace(/[^\w.-]/g, "?")}`);
    Object.assign(options, { coverageReporters: ["json"], coverageDirectory: run.outputPath("istanbul") });
  }
  return { ...argv, ...options };
}

Reporter.adapt = (core) => {
  const runCLI = (argv, projects) => {
    run.begin();
    return core.runCLI(overrideOptions(argv), projects);
  };
  return Object.create(core, { runCLI: { value: runCLI, enumerable: true } });
};

module.exports = Reporter;
