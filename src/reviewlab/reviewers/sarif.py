"""Another analyser's results, from a SARIF file, kept where the change touches them."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from reviewlab.core.change import Change, FileChange
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Category, Finding, Severity, Withheld, fingerprint
from reviewlab.core.project import Project
from reviewlab.core.text import count, decode
from reviewlab.reviewers.reviewer import Opinion

MAX_SARIF_BYTES = 100_000_000
_MAX_TITLE = 120
_SMELL_TAGS = {"maintainability", "style", "readability", "best-practice", "code-smell"}

_Json = dict[str, Any]


class SarifReviewer:
    def __init__(self, name: str, log: object = None) -> None:
        """`log` is the file's JSON, where the caller has already read it."""
        self.name = name
        self._path = Path(name.partition(":")[2])
        if not self._path.name:
            raise ReviewlabError("'sarif' needs a file", "Write sarif:FILE.")
        self._runs = _runs_in(_read_log(self._path) if log is None else log, self._path)

    def review(self, change: Change, project: Project) -> Opinion:
        try:
            return self._opinion(change, project)
        except (KeyError, IndexError, TypeError, AttributeError, ValueError, OverflowError) as error:
            cause = f"{self._path} has a result that is not valid SARIF ({type(error).__name__}: {error})"
            raise ReviewlabError(cause, "Have the analyser write SARIF 2.1.0.") from error

    def _opinion(self, change: Change, project: Project) -> Opinion:
        findings, withheld, elsewhere = [], [], 0
        for run in self._runs:
            rules = {rule.get("id"): rule for rule in _rules(run)}
            for result in run.get("results") or []:
                if result.get("kind", "fail") != "fail" or result.get("baselineState") == "absent":
                    continue
                place = (result.get("locations") or [{}])[0].get("physicalLocation") or {}
                file = changed_file_at(_uri(place, run), change, project)
                if not file:
                    elsewhere += 1
                    continue
                region = place.get("region") or {}
                finding = self._finding(result, _rule_of(result, run, rules), file, region)
                if any(each.get("status", "accepted") == "accepted" for each in result.get("suppressions") or []):
                    withheld.append(Withheld(finding, "suppressed in the analyser's own results"))
                elif not region.get("startLine") or _is_touched(finding, file):
                    findings.append(finding)
                else:
                    withheld.append(Withheld(finding, "the change does not touch these lines"))
        notes = [f"{self.name} has {count(elsewhere, 'result')} outside the reviewed files."] if elsewhere else []
        return Opinion(findings, withheld, failed=self._failures(change), notes=notes)

    def _failures(self, change: Change) -> dict[str, str]:
        for run in self._runs:
            ended_well = all(each.get("executionSuccessful", True) for each in run.get("invocations") or [])
            if not ended_well or run.get("results") is None:
                return {file.path: "the analyser reports that it did not finish" for file in change.files}
        return {}

    def _finding(self, result: _Json, rule: _Json, file: FileChange, region: _Json) -> Finding:
        message = _message(result["message"], rule)
        tags = [str(tag).lower() for tag in (rule.get("properties") or {}).get("tags") or []]
        cwe = re.search(r"cwe[-/]0*(\d{1,5})", " ".join(tags))
        category, severity = _grade(result, rule, tags, has_cwe=cwe is not None)
        start = max(int(region.get("startLine") or 1), 1)
        first_line = message.split("\n")[0]
        description = (rule.get("shortDescription") or {}).get("text")
        finding = Finding(
            file.path, "new", start, max(int(region.get("endLine") or start), start), category, severity,
            rule=str(result.get("ruleId") or rule.get("id") or "result"),
            title=first_line if len(first_line) <= _MAX_TITLE else first_line[:_MAX_TITLE].rpartition(" ")[0] + " ...",
            body=str(description) if description and message == first_line[:_MAX_TITLE] else message,
            advice=f"See {rule['helpUri']}" if rule.get("helpUri") else "",
            cwe=int(cwe[1]) if cwe else None,
            reviewers=(self.name,),
        )  # fmt: skip
        line = "".join(file.lines("new")[start - 1 : start])
        return replace(finding, fingerprint=fingerprint(finding.rule, file.old_path or file.path, line))


def _read_log(path: Path) -> object:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SARIF_BYTES + 1)
        if len(data) > MAX_SARIF_BYTES:
            raise ReviewlabError(f"{path} is larger than {MAX_SARIF_BYTES // 1_000_000} MB", "Analyse fewer files.")
        return json.loads(decode(data))
    except OSError as error:
        raise ReviewlabError(f"cannot read {path}: {error.strerror}", "Run the analyser first.") from error
    except (ValueError, RecursionError) as error:
        raise ReviewlabError(f"{path} is not JSON: {error}", "Have the analyser write SARIF 2.1.0.") from error


def _runs_in(log: object, path: Path) -> list[_Json]:
    if not (isinstance(log, dict) and isinstance(runs := log.get("runs"), list) and str(log.get("version"))[0] != "1"):
        raise ReviewlabError(f"{path} is not a SARIF 2 log", "Have the analyser write SARIF 2.1.0.")
    return runs


def _rules(run: _Json) -> Iterator[_Json]:
    tool = run.get("tool") or {}
    for component in [tool.get("driver") or {}, *(tool.get("extensions") or [])]:
        yield from component.get("rules") or []


def _rule_of(result: _Json, run: _Json, rules: dict[Any, _Json]) -> _Json:
    if name := result.get("ruleId") or (result.get("rule") or {}).get("id"):
        return rules.get(name) or {"id": name}
    index = result.get("ruleIndex", -1)
    return dict(run["tool"]["driver"]["rules"][index]) if index >= 0 else {}


def _uri(place: _Json, run: _Json) -> str:
    artifact = place.get("artifactLocation") or {}
    if "uri" not in artifact and "index" in artifact:
        artifact = run["artifacts"][artifact["index"]]["location"]
    return str(artifact.get("uri", ""))


def changed_file_at(uri: str, change: Change, project: Project) -> FileChange | None:
    """Analysers name files from the machine's root, the project's or a source folder."""
    uri = uri.replace("\\", "/")
    path = unquote(urlsplit(uri).path if uri.startswith("file:") else uri).removeprefix("./")
    parts = path.split("/")
    is_absolute = path.startswith("/") or path[1:2] == ":"
    for start in range(len(parts) if is_absolute else 1):
        if file := change.by_path.get(tail := "/".join(parts[start:])):
            return file if file.new_path else None
        if project.head.read(tail) is not None:
            return None
    below = [file for file in change.files if file.new_path and path and file.path.endswith(f"/{path}")]
    return below[0] if len(below) == 1 else None


def _is_touched(finding: Finding, file: FileChange) -> bool:
    return any(
        finding.start_line + (row.mark == "-") <= row.new <= finding.end_line for row in file.rows() if row.mark != " "
    )


def _message(message: _Json, rule: _Json) -> str:
    text = str(message.get("text") or message.get("markdown") or "")
    if not text and "id" in message:
        text = str(rule["messageStrings"][message["id"]]["text"])
    for number, argument in enumerate(message.get("arguments") or []):
        text = text.replace(f"{{{number}}}", str(argument))
    return text.strip() or str(rule.get("id") or "The analyser gives no message")


def _grade(result: _Json, rule: _Json, tags: list[str], *, has_cwe: bool) -> tuple[Category, Severity]:
    """Only what the analyser itself calls an error, or scores as high risk, can block."""
    level = result.get("level") or (rule.get("defaultConfiguration") or {}).get("level") or "warning"
    score = str((rule.get("properties") or {}).get("security-severity", ""))
    risk = float(score) if re.fullmatch(r"\d+(\.\d+)?", score) else 0
    severity: Severity = "critical" if risk >= 9 else "major" if risk >= 7 or level == "error" else "minor"
    if risk or has_cwe or "security" in tags:
        return "vulnerability", severity
    return "code_smell" if level in ("note", "none") or _SMELL_TAGS & set(tags) else "bug", severity
