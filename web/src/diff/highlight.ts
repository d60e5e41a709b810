import { markEdits, tokenize, type HunkData, type HunkTokens } from "react-diff-view";
import refractor from "refractor/core";
import bash from "refractor/lang/bash";
import c from "refractor/lang/c";
import cpp from "refractor/lang/cpp";
import csharp from "refractor/lang/csharp";
import go from "refractor/lang/go";
import java from "refractor/lang/java";
import json from "refractor/lang/json";
import kotlin from "refractor/lang/kotlin";
import python from "refractor/lang/python";
import ruby from "refractor/lang/ruby";
import rust from "refractor/lang/rust";
import sql from "refractor/lang/sql";
import toml from "refractor/lang/toml";
import typescript from "refractor/lang/typescript";
import yaml from "refractor/lang/yaml";

for (const syntax of [bash, c, cpp, csharp, go, java, json, kotlin, python, ruby, rust, sql, toml, typescript, yaml]) {
  refractor.register(syntax);
}

// The endings that are not already the name or an alias of a language.
const LANGUAGES = new Map(
  Object.entries({ sh: "bash", h: "c", cc: "cpp", hpp: "cpp", rs: "rust", pyi: "py", tsx: "ts", jsx: "js", mjs: "js" }),
);
// Past these, highlighting would hold up the page.
const LONGEST_LINE = 1000;
const LONGEST_SOURCE = 100_000;

export const canHighlightWhole = (source?: string | null): source is string =>
  !!source && source.length < LONGEST_SOURCE;

/** With `oldSource`, a hunk that begins inside a string or a comment is coloured rightly. */
export function highlight(path: string, hunks: HunkData[], oldSource?: string): HunkTokens | undefined {
  if (hunks.some((hunk) => hunk.changes.some((change) => change.content.length > LONGEST_LINE))) return undefined;
  const ending = path.slice(path.lastIndexOf(".") + 1).toLowerCase();
  const language = LANGUAGES.get(ending) ?? ending;
  const enhancers = [markEdits(hunks, { type: "line" })];
  try {
    return refractor.registered(language)
      ? tokenize(hunks, { highlight: true, refractor, language, oldSource, enhancers })
      : tokenize(hunks, { enhancers });
  } catch {
    return undefined; // the lines are still shown, without colour
  }
}
