"""All that the models may be shown about a change. It is gathered once, and needs no repository afterwards."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from reviewlab.core.change import Change
from reviewlab.core.finding import Evidence
from reviewlab.core.project import Project, Tree
from reviewlab.core.secrets import mask_secrets
from reviewlab.engine.reviewers.model.listing import Listing
from reviewlab.engine.reviewers.model.options import EFFORTS, PanelOptions
from reviewlab.retrieval.gather import Piece, gather_evidence
from reviewlab.retrieval.instructions import instructions_for
from reviewlab.settings.globs import Globs
from reviewlab.settings.schema import Policy
from reviewlab.telemetry import span


@dataclass(frozen=True)
class PromptContext:
    """Each mapping is by the changed file's path. `intent` is the author's title and description."""

    listings: Mapping[str, Listing]
    intent: str = ""
    evidence: Mapping[str, Sequence[Piece]] = field(default_factory=dict)
    instructions: Mapping[str, Sequence[Evidence]] = field(default_factory=dict)


def brief(
    change: Change, project: Project, policy: Policy, instructed_by: Tree, options: PanelOptions
) -> PromptContext:
    with span("evidence", {"gen_ai.operation.name": "retrieval"}):
        evidence: Mapping[str, Sequence[Piece]] = {}
        if options.evidence and EFFORTS[options.effort].evidence_share:
            is_excluded = Globs(policy.exclude).__contains__
            evidence = gather_evidence(
                change, project, focus=options.focus, is_excluded=is_excluded, progress=options.progress
            )
        return PromptContext(
            {file.path: Listing(file) for file in change.files},
            mask_secrets(f"{change.title}\n\n{change.description}".strip()),
            evidence,
            _instructions(change, policy, instructed_by),
        )


def _instructions(change: Change, policy: Policy, tree: Tree) -> dict[str, list[Evidence]]:
    rules = [
        (Globs(rule.paths), Evidence(f"instructions for {', '.join(rule.paths)}", text=mask_secrets(rule.text).strip()))
        for rule in policy.instructions
    ]
    by_folder: dict[str, list[Evidence]] = {}
    found = {}
    for file in change.files:
        if (folder := file.path.rpartition("/")[0]) not in by_folder:
            by_folder[folder] = instructions_for([file.path], tree)
        found[file.path] = [rule for globs, rule in rules if any(path in globs for path in file.paths)]
        found[file.path] += by_folder[folder]
    return found
