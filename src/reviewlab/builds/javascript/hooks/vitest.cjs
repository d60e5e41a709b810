// Adds the reporter to Vitest's command line, and chooses how coverage is measured.
"use strict";
const path = require("path");
const run = require("./run.cjs");

const OTHER_COMMANDS = ["bench", "init", "list", "--version", "-v", "--help", "-h"];
const OVERRIDDEN = /^(-w|--(no-)?(watch|run|ui|coverage(\.[\w.]+)?))(=|$)/;
const TAKES_A_VALUE =
  /^--coverage\.(provider|reporter|reportsDirectory|include|exclude|thresholds\.(lines|functions|branches|statements))$/;

function editArguments() {
  const words = process.argv.slice(2);
  if (OTHER_COMMANDS.includes(words[0])) return;
  run.begin();
  // Vitest refuses an option that is given twice.
  const kept = words.filter((word, at) => !OVERRIDDEN.test(word) && !TAKES_A_VALUE.test(words[at - 1]));
  if (["watch", "dev"].includes(kept[0])) kept[0] = "run";
  const added = ["--run", "--reporter=default", `--reporter=${path.join(__dirname, "vitest-reporter.mjs")}`];
  kept.splice(kept.includes("--") ? kept.indexOf("--") : kept.length, 0, ...added, ...listCoverageOptions());
  process.argv.splice(2, Infinity, ...kept);
}

function listCoverageOptions() {
  const provider = run.plan.cover.length > 0 && ["v8", "istanbul"].find(isInstalled);
  if (!provider) return ["--coverage.enabled=false"];
  const included = run.plan.cover.map((file) => `include=**/${path.basename(file).replace(/[^\w.-]/g, "?")}`);
  const options = ["enabled", `provider=${provider}`, "reporter=json", "reportOnFailure", ...included];
  return [...options, `reportsDirectory=${run.outputPath("istanbul")}`].map((option) => `--coverage.${option}`);
}

function isInstalled(provider) {
  try {
    return Boolean(require.resolve(`@vitest/coverage-${provider}`, { paths: [process.cwd()] }));
  } catch {
    return false;
  }
}

module.exports = { editArguments };
