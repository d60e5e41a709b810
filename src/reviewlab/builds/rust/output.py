"""Reads what `cargo test --message-format=json` prints. On stable Rust, the tests themselves report only in text."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from posixpath import basename, dirname, join, normpath

from reviewlab.builds.reports import ReportSet, parse_json_line
from reviewlab.builds.results import LoadError, TestOutcome, TestResult

_OUTCOMES = {"ok": TestOutcome.PASSED, "FAILED": TestOutcome.FAILED, "ignored": TestOutcome.SKIPPED}
_HEADING = re.compile(r"^ +(?:Running .* \((.+)\)|Doc-tests (\S+))$", re.M)
_STARTED = re.compile(r"^test (\S.*?)(?: - (?:should panic|compile fail|compile))? \.\.\. ", re.M)
# A process that a test starts may print between the name and the outcome.
_OUTCOME = re.compile(r"\A(ok|FAILED|ignored)\b|(ok|FAILED)$", re.M)
_SUMMARY = re.compile(r"^(?:failures:|successes:|test result: .*)$", re.M)
_CAPTURED = re.compile(r"^---- (.+) stdout ----\n", re.M)
_OVERFLOWED = re.compile(r"^thread '(.+)'(?: \(\d+\))? has overflowed its stack", re.M)
_DOCTEST = re.compile(r"(.+?) - (?:(.*) )?\(line (\d{1,9})\)")
_PANIC = re.compile(r"^thread '.*'(?: \(\d+\))? panicked at (\S+\.rs)(:\d+):\d+:\n", re.M)
_HINT = re.compile(r"^note: run with `RUST_BACKTRACE=.*\n?", re.M)


@dataclass(frozen=True)
class _Target:
    """A library, program or integration test: its package's folder, and the file at the root of its modules."""

    package: str
    source: str
    files: Collection[str]

    def locate(self, written: str) -> str:
        """The project's path for one that rustc gives from the root of the workspace."""
        parts = self.package.split("/")
        paths = (normpath(join(*parts[:depth], written)) for depth in range(len(parts) + 1))
        return next((path for path in paths if path in self.files), written)

    def find_file(self, test: str) -> str:
        modules = test.split("::")[:-1]
        stems = (join(dirname(self.source), *modules[:depth]) for depth in range(len(modules), 0, -1))
        return next(
            (path for stem in stems for path in (f"{stem}.rs", f"{stem}/mod.rs") if path in self.files), self.source
        )


def read_output(report: str, root: str, files: Collection[str], reports: ReportSet) -> None:
    targets: dict[str, _Target] = {}
    text = []
    for line in report.replace(f"{root}/", "").split("\n"):
        match message := parse_json_line(line) or {}:
            case {"manifest_path": str(manifest), "target": {"name": str(name), "src_path": str(source)}}:
                target = _Target(dirname(manifest), source, files)
                if executable := message.get("executable"):
                    targets[basename(str(executable))] = target
                elif source in files:
                    targets[name.replace("-", "_")] = target
                reports.load_errors += _list_errors(message.get("message"), target)
            case _:
                text.append(line)
    _, *sections = _HEADING.split("\n".join(text))
    for executable, crate, section in zip(sections[::3], sections[1::3], sections[2::3], strict=True):
        if found := targets.get(basename(executable) if executable else crate.replace("-", "_")):
            reports.reports_read += 1
            _read_section(section, found, reports)


def _list_errors(message: object, target: _Target) -> Iterator[LoadError]:
    match message:
        case {"level": "error", "message": str(words), "spans": list(spans)}:
            for span in spans:
                # An error inside a macro belongs where the project uses the macro.
                while isinstance(span, dict) and span.get("is_primary") is not None:
                    path, line = target.locate(str(span.get("file_name"))), span.get("line_start")
                    if path in target.files and isinstance(line, int):
                        if span["is_primary"] or span not in spans:
                            yield LoadError(path, line, words)
                        break
                    span = expansion.get("span") if isinstance(expansion := span.get("expansion"), dict) else None


def _read_section(section: str, target: _Target, reports: ReportSet) -> None:
    _, *captured = _CAPTURED.split(section)
    outputs = {name: _SUMMARY.split(text)[0] for name, text in zip(captured[::2], captured[1::2], strict=True)}
    outcomes: dict[str, TestOutcome] = {}
    crashed = dict.fromkeys(_OVERFLOWED.findall(section), "The test overflowed its stack.")
    _, *started = _STARTED.split(section)
    for name, rest in zip(started[::2], started[1::2], strict=True):
        if outcome := _OUTCOME.search(_SUMMARY.split(rest)[0]):
            outcomes[name] = _OUTCOMES[outcome[1] or outcome[2]]
        elif not _SUMMARY.search(rest):
            crashed.setdefault(name, "The test ended the process.")
    if not (outcomes or crashed or re.search(r"^running \d+ tests?$", section, re.M)):
        # With `harness = false`, the whole program is one test.
        has_failed = re.search(r"^error: test failed, to rerun", section, re.M)
        outcomes, outputs = {"main": TestOutcome.FAILED if has_failed else TestOutcome.PASSED}, {"main": section}
    outcomes |= dict.fromkeys(crashed, TestOutcome.FAILED)
    for name, (id_, file) in _identify(outcomes, target).items():
        output = crashed.get(name) or outputs.get(name, "") * (outcomes[name] is TestOutcome.FAILED)
        output = _HINT.sub("", _PANIC.sub(lambda at: f"panicked at {target.locate(at[1])}{at[2]}:\n", output)).strip()
        message = re.split(r"^panicked at .*\n", output, flags=re.M)[-1].partition("\n")[0]
        reports.add(TestResult(id_, file, outcomes[name], message, output))
        if name in crashed:
            reports.crashed.add(id_)


def _identify(names: Collection[str], target: _Target) -> dict[str, tuple[str, str]]:
    """Each test's id and file. A doc test is named by its line, which any edit moves, so its id has its rank."""
    doctests = {name: found for name in names if (found := _DOCTEST.fullmatch(name))}
    ids = {name: (f"{(file := target.find_file(name))}::{name}", file) for name in names if name not in doctests}
    ranks: Counter[tuple[str, str]] = Counter()
    for name, found in sorted(doctests.items(), key=lambda item: int(item[1][3])):
        file, item = key = target.locate(found[1]), found[2] or "crate"
        ranks[key] += 1
        ids[name] = f"{file}::{item}[doc test {ranks[key]}]", file
    return ids
