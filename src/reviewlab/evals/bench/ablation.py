"""The panels of an ablation: the whole one, and each with one part taken away."""

from collections.abc import Iterator
from dataclasses import replace

from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.pipeline import ReviewOptions
from reviewlab.engine.reviewers.model.options import EFFORTS
from reviewlab.engine.reviewers.registry import is_model
from reviewlab.evals.bench.running import Entrant
from reviewlab.rules.registry import FAMILIES, family


def ablations(options: ReviewOptions) -> list[Entrant]:
    """The whole panel comes first. Calls are made afresh, since a replayed one has no cost or latency to compare."""
    options = replace(options, models=replace(options.models, cache=options.models.offline))
    if not (lesser := [Entrant(f"without {part}", each) for part, each in _lesser(options)]):
        raise ReviewlabError("this panel has no part to take away", "Add builtin or a model to --with.")
    return [Entrant("whole panel", options), *lesser]


def _lesser(options: ReviewOptions) -> Iterator[tuple[str, ReviewOptions]]:
    """Only parts that this panel uses."""
    panel, models = list(dict.fromkeys(options.panel)), options.models
    model_count = sum(map(is_model, panel))
    if model_count and EFFORTS[models.effort].evidence_share:
        yield "evidence", replace(options, models=replace(models, evidence=False))
    if model_count:
        yield "grounding", replace(options, models=replace(models, grounding=False))
    if model_count > 1 and models.debate_rounds:
        yield "debate", replace(options, models=replace(models, debate=False))
    if panel == ["builtin"]:
        for title in FAMILIES:
            yield title.lower(), replace(options, rules_off=[rule.name for rule in family(title)])
    for name in panel if len(panel) > 1 else ():
        yield name, replace(options, panel=[each for each in panel if each != name])
