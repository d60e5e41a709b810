"""What static analysis tells a model: the names that do not exist, its doubts, and the oldest supported releases."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.languages.runtime import load_runtime
from reviewlab.analysis.symbols.layout import Layout
from reviewlab.core.change import Change
from reviewlab.core.finding import SEVERITIES, Finding
from reviewlab.core.project import Project
from reviewlab.core.secrets.files import hides_all
from reviewlab.engine.dismissals.applying import apply_dismissals
from reviewlab.engine.finishing import Scrubber, finalize_findings
from reviewlab.engine.foreign_code import ForeignCode
from reviewlab.engine.reviewers.reviewer import ReviewerResult
from reviewlab.retrieval.chunks import is_eligible
from reviewlab.rules.doubts import PROVE_ABSENCE, UNCERTAIN
from reviewlab.rules.registry import load_rules
from reviewlab.settings.nested import PolicyTree

_MAX_CITED = 3


class Lead(NamedTuple):
    """A rule's finding, masked, as a fact if it `is_certain` and otherwise as a question.

    `doubt` is why the rule withheld it, if it did.
    """

    finding: Finding
    is_certain: bool = False
    doubt: str = ""

    @property
    def text(self) -> str:
        cited = [f"{piece.path}:{piece.start_line}: {piece.note}" for piece in self.finding.evidence]
        return "\n".join([self.finding.title, *([f"In doubt, since {self.doubt}"] if self.doubt else []), *cited])


class Release(NamedTuple):
    """The oldest release that some code must run on, such as `Python 3.9`, and the file that says so.

    Code that `is_transpiled` is held to its library, but may use any syntax.
    """

    name: str
    path: str
    is_transpiled: bool


def list_leads(result: ReviewerResult, change: Change, project: Project, policies: PolicyTree) -> list[Lead]:
    """The leads in the builtin reviewer's result, the likeliest first. `change` and `project` are unmasked."""
    rules, scrubber, foreign = load_rules(), Scrubber(change, project), ForeignCode(change, project)
    leads = []
    for finding in finalize_findings(result.findings, scrubber):  # which gives the fingerprints that dismissals name
        # A grade that the user set says nothing of how sure the rule is.
        is_graded = policies.at(finding.path).rules.get(finding.rule) in SEVERITIES
        if finding.rule in PROVE_ABSENCE or finding.severity == "minor":
            leads.append(Lead(finding, is_certain=finding.severity != "minor" and not is_graded))
    for held in sorted(result.withheld, key=lambda held: (held.finding.path, held.finding.start_line, held.why)):
        exemption, _, why = held.why.partition(": ")
        if exemption in UNCERTAIN:
            leads.append(Lead(scrubber.scrub_finding(held.finding), doubt=why))

    def may_show(path: str | None) -> bool:
        return bool(path and is_eligible(path) and path not in policies.excluded and not hides_all([path]))

    def is_open(finding: Finding) -> bool:
        is_a_defect = finding.rule in rules and finding.category != "code_smell"
        return is_a_defect and may_show(finding.path) and not foreign.suspect(finding.path)

    def keep_shown(lead: Lead) -> Lead:
        cited = [piece for piece in lead.finding.evidence if piece.start_line and may_show(piece.path)]
        return lead._replace(finding=replace(lead.finding, evidence=tuple(cited[:_MAX_CITED])))

    # A model sees a credential only as its mask, so it has nothing to settle that by.
    leads = [lead for lead in leads if is_open(lead.finding) and lead.finding.rule != "hard-coded-secret"]
    remaining = {id(one) for one in apply_dismissals([lead.finding for lead in leads], change, project, policies)[0]}
    kept: dict[tuple[str, str, int], Lead] = {}
    for lead in (lead for lead in leads if id(lead.finding) in remaining):
        line = 0 if lead.doubt else lead.finding.start_line  # one rewrite withholds the same loss many times
        kept.setdefault((lead.finding.path, lead.finding.title, line), keep_shown(lead))
    return sorted(kept.values(), key=lambda lead: (not lead.is_certain, bool(lead.doubt), -lead.finding.confidence))


def find_releases(change: Change, project: Project, policies: PolicyTree) -> Iterator[tuple[str, Release]]:
    """Each changed file that gains code, with the oldest release that its project supports."""
    read = Layout(project.head, {}, policies.excluded).read
    for file in change.files:
        if file.added and (language := language_of(file.path)):
            runtime = load_runtime(language)
            minimum = runtime.find_minimum(file.path, file.text("new"), read)
            if minimum:
                name = f"{runtime.name} {'.'.join(map(str, minimum.version))}"
                yield file.path, Release(name, minimum.path, minimum.is_transpiled)
