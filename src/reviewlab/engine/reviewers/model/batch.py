"""Builds batches: parts of the diff, with the instructions and evidence that fit in one prompt."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from reviewlab.core.change import Change
from reviewlab.core.finding import Evidence, Finding
from reviewlab.core.hunks import Row
from reviewlab.core.project import Project, Tree
from reviewlab.core.secrets import mask_secrets
from reviewlab.engine.reviewers.model.leads import Lead, Release, find_releases
from reviewlab.engine.reviewers.model.listing import Listing
from reviewlab.engine.reviewers.model.options import EFFORTS, Effort, PanelOptions
from reviewlab.engine.reviewers.model.packing import FilePart
from reviewlab.engine.reviewers.model.prompts import quote_name, quote_text
from reviewlab.llm.tokens import estimate_tokens
from reviewlab.retrieval.gather import Piece, gather_evidence
from reviewlab.retrieval.instructions import read_instructions
from reviewlab.retrieval.lookups import CodeBrowser
from reviewlab.settings.globs import Globs
from reviewlab.settings.nested import PolicyTree
from reviewlab.telemetry import span

SMALLEST_ROOM = 700  # in tokens, as are the rest
DIFF_SHARE = 0.55  # of a prompt's room; evidence takes what the diff, the intent and the instructions leave
_INTENT_SHARE = 0.05
_INSTRUCTIONS_SHARE = 0.15
_LEADS_SHARE = 0.1
_MAX_INTENT = 600
_MAX_QUESTIONS = 6
_MAX_WITHHELD = 3  # a finding that a rule withheld is asked only among the first few questions
_FRAME_TOKENS = 150
_HEADING_TOKENS = 25
_SECTION_TOKENS = 60  # of the heading over facts or questions
_CITATION = re.compile(r"\[E(\d{1,4})\]")

_Excerpt = tuple[Evidence, Collection[int]]  # with the lines that it quotes


@dataclass(frozen=True)
class PromptContext:
    """All that models may be shown, keyed by changed file. `intent` is the author's title and description."""

    listings: Mapping[str, Listing]
    intent: str = ""
    evidence: Mapping[str, Sequence[Piece]] = field(default_factory=dict)
    instructions: Mapping[str, Sequence[Evidence]] = field(default_factory=dict)
    browser: CodeBrowser | None = None
    releases: Mapping[str, Release] = field(default_factory=dict)
    leads: Sequence[Lead] = ()


def shows_evidence(options: PanelOptions) -> bool:
    return options.evidence and EFFORTS[options.effort].evidence_share > 0


def gather_context(
    change: Change, project: Project, policies: PolicyTree, instruction_tree: Tree, options: PanelOptions
) -> PromptContext:
    with span("evidence", {"gen_ai.operation.name": "retrieval"}):
        evidence: Mapping[str, Sequence[Piece]] = {}
        releases: dict[str, Release] = {}
        if shows_evidence(options):
            releases = dict(find_releases(change, project, policies))
            is_excluded = policies.excluded.__contains__
            evidence = gather_evidence(
                change, project, focus=options.focus, is_excluded=is_excluded, progress=options.progress
            )
        browser = CodeBrowser(project.head, policies.excluded.__contains__)
        return PromptContext(
            {file.path: Listing(file) for file in change.files},
            f"{change.title}\n\n{change.description}".strip(),
            evidence,
            _collect_instructions(change, policies, instruction_tree),
            browser if options.evidence and EFFORTS[options.effort].lookups and project.head.blob_ids() else None,
            releases,
        )


def _collect_instructions(change: Change, policies: PolicyTree, tree: Tree) -> dict[str, list[Evidence]]:
    compile_globs = cache(Globs)
    by_folder: dict[str, list[Evidence]] = {}
    found = {}
    for file in change.files:
        if (folder := file.path.rpartition("/")[0]) not in by_folder:
            by_folder[folder] = read_instructions([file.path], tree)
        rules = (
            rule for path in file.paths for rule in policies.at(path).instructions if path in compile_globs(rule.paths)
        )
        found[file.path] = [
            Evidence(f"instructions for {', '.join(rule.paths)}", text=mask_secrets(rule.text).strip())
            for rule in dict.fromkeys(rules)
        ]
        found[file.path] += by_folder[folder]
    return found


@dataclass(frozen=True)
class Batch:
    """The contents of one prompt. `bodies` are the changed functions shown whole. Models cite `evidence[0]` as [E1]."""

    parts: Sequence[FilePart]
    intent: str = ""
    instructions: Sequence[Evidence] = ()
    bodies: Sequence[Evidence] = ()
    evidence: Sequence[Evidence] = ()
    releases: Sequence[Release] = ()
    leads: Sequence[Lead] = ()

    def list_cited(self, text: str) -> list[Evidence]:
        return [piece for found in _CITATION.finditer(text) if (piece := self._resolve_citation(found))]

    def expand_citations(self, text: str) -> str:
        """Replaces each citation in a model's text with its path and line."""

        def place(found: re.Match[str]) -> str:
            piece = self._resolve_citation(found)
            return f"({piece.path}:{piece.start_line})" if piece else ""

        return _CITATION.sub(place, text)

    def _resolve_citation(self, citation: re.Match[str]) -> Evidence | None:
        return self.evidence[int(citation[1]) - 1] if 0 < int(citation[1]) <= len(self.evidence) else None


def build_batch(
    parts: Sequence[FilePart], context: PromptContext, effort: Effort, room: int, wanted: Sequence[Evidence] = ()
) -> Batch:
    """Fills a batch up to `room` tokens. `wanted` goes before all other evidence."""
    paths = list(dict.fromkeys(part.path for part in parts))
    intent = truncate(context.intent, min(int(room * _INTENT_SHARE), _MAX_INTENT))
    applying = dict.fromkeys(instruction for path in paths for instruction in context.instructions.get(path, ()))
    instructions = _truncate_instructions(list(applying), int(room * _INSTRUCTIONS_SHARE))
    diff = sum(part.tokens for part in parts)
    left = room - _FRAME_TOKENS - diff - estimate_tokens(quote_text(intent)) - sum(map(_count_tokens, instructions))
    releases = list({one.name: one for path in reversed(paths) if (one := context.releases.get(path))}.values())
    left -= sum(_HEADING_TOKENS + estimate_tokens(quote_name(release.path)) for release in releases)
    leads, spent = _select_leads(context.leads, parts, min(int(room * _LEADS_SHARE), left))
    left -= spent

    pieces = [piece for path in paths for piece in context.evidence.get(path, ())]
    pieces.sort(key=lambda piece: -piece.score)
    share = int(diff * effort.evidence_share)
    parts, bodies = _add_function_bodies(parts, pieces, min(left, max(effort.body_tokens, share)))
    widening = sum(part.tokens for part in parts) - diff
    allowance = max(share - widening, effort.evidence_floor) + sum(map(_count_tokens, wanted))
    others: list[_Excerpt] = [(piece, _list_lines(piece)) for piece in wanted]
    others += ((piece.evidence, piece.lines) for piece in pieces if piece.role != "body")
    evidence = _select_new_evidence(others, parts, min(left - widening, allowance))
    return Batch(parts, intent, instructions, bodies, evidence, releases, leads)


def truncate(text: str, tokens: int) -> str:
    """Cuts `text` so that it takes at most `tokens` once it is quoted."""
    while text and (size := estimate_tokens(quote_text(text))) > tokens:
        text = text[: max(len(text) * tokens // size - 1, 0)]
    return text


def _truncate_instructions(instructions: Sequence[Evidence], room: int) -> list[Evidence]:
    """Shares `room` among the instructions, shortest first, so that a long one crowds out no other."""
    kept = {}
    for done, instruction in enumerate(sorted(instructions, key=_count_tokens)):
        share = room // (len(instructions) - done) - _count_tokens(replace(instruction, text=""))
        if text := truncate(instruction.text, share):
            kept[instruction] = replace(instruction, text=text)
            room -= _count_tokens(kept[instruction])
    return [kept[instruction] for instruction in instructions if instruction in kept]


def _select_leads(leads: Sequence[Lead], parts: Sequence[FilePart], room: int) -> tuple[list[Lead], int]:
    """The first leads that are about these parts and fit, and the tokens that they take."""
    chosen: list[Lead] = []
    spent = 0
    for lead in (lead for lead in leads if any(_is_about(lead.finding, part) for part in parts)):
        alike = sum(other.is_certain == lead.is_certain for other in chosen)
        cost = _count_tokens(Evidence("", lead.finding.path, text=lead.text)) + (0 if alike else _SECTION_TOKENS)
        if spent + cost <= room and (lead.is_certain or alike < (_MAX_WITHHELD if lead.doubt else _MAX_QUESTIONS)):
            chosen.append(lead)
            spent += cost
    return chosen, spent


def _is_about(finding: Finding, part: FilePart) -> bool:
    """Whether the part has the row of its file's diff that is nearest to the finding."""
    if finding.path != part.path or not part.rows:
        return False

    def measure(rows: Iterable[Row]) -> int:
        return min(abs((row.new if finding.side == "new" else row.old) - finding.start_line) for row in rows)

    return measure(part.rows) <= measure(part.listing.rows)


def _add_function_bodies(
    parts: Sequence[FilePart], pieces: Sequence[Piece], room: int
) -> tuple[list[FilePart], list[Evidence]]:
    widened, bodies = list(parts), []
    for body in (piece.evidence for piece in pieces if piece.role == "body"):
        lines = _list_lines(body)
        for at, part in enumerate(widened):
            if part.path == body.path and any(row.mark != " " and row.new in lines for row in part.rows):
                missing = set(lines) - {row.new for row in part.rows}
                wider = FilePart(part.listing, part.listing.widen(part.rows, missing))
                if (cost := wider.tokens - part.tokens) <= room:
                    widened[at], room = wider, room - cost
                    bodies.append(body)
                break
    return widened, bodies


def _select_new_evidence(evidence: Iterable[_Excerpt], parts: Sequence[FilePart], room: int) -> list[Evidence]:
    """Selects the pieces that fit, skipping those whose lines are mostly in the prompt already."""
    seen: set[tuple[str | None, int]] = {(part.path, row.new) for part in parts for row in part.rows if row.mark != "-"}
    chosen = []
    for piece, quoted in evidence:
        lines = {(piece.path, line) for line in quoted}
        if room > _HEADING_TOKENS and 2 * len(lines - seen) > len(lines) and (cost := _count_tokens(piece)) <= room:
            chosen.append(piece)
            seen |= lines
            room -= cost
    return chosen


def _list_lines(evidence: Evidence) -> range:
    return range(evidence.start_line or 1, (evidence.end_line or 0) + 1)


def _count_tokens(evidence: Evidence) -> int:
    return _HEADING_TOKENS + estimate_tokens(quote_name(f"{evidence.path} {evidence.note}") + quote_text(evidence.text))
