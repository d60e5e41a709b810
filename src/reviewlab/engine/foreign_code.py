"""Withholds the rules' findings in foreign code: third-party libraries and generated files.

Any sign will do for a finding that does not block. One that does needs proof from the base revision, so that a change
cannot hide it with a marker, a folder or an attribute of its own.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from reviewlab.core.change import Change, is_program
from reviewlab.core.finding import Finding, Severity, Withheld
from reviewlab.core.project import Project
from reviewlab.core.provenance import Libraries, is_marked_as_generated, may_be_generated
from reviewlab.engine.reviewers.reviewer import ReviewerResult
from reviewlab.settings.globs import Globs
from reviewlab.settings.nested import PolicyTree

MAX_READ = 200  # source files of proven foreign code, in one change

_THIRD_PARTY = "third-party: it is in a library that was copied into the project"
_GENERATED = "generated: a tool wrote the file"
_TOO_MANY = f"the change has over {MAX_READ} third-party or generated source files; list them under `exclude`"


class ForeignCode:
    """Gives the exemption for a path, or nothing for the project's own code."""

    def __init__(self, change: Change, project: Project) -> None:
        self._files = change.by_path
        self._base = project.base
        self._before, self._after = Libraries(project.base), Libraries(project.head)

    def prove(self, path: str) -> str:
        """By the base revision. A file that moves must have been foreign where it came from, too."""
        file = self._files.get(path)
        if file and file.old_path:
            sides = (file.old_path, file.text("old")), (path, file.text("new" if file.new_path else "old"))
            if all(is_marked_as_generated(*side) for side in sides):
                return _GENERATED
        return _THIRD_PARTY if all(map(self._before.includes, (path, (file and file.old_path) or path))) else ""

    def suspect(self, path: str) -> str:
        """By any sign."""
        if self._after.may_include(path) or path in self._list_declared("linguist-vendored"):
            return _THIRD_PARTY
        text = file.text("new") if (file := self._files.get(path)) else ""
        is_generated = may_be_generated(path, text) or path in self._list_declared("linguist-generated")
        return _GENERATED if is_generated else self.prove(path)

    def _list_declared(self, attribute: str) -> Globs:
        """The places with this attribute. `*.js` has it only to sway a site's statistics, so it does not count."""
        signs = {attribute: "", f"{attribute}=true": "", f"-{attribute}": "!", f"{attribute}=false": "!"}
        places = (row for row in self._attributes if row and "/" in row[0] and "\\" not in row[0])
        return Globs([signs[word] + place for place, *words in places for word in words if word in signs])

    @cached_property
    def _attributes(self) -> list[list[str]]:
        return [line.split() for line in (self._base.read(".gitattributes") or "").splitlines()]


def review_own_code(
    review: Callable[[Change], ReviewerResult], change: Change, project: Project, policies: PolicyTree
) -> ReviewerResult:
    """Runs the rules through `review`. An upgrade of many libraries takes minutes, so those files are left unread."""
    foreign = ForeignCode(change, project)
    programs = [file.path for file in change.files if is_program(file.path)]
    proven = list(filter(foreign.prove, programs)) if len(programs) > MAX_READ else []
    unread = dict.fromkeys(proven if len(proven) > MAX_READ else (), _TOO_MANY)
    result = review(replace(change, files=tuple(file for file in change.files if file.path not in unread)))
    thresholds = {file.path: policies.for_file(file).fail_on for file in change.files}
    judged = [(one, _find_exemption(one, foreign, thresholds.get(one.path, "minor"))) for one in result.findings]
    return replace(
        result,
        findings=[finding for finding, exemption in judged if not exemption],
        withheld=[*result.withheld, *(Withheld(finding, why, "exempt") for finding, why in judged if why)],
        unread={**result.unread, **unread},
    )


def _find_exemption(finding: Finding, foreign: ForeignCode, fail_on: Severity) -> str:
    from reviewlab.rules.registry import load_rules  # slow to import, and a panel of models needs no rules

    can_block = finding.severity != "minor" or fail_on == "minor"
    # A conflict marker, a leaked key or a broken file does harm whoever wrote the rest.
    reads_any_text = (rule := load_rules().get(finding.rule)) and not rule.languages
    if finding.rule == "conflict-marker" or (can_block and reads_any_text):
        return ""
    explain = foreign.prove if can_block else foreign.suspect
    exemption = explain(finding.path)
    # An upgrade may break the project's own callers.
    return exemption if exemption and all(explain(cited.path) for cited in finding.evidence if cited.path) else ""
