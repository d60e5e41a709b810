// Line coverage from V8's counters. The inspector also gives the code as it ran, and so any loader's source map.
"use strict";
const { readFileSync } = require("fs");
const { Session } = require("inspector");
const { SourceMap } = require("module");
const path = require("path");
const { fileURLToPath, pathToFileURL } = require("url");
const run = require("./run.cjs");

const wanted = new Set(run.plan.cover);
const TOKEN = /[\w$]+|["'`]/g;
const COMMENT = /^\s*(\/\/|\/?\*|#!)/;
let session;

/** A session in the same thread answers at once. */
function ask(method, parameters) {
  let answer;
  session.post(method, parameters, (_, result) => (answer = result));
  return answer;
}

function start() {
  // The process that `node --test` starts in has no inspector, and runs no test.
  if (session || (process.execArgv.includes("--test") && !process.env.NODE_TEST_CONTEXT)) return;
  session = new Session();
  session.connect();
  ask("Profiler.enable");
  ask("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  process.on("exit", save);
}

function save() {
  // `loaded` lists the project's scripts that ran as they are written, and `unmapped` those that cannot be traced.
  const result = { lines: {}, loaded: [], unmapped: [] };
  const scripts = ask("Profiler.takePreciseCoverage").result;
  ask("Debugger.enable");
  for (const { url, scriptId, functions } of scripts) {
    const file = toProjectPath(url);
    if (!file) continue;
    try {
      measure(file, ask("Debugger.getScriptSource", { scriptId }).scriptSource, functions, result);
    } catch {
      result.unmapped.push(file);
    }
  }
  ask("Debugger.disable");
  // Mocha's launcher loads Mocha too, and runs no test.
  if (process.env.REVIEWLAB_NODE_RUNNER) run.writeOutput("v8", result);
}

function toProjectPath(url) {
  if (!/^(file:|\/)/.test(url)) return null;
  const file = run.relative(url.startsWith("/") ? url.replace(/\?.*/, "") : fileURLToPath(url));
  return /^\.\.\/|(^|\/)node_modules\//.test(file) ? null : file;
}

function measure(file, code, functions, result) {
  const absolute = path.join(run.plan.project, file);
  const map = readSourceMap(absolute, code);
  if (map ? !map.sources.some((source) => wanted.has(source)) : !wanted.has(file)) {
    if (!map) result.loaded.push(file);
    return;
  }
  const lines = code.split("\n");
  if (!map && !isAsWritten(absolute, lines)) throw new Error("compiled with no source map");
  const hasRun = markRun(code.length, functions);
  // A line has run if its first token has.
  const first = new Map();
  let offset = 0;
  lines.forEach((text, line) => {
    for (const { index: column } of COMMENT.test(text) ? [] : text.matchAll(TOKEN)) {
      const at = map ? map.find(line, column) : { file, line, column };
      if (!at || !wanted.has(at.file)) continue;
      const [key, ran] = [`${at.line}:${at.file}`, hasRun[offset + column]];
      const known = first.get(key);
      if (!known || at.column < known.column || (at.column === known.column && ran)) first.set(key, { ...at, ran });
    }
    offset += text.length + 1;
  });
  for (const at of first.values()) {
    const counts = (result.lines[at.file] = result.lines[at.file] || {});
    counts[at.line + 1] = counts[at.line + 1] || at.ran;
  }
}

/** Whether each line is as long as on disk, as it also is once Node has blanked out the types. */
function isAsWritten(file, lines) {
  const written = readFileSync(file, "utf8").trimEnd().split("\n");
  return written.slice(1, -1).every((text, at) => text.length === (lines[at + 1] || "").length);
}

/** For each character, 1 if it ran. An inner range overrides those around it. */
function markRun(length, functions) {
  const marks = new Uint8Array(length);
  const ranges = functions.flatMap((each) => each.ranges);
  ranges.sort((a, b) => a.startOffset - b.startOffset || b.endOffset - a.endOffset);
  for (const { count, startOffset, endOffset } of ranges) marks.fill(count ? 1 : 0, startOffset, endOffset);
  return marks;
}

function readSourceMap(file, code) {
  const found = [...code.matchAll(/\/\/[#@] sourceMappingURL=(\S+)\s*$/gm)].pop();
  if (!found) return null;
  const isInline = found[1].startsWith("data:");
  const base = isInline ? pathToFileURL(file) : new URL(found[1], pathToFileURL(file));
  const payload = JSON.parse(isInline ? Buffer.from(found[1].split(",")[1], "base64") : readFileSync(base));
  const root = payload.sourceRoot ? payload.sourceRoot.replace(/\/?$/, "/") : "";
  const locate = (source) => toProjectPath(new URL(root + source, base).href);
  const sources =
    payload.sources.length === 1 && isInline && wanted.has(run.relative(file))
      ? [run.relative(file)] // A loader's map of one file may name it from any folder.
      : payload.sources.map(locate);
  const map = new SourceMap({ ...payload, sources: sources.map(String) });
  const find = (line, column) => {
    const entry = map.findEntry(line, column);
    if (entry.generatedLine !== line || entry.generatedColumn !== column) return null;
    return { file: entry.originalSource, line: entry.originalLine, column: entry.originalColumn };
  };
  return { sources, find };
}

module.exports = { start, save };
