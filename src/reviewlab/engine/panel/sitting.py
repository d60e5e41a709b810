"""The models' part of a review: brief them, let all read at once, then ground, merge and debate."""

import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from reviewlab.core.change import Change
from reviewlab.core.finding import Finding, Withheld
from reviewlab.core.text import count
from reviewlab.engine.panel.debate import debate
from reviewlab.engine.panel.grounding import Grounds
from reviewlab.engine.panel.hearing import Hearing
from reviewlab.engine.panel.merging import merge
from reviewlab.engine.subject import Subject
from reviewlab.engine.terms import Terms
from reviewlab.models import ModelError
from reviewlab.reviewers.classifier.reviewer import Classifier
from reviewlab.reviewers.model.briefing import Briefing, brief
from reviewlab.reviewers.model.listing import Listing
from reviewlab.reviewers.model.pool import ModelPool
from reviewlab.reviewers.model.reviewer import ModelReviewer, Reading
from reviewlab.reviewers.reviewer import Opinion
from reviewlab.tracing import span

UNSEEN = "no model saw it, since it is past the limit on files"


def hear_models(
    pool: ModelPool, tools: Mapping[str, Opinion], change: Change, subject: Subject, terms: Terms
) -> Hearing:
    try:
        briefing = brief_models(pool, change, subject, terms)
    except KeyboardInterrupt:
        pool.interrupt()
        briefing = Briefing({file.path: Listing(file) for file in change.files})
    # On a thread of its own, so that Ctrl-C finds this one waiting, and what has been said is still worked through.
    [hearing] = pool.run([partial(_sit, pool, tools, change, briefing, terms)])
    if pool.interrupted and subject.repository:
        # Ctrl-C also ends git's reader, which starts again when it is next needed.
        subject.repository.stop_reader()
    return hearing


def brief_models(pool: ModelPool, change: Change, subject: Subject, terms: Terms) -> Briefing:
    if (chosen := pool.options.files) is not None:
        change = replace(change, files=tuple(file for file in change.files if file.path in chosen))
    if not pool.askers:
        # Classifiers are shown hunks and nothing else.
        return Briefing({file.path: Listing(file) for file in change.files})
    return brief(change, subject.project, terms.settings, terms.instructed_by, pool.options)


def classifiers_of(pool: ModelPool, briefing: Briefing, terms: Terms) -> list[Classifier]:
    return [Classifier(name, pool, briefing.listings.values(), terms.settings.classifier) for name in pool.classifiers]


def _sit(pool: ModelPool, tools: Mapping[str, Opinion], change: Change, briefing: Briefing, terms: Terms) -> Hearing:
    began = time.monotonic()
    pool.tell(f"Asking {', '.join([*pool.askers, *pool.classifiers])} about {count(len(briefing.listings), 'file')}")
    reviewers = [ModelReviewer(asker, pool, briefing) for asker in pool.askers.values()]
    readings = dict(zip(pool.askers, pool.run([each.read for each in reviewers]), strict=True))
    labellings = {each.name: each.read() for each in classifiers_of(pool, briefing, terms)}
    with span("ground"):
        grounds = Grounds(briefing.listings) if pool.options.grounding else None
        is_alone = len(tools) + len(readings) + len(labellings) == 1
        models = {name: _opinion(name, x, grounds, is_alone=is_alone) for name, x in readings.items()}
    for name, (labelled, failed) in labellings.items():
        models[name] = Opinion(labelled, failed={path: str(failure) for path, failure in failed.items()})
    unseen = {file.path: UNSEEN for file in change.files if file.hunks and file.path not in briefing.listings}
    opinions = {**tools, **{name: _short_of(unseen, x, has_tools=bool(tools)) for name, x in models.items()}}
    findings = [finding for each in opinions.values() for finding in each.findings]
    with span("merge"):
        merged = merge((each for each in findings if each.path in change.by_path), change, models)
    outcomes, debate_faults = debate(merged, [name for name, x in readings.items() if not x.failed], pool, briefing)
    withheld = [held for opinion in opinions.values() for held in opinion.withheld]
    failures: list[Mapping[str, ModelError]] = [x.failed for x in readings.values()]
    failures += (failed for _, failed in labellings.values())
    faults = dict.fromkeys(str(failure) for failed in failures for failure in failed.values())
    return Hearing(
        opinions,
        [each for each in outcomes if isinstance(each, Finding)],
        [*(each for each in outcomes if isinstance(each, Withheld)), *withheld],
        [*faults, *debate_faults],
        time.monotonic() - began,
        [each for each in findings if each.path not in change.by_path],
    )


def _short_of(unseen: Mapping[str, str], opinion: Opinion, *, has_tools: bool) -> Opinion:
    """A file that no tool read either has not been reviewed at all."""
    return replace(opinion, limits=unseen) if has_tools else replace(opinion, failed={**opinion.failed, **unseen})


def _opinion(name: str, reading: Reading, grounds: Grounds | None, *, is_alone: bool) -> Opinion:
    checked = [(grounds or Grounds({})).check(claim, batch, name) for claim, batch in reading.claims]
    if not grounds:
        # Checked against no file, each claim comes back withheld, just as it was stated.
        checked = [each.finding for each in checked if isinstance(each, Withheld)]
    # Beside other reviewers, the account of a file already names whose failure it is.
    prefix = "" if is_alone else f"{name} "
    return Opinion(
        [each for each in checked if isinstance(each, Finding)],
        [each for each in checked if isinstance(each, Withheld)],
        failed={path: str(failure).removeprefix(prefix) for path, failure in reading.failed.items()},
    )
