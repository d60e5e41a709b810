"""Makes reviewers of the panel's models. They share one briefing, which is gathered before any of them is asked."""

from dataclasses import replace

from reviewlab.core.change import Change
from reviewlab.engine.policy import EffectiveConfig
from reviewlab.engine.reviewers.classifier.reviewer import Classifier
from reviewlab.engine.reviewers.model.briefing import PromptContext, brief
from reviewlab.engine.reviewers.model.listing import Listing
from reviewlab.engine.reviewers.model.pool import ModelPool
from reviewlab.engine.reviewers.model.reviewer import ModelReviewer
from reviewlab.engine.sources.target import ReviewTarget


def brief_models(pool: ModelPool, change: Change, subject: ReviewTarget, terms: EffectiveConfig) -> PromptContext:
    if (chosen := pool.options.files) is not None:
        change = replace(change, files=tuple(file for file in change.files if file.path in chosen))
    try:
        if pool.askers:
            return brief(change, subject.project, terms.settings, terms.instructed_by, pool.options)
    except KeyboardInterrupt:
        pool.interrupt()
    # Classifiers are shown hunks and nothing else.
    return PromptContext({file.path: Listing(file) for file in change.files})


def make_model_reviewers(
    pool: ModelPool, briefing: PromptContext, terms: EffectiveConfig
) -> list[ModelReviewer | Classifier]:
    return [
        *(ModelReviewer(asker, pool, briefing) for asker in pool.askers.values()),
        *(Classifier(name, pool, briefing, terms.settings.classifier) for name in pool.classifiers),
    ]
