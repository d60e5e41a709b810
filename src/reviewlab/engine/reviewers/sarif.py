"""Another analyser's results, from a SARIF file, kept where the change touches them."""

import json
import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from urllib.parse import unquote, urlsplit

from reviewlab.analysis.languages.embedded import has_shebang
from reviewlab.core.change import Change, FileChange
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Evidence, Finding, Withheld, fingerprint
from reviewlab.core.paths import is_source
from reviewlab.core.project import Project
from reviewlab.core.secrets import mask_secrets
from reviewlab.core.text import count, decode, one_line
from reviewlab.engine.reviewers.reviewer import ReviewerResult
from reviewlab.engine.reviewers.sarif_log import Json, Location, Notification, SarifResult, SarifRun
from reviewlab.runtime.inputs import read_input

MAX_SARIF_BYTES = 100_000_000
NOT_NAMED = "the analyser's log does not show that it read this file"
_REMEDY = "Have the analyser write SARIF 2.1.0."
_MAX_CAUSE = 200
_ABSOLUTE = re.compile("/|.:")
_GAVE_UP = re.compile(r"(?i)time[d ]*out|out of memory|stack overflow")


class SarifReviewer:
    """The reviewer `sarif:FILE`."""

    def __init__(self, name: str, log: object = None) -> None:
        """`log` is the file's JSON, where the caller has already read it."""
        self.name = name
        self._path = Path(name.partition(":")[2])
        if not self._path.name:
            raise ReviewlabError("'sarif' needs a file", "Write sarif:FILE.")
        try:
            log = json.loads(decode(read_input(self._path, MAX_SARIF_BYTES))) if log is None else log
        except (ValueError, RecursionError) as error:
            raise ReviewlabError(f"{self._path} is not JSON: {error}", _REMEDY) from error
        if not (isinstance(log, dict) and isinstance(log.get("runs"), list) and str(log.get("version"))[0] != "1"):
            raise ReviewlabError(f"{self._path} is not a SARIF 2 log", _REMEDY)
        self._runs: list[Json] = log["runs"]

    def review(self, change: Change, project: Project) -> ReviewerResult:
        try:
            return self._collect_results(change, project)
        except (KeyError, IndexError, TypeError, AttributeError, ValueError, OverflowError) as error:
            cause = f"{self._path} has a result that is not valid SARIF ({type(error).__name__}: {error})"
            raise ReviewlabError(cause, _REMEDY) from error

    def _collect_results(self, change: Change, project: Project) -> ReviewerResult:
        findings, withheld, elsewhere, index = [], [], 0, _ChangeIndex(change, project)
        runs = [SarifRun(run) for run in self._runs or [{}]]  # a log with no run has analysed nothing
        for result in (result for run in runs for result in run.results()):
            touched = next(filter(index.is_touched, chain(result.locations, result.trace())), None)
            if not (location := touched or next(filter(index.find_file, result.locations), None)):
                elsewhere += 1
                continue
            finding = self._make_finding(result, location, index)
            if result.is_suppressed:
                why = "suppressed in the analyser's own results"
                withheld.append(Withheld(finding, why, added_by_change=bool(touched)))
            elif touched or result.record.get("baselineState") == "new":
                findings.append(finding)
            else:
                withheld.append(Withheld(finding, "the change does not touch these lines"))
        failed: dict[str, str] = {}
        limits: dict[str, str] = {}
        for notification in (notification for run in runs for notification in run.notifications()):
            cause = one_line(mask_secrets(notification.text))[:_MAX_CAUSE]
            for path in index.find_affected(notification):
                if notification.is_error or _GAVE_UP.search(notification.text):
                    failed.setdefault(path, f"the analyser reports that it did not finish: {cause}")
                else:
                    limits.setdefault(path, f"the analyser warns: {cause}")
        notes = [f"{self.name} has {count(elsewhere, 'result')} outside the reviewed files."] if elsewhere else []
        analysed = {index.find_path(location) for run in runs for location in run.analysed()}
        others = (file for file in change.files if file.path not in analysed and file.hunks)
        programs = (
            file for file in others if is_source(file.path) or has_shebang(file.text("new") or file.text("old"))
        )
        unread = {file.path: NOT_NAMED for file in programs}
        return ReviewerResult(findings, withheld, failed=failed, limits=limits, notes=notes, unread=unread)

    def _make_finding(self, result: SarifResult, location: Location, index: "_ChangeIndex") -> Finding:
        file, start, evidence = index.find_file(location), max(location.start, 1), []
        assert file
        if result.locations and location not in result.locations:
            main = result.locations[0]
            note = "where the analyser reports it"
            evidence.append(Evidence(note, index.find_path(main) or None, main.start or None, main.end or None))
        line = "".join(index.read_lines(file.path)[start - 1 : start])
        return Finding(
            file.path, "new", start, max(location.end, start), *result.grade(), result.rule_id, *result.describe(),
            advice=f"See {result.rule['helpUri']}" if result.rule.get("helpUri") else "",
            cwe=result.cwe,
            reviewers=(self.name,),
            evidence=tuple(evidence),
            fingerprint=fingerprint(result.rule_id, file.old_path or file.path, file.stabilise(line)),
        )  # fmt: skip


class _ChangeIndex:
    """Looks up an analyser's locations in a change, reading each file once."""

    def __init__(self, change: Change, project: Project) -> None:
        self._files = {file.path: file for file in change.files if file.new_path}
        self._paths = list(change.by_path)
        self._resolve = cache(lambda uri, base: _resolve_path(uri, base, change, project))
        self.read_lines = cache(lambda path: self._files[path].lines("new"))
        # A removal lies between two lines.
        self._edits = {
            path: sorted(row.new - (row.mark == "-") / 2 for row in file.rows() if row.mark != " ")
            for path, file in self._files.items()
        }

    def find_path(self, location: Location) -> str:
        return self._resolve(location.uri, location.base)

    def find_file(self, location: Location) -> FileChange | None:
        return self._files.get(self.find_path(location))

    def is_touched(self, location: Location) -> bool:
        if not (file := self.find_file(location)):
            return False
        if not (edits := self._edits[file.path]):
            # Of a large lock file, the changed lines may be unknown.
            return file.status == "added" or (file.status == "modified" and not file.whole)
        at = bisect_left(edits, location.start)
        return not location.start or (at < len(edits) and edits[at] <= location.end)

    def find_affected(self, notification: Notification) -> Iterator[str]:
        """The changed files that it is about. An error that names no source file is about them all."""
        named = {self.find_path(location) or location.uri for location in notification.locations}
        if not named:
            words = re.findall(r"(?:\b[A-Za-z]:)?[^\s:'\"`()]+", notification.text[:2000])
            named = {self._resolve(word.rstrip(".,"), "") for word in words if "." in word or "/" in word}
            named |= {path for path in self._files if " " in path and path in notification.text}
        # A file that is not source may be the analyser's own settings.
        is_general = notification.is_error and not any(map(is_source, named))
        return (path for path in self._paths if is_general or path in named)


def find_changed_file(uri: str, change: Change, project: Project) -> FileChange | None:
    file = change.by_path.get(_resolve_path(uri, "", change, project))
    return file if file and file.new_path else None


def _resolve_path(uri: str, base: str, change: Change, project: Project) -> str:
    """The project's own name for a file, or "". Analysers start from the machine's root, the project's or a folder."""
    path, folder = _parse_uri(uri), _parse_uri(base)
    if folder and not _ABSOLUTE.match(path):
        # Trivy's base is what it was told to scan, which may be the file itself.
        joined = folder.rstrip("/") if folder.endswith(f"/{path}/") else folder + path
    else:
        joined = path
    parts = posixpath.normpath(joined).split("/")
    for start in range(len(parts) if _ABSOLUTE.match(joined) else 1):
        if (tail := "/".join(parts[start:])) in change.by_path or project.head.read(tail) is not None:
            return tail
    below = [file.new_path for file in change.files if file.new_path and file.new_path.endswith(f"/{path}")]
    return below[0] if len(below) == 1 else ""


def _parse_uri(uri: str) -> str:
    uri = uri.replace("\\", "/")
    return unquote(urlsplit(uri).path if uri.startswith("file:") else uri).removeprefix("./")
