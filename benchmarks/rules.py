"""Scores the builtin reviewer beside ruff on a case file.

Cases with the basis `reversed-fix` are scored as undone fixes, and turned round as the fixes themselves; cases with
`presumed-clean` as ordinary commits. A case with the extra keys `cwe` and `vulnerable` is scored for that weakness.
"""

import argparse
import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import reviewlab
from reviewlab.rules.ruff import run_ruff

RUFF_CODES = ("F", "B", "S", "PLE")
# Ruff names no CWE. These are its rules that are about each one.
RUFF_RULES = {
    78: "S602 S603 S604 S605 S606", 79: "S701 S702 S704 S308", 89: "S608 S610 S611", 94: "S102 S307", 328: "S303 S324",
    330: "S311", 502: "S301 S302 S506", 611: "S313 S314 S315 S316 S317 S318 S319",
}  # fmt: skip
NARROWER_CWES = {22: {23, 36, 73}, 78: {77}, 79: {80}, 94: {95}, 327: {326}, 328: {327}, 330: {338}}


class Trial(NamedTuple):
    language: str
    kind: str
    texts: dict[str, tuple[str | None, str | None]]
    cwe: int = 0


class Outcome(NamedTuple):
    """`ruff` is None for a language that it does not read."""

    alarm: bool
    anything: bool
    blocked: bool
    ruff: bool | None


def trials(path: Path) -> Iterator[Trial]:
    with gzip.open(path, "rt", encoding="utf-8") if path.suffix == ".gz" else path.open(encoding="utf-8") as lines:
        for case in map(json.loads, lines):
            texts = {name: (each.get("before"), each.get("after")) for name, each in case["files"].items()}
            if "cwe" in case:
                yield Trial(case["language"], "vulnerable" if case["vulnerable"] else "safe", texts, case["cwe"])
            elif case.get("basis") == "reversed-fix":
                yield Trial(case["language"], "undone", texts)
                yield Trial(case["language"], "fix", {name: (new, old) for name, (old, new) in texts.items()})
            elif case.get("basis") == "presumed-clean":
                yield Trial(case["language"], "ordinary", texts)


def attempt(trial: Trial) -> Outcome:
    change = reviewlab.Change.from_texts(trial.texts)
    findings = reviewlab.review(change).findings
    codes = {
        code for lint in run_ruff(change.files, RUFF_CODES) for code, _ in _tally(lint.after) - _tally(lint.before)
    }
    if trial.cwe:
        alarm = any(each.cwe in {trial.cwe, *NARROWER_CWES.get(trial.cwe, ())} for each in findings)
        codes &= set(RUFF_RULES.get(trial.cwe, "").split())
    else:
        alarm = any(each.category != "code_smell" for each in findings)
    blocked = any(each.severity != "minor" for each in findings)
    return Outcome(alarm, bool(findings), blocked, bool(codes) if trial.language == "Python" else None)


def _tally(diagnostics: Sequence[dict[str, Any]]) -> Counter[tuple[str, str]]:
    return Counter((each["code"], each["message"]) for each in diagnostics)


Groups = dict[tuple[str, str, int], list[Outcome]]
Measure = Callable[[Outcome], bool | None]


def share(outcomes: Sequence[Outcome], measure: Measure) -> float:
    return fmean(bool(measure(each)) for each in outcomes) if outcomes else 0


def report(language: str, groups: Groups) -> None:
    undone, fixes, ordinary = (groups[language, kind, 0] for kind in ("undone", "fix", "ordinary"))
    cwes = sorted({cwe for name, _, cwe in groups if name == language and cwe})
    tools: dict[str, Measure] = {"builtin": lambda each: each.alarm}
    tools |= {"ruff": lambda each: each.ruff} if language == "Python" else {}
    for tool, alarm in tools.items():
        if undone and ordinary:
            line = f"caught {share(undone, alarm):.1%} of {len(undone)}, fixes {share(fixes, alarm):.1%}"
            line += f", ordinary {share(ordinary, alarm):.1%} of {len(ordinary)}"
            if tool == "builtin":
                line += f", any {share(ordinary, lambda x: x.anything):.1%}"
                line += f", blocked {share(ordinary, lambda x: x.blocked):.1%}"
            print(f"{language}, {tool}: {line}")
        if cwes:
            rates = [[share(groups[language, kind, cwe], alarm) for kind in ("vulnerable", "safe")] for cwe in cwes]
            print(f"{language}, {tool}: {100 * fmean(true - false for true, false in rates):.1f} over {len(cwes)} CWEs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    listed = list(trials(parser.parse_args().cases))
    groups: Groups = defaultdict(list)
    with ProcessPoolExecutor() as pool:
        for trial, outcome in zip(listed, pool.map(attempt, listed, chunksize=16), strict=True):
            groups[trial.language, trial.kind, trial.cwe].append(outcome)
    for language in sorted({trial.language for trial in listed}):
        report(language, groups)


if __name__ == "__main__":
    main()
