"""Parses one run of a SARIF log: its results, their locations, and the tool's own errors."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from reviewlab.core.finding import Category, Severity

Json = dict[str, Any]

_MAX_TITLE = 120
_SMELL_TAGS = {"maintainability", "style", "readability", "best-practice", "code-smell"}
# These linters call every result an error, so their rules are graded by id. One that is not listed is a minor smell.
_GRADES: dict[str, tuple[tuple[str, Category, Severity], ...]] = {
    "ruff": (
        (r"invalid-syntax|E9\d+|F50[1235679]|F52[145]|F(62|70|82)\d|B0(02|16|30)|PLE(01|1[123])\d+", "bug", "major"),
        (r"S(102|307|501|506|60[258])", "vulnerability", "major"),
        (r"S(?!101|11[02])\d+", "vulnerability", "minor"),
        (r"(F6|B|PLE|ASYNC)\d+", "bug", "minor"),
    ),
    "golangci-lint": (
        ("typecheck", "bug", "major"),
        ("gosec", "vulnerability", "minor"),
        ("govet|errcheck|staticcheck", "bug", "minor"),
    ),
}  # fmt: skip


class Location(NamedTuple):
    """A range of lines. `uri` is as the tool wrote it, relative to `base`. A `start` of 0 means the whole file."""

    uri: str
    base: str
    start: int
    end: int


class Notification(NamedTuple):
    """An error or warning from the tool about its own run."""

    is_error: bool
    text: str
    locations: list[Location]


@dataclass(frozen=True)
class SarifResult:
    """One result, with its rule."""

    record: Json
    rule: Json
    run: "SarifRun"

    @property
    def rule_id(self) -> str:
        return str(self.record.get("ruleId") or self.rule.get("id") or "result")

    @property
    def is_suppressed(self) -> bool:
        return any(entry.get("status", "accepted") == "accepted" for entry in self.record.get("suppressions") or [])

    @cached_property
    def locations(self) -> list[Location]:
        return [self.run.locate(location) for location in self.record.get("locations") or []]

    def trace(self) -> Iterator[Location]:
        """The other lines that the result rests on, such as a data flow's source."""
        flows = [thread for flow in self.record.get("codeFlows") or [] for thread in flow.get("threadFlows") or []]
        steps = [step for thread in flows for step in thread.get("locations") or []]
        shared = self.run.record.get("threadFlowLocations") or []
        steps = [shared[step["index"]] if shared and "location" not in step else step for step in steps]
        places = [*(step.get("location") or {} for step in steps), *(self.record.get("relatedLocations") or [])]
        return (location for location in map(self.run.locate, places) if location.start)

    @cached_property
    def cwe(self) -> int | None:
        found = re.search(r"cwe[-/]0*(\d{1,5})", " ".join(self._tags))
        return int(found[1]) if found else None

    def describe(self) -> tuple[str, str]:
        """A title and a body."""
        message = _format_message(self.record["message"], self.rule) or self.rule_id
        summary = str((self.rule.get("shortDescription") or {}).get("text") or "")
        # A template, or the rule's id with a word in front, explains nothing.
        if re.search(r"\{\w+\}", summary) or summary.rpartition(": ")[2] == self.rule_id:
            summary = ""
        title, _, rest = message.partition("\n")
        if summary and all(re.match(r"\w[\w ]{,20}: ", line) for line in (title, rest)):  # a list of fields
            title = summary
        if len(title) > _MAX_TITLE:
            title = title[:_MAX_TITLE].rsplit(" ", 1)[0] + " ..."
        return title, summary if summary and message == title else message

    def grade(self) -> tuple[Category, Severity]:
        """Returns the category and severity. Only an error or a high security score can block."""
        level = self.record.get("level") or (self.rule.get("defaultConfiguration") or {}).get("level") or "warning"
        level = level.strip().lower()
        properties = (self.rule.get("properties") or {}) | (self.record.get("properties") or {})
        if grades := _GRADES.get(self.run.tool):
            for pattern, category, worst in grades:
                if re.fullmatch(pattern, str(properties.get("id") or self.rule_id)):
                    return category, worst if level == "error" else "minor"
            return "code_smell", "minor"
        score = str(properties.get("security-severity", ""))
        risk = float(score) if re.fullmatch(r"\d+(\.\d+)?", score) else 0
        severity: Severity = "critical" if risk >= 9 else "major" if risk >= 7 or level == "error" else "minor"
        if risk or self.cwe or "security" in self._tags:
            return "vulnerability", severity
        return "code_smell" if level in ("note", "none") or _SMELL_TAGS & set(self._tags) else "bug", severity

    @property
    def _tags(self) -> list[str]:
        return [str(tag).lower() for tag in (self.rule.get("properties") or {}).get("tags") or []]


class SarifRun:
    """One run of one tool."""

    def __init__(self, record: Json) -> None:
        self.record = record
        tool = record.get("tool") or {}
        self._driver = tool.get("driver") or {}
        self.tool = str(self._driver.get("name", "")).lower()
        components = [self._driver, *(tool.get("extensions") or [])]
        self._rules = {rule.get("id"): rule for component in components for rule in component.get("rules") or []}

    def results(self) -> Iterator[SarifResult]:
        for result in self.record.get("results") or []:
            if result.get("kind", "fail") == "fail" and result.get("baselineState") != "absent":
                yield SarifResult(result, self._find_rule(result), self)

    def analysed(self) -> Iterator[Location]:
        """The files that the run shows it has read: those that it lists, and those with a result of any kind."""
        listed = (artifact.get("location") for artifact in self.record.get("artifacts") or [])
        yield from (self.locate({"physicalLocation": {"artifactLocation": file}}) for file in listed)
        for result in self.record.get("results") or []:
            if result.get("baselineState") != "absent":
                parsed = SarifResult(result, {}, self)
                yield from (*parsed.locations, *parsed.trace())

    def notifications(self) -> Iterator[Notification]:
        """The tool's errors and warnings about its own work. A failure that it does not explain is an error too."""
        is_explained = is_failed = False
        for invocation in self.record.get("invocations") or []:
            is_failed |= not invocation.get("executionSuccessful", True)
            for kind in ("toolExecutionNotifications", "toolConfigurationNotifications"):
                for entry in invocation.get(kind) or []:
                    if (level := entry.get("level", "warning")) in ("error", "warning"):
                        is_explained |= level == "error"
                        text = (entry.get("message") or {}).get("text") or (entry.get("descriptor") or {}).get("id")
                        locations = filter(lambda found: found.uri, map(self.locate, entry.get("locations") or []))
                        yield Notification(level == "error", str(text or "it gives no cause"), list(locations))
        if (is_failed and not is_explained) or self.record.get("results") is None:
            yield Notification(True, "it gives no cause", [])

    def locate(self, location: Json) -> Location:
        place = location.get("physicalLocation") or {}
        artifact, region = place.get("artifactLocation") or {}, place.get("region") or {}
        if "uri" not in artifact and "index" in artifact:
            artifact = self.record["artifacts"][artifact["index"]]["location"]
        uri, base, bases = str(artifact.get("uri", "")), "", dict(self.record.get("originalUriBaseIds") or {})
        while artifact := bases.pop(artifact.get("uriBaseId"), None):
            base = f"{artifact['uri'].removesuffix('/')}/{base}" if artifact.get("uri") else base
        start = max(int(region.get("startLine") or 0), 0)
        end = max(int(region.get("endLine") or start), start)
        # A tool that has no line to give points at nothing on the first.
        is_whole_file = end == 1 and (region.get("endColumn") == 1 or self.tool == "trivy")
        return Location(uri, base, 0 if is_whole_file else start, end)

    def _find_rule(self, result: Json) -> Json:
        if name := result.get("ruleId") or (result.get("rule") or {}).get("id"):
            return self._rules.get(name) or {"id": name}
        index = result.get("ruleIndex", -1)
        return dict(self._driver["rules"][index]) if index >= 0 else {}


def _format_message(message: Json, rule: Json) -> str:
    text = str(message.get("text") or message.get("markdown") or "")
    if not text and "id" in message:
        text = str(rule["messageStrings"][message["id"]]["text"])
    for number, argument in enumerate(message.get("arguments") or []):
        text = text.replace(f"{{{number}}}", str(argument))
    # An embedded link leads to a related location, by its number, or to a page.
    link = r"(?<![\w\]\\])\[((?:[^][\\]|\\.){1,500})\]\((?:\d+|(https?://[^\s)]+))\)"
    text = re.sub(link, lambda found: f"{found[1]} ({found[2]})" if found[2] else found[1], text)
    return re.sub(r"\\([][])", r"\1", text).strip()
