"""The tools `evidence` and `explain`."""

from dataclasses import dataclass

from pydantic import ConfigDict, Field

from reviewlab.core.change import Change
from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.core.finding import Evidence, Finding
from reviewlab.core.project import Project
from reviewlab.engine.finishing import Scrubber
from reviewlab.engine.last_review import finding_named, recall
from reviewlab.engine.policy import settings_in
from reviewlab.git.repository import Repository
from reviewlab.git.trees import CommitTree, WorkingTree
from reviewlab.integrations.mcp.tool import Arguments, McpTool, Result, ToolContext
from reviewlab.reports.registry import Screen
from reviewlab.reports.rule_pages import explanation
from reviewlab.retrieval.search import search
from reviewlab.rules.registry import all_rules
from reviewlab.settings.globs import Globs
from reviewlab.telemetry import span


class EvidenceArguments(Arguments):
    model_config = ConfigDict(str_strip_whitespace=True)

    query: str = Field(min_length=1, max_length=10_000, description="Words, identifiers or file names.")
    top_k: int = Field(5, ge=1, le=20, description="How many passages.")


@dataclass(frozen=True)
class Retrieved(Result):
    """The best match comes first."""

    results: tuple[Evidence, ...]


class ExplainArguments(Arguments):
    name: str = Field(description="A rule's name, or the fingerprint of a finding that a review gave.")


@dataclass(frozen=True)
class Explained(Result):
    """`finding` is null for a rule. A model's finding has no rule behind it, so its body is the explanation."""

    explanation: str
    finding: Finding | None = None


def _retrieve(asked: EvidenceArguments, call: ToolContext) -> Retrieved:
    with span("evidence", {"gen_ai.operation.name": "retrieval"}), Repository.containing(call.root) as repository:
        tree = WorkingTree(repository)
        excluded = Globs(settings_in(tree, call.config).exclude)
        committed = CommitTree(repository, repository.head) if repository.head else None
        hits = search(tree, asked.query, top_k=asked.top_k, committed=committed, is_excluded=excluded.__contains__)
    return Retrieved(tuple(hit.evidence for hit in hits))


def _explain(asked: ExplainArguments, call: ToolContext) -> Explained:
    name, rules = asked.name.strip().lower(), all_rules()
    if name in rules:
        return Explained(explanation(rules[name], Screen()))
    if not set(name) <= set("0123456789abcdef"):
        raise ReviewlabError(f"there is no rule named '{name}'", suggest(name, rules))
    known = call.reported | {each.fingerprint: each for each in recall(call.root) or ()}
    finding = finding_named(name, list(known.values()))
    with Repository.containing(call.root) as repository:  # an older version may have stored it, masked less
        tree = WorkingTree(repository)
        finding = Scrubber(Change(()), Project(tree, tree, tree)).scrub_finding(finding)
    return Explained(explanation(rules[finding.rule], Screen()) if finding.rule in rules else finding.body, finding)


EVIDENCE = McpTool(
    "evidence",
    "Retrieve the passages of this project's code that best match a query, each with its path and lines.",
    EvidenceArguments,
    Retrieved,
    _retrieve,
)
EXPLAIN = McpTool(
    "explain",
    "Explain a rule or a finding: why it matters, what to do, and examples of what is and is not reported.",
    ExplainArguments,
    Explained,
    _explain,
)
