"""`--write-prompts`: what a review would ask, written to a folder for any model to answer."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.prompt_files import PROMPT_SUFFIX, REPLIES, REPLY_SUFFIX, is_saved
from reviewlab.core.review import SCHEMA
from reviewlab.core.text import count, one_line
from reviewlab.engine.panel.saved_replies import find_committed, list_saved_models
from reviewlab.engine.panel.stages import ReviewDraft
from reviewlab.engine.pipeline import ReviewOptions, draft_review
from reviewlab.engine.reviewers.model.options import PanelOptions
from reviewlab.engine.reviewers.registry import is_model, locate_folder
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.llm.saved import PromptFolder


@dataclass(frozen=True)
class WrittenPrompts:
    """The prompts that await an answer, each with whether it is a follow-up, and how many have a usable reply."""

    folder: Path
    awaiting: dict[Path, bool]
    answered: int
    problems: list[str]

    def render(self, form: str) -> str:
        if form != "json":
            return "".join(f"{one_line(str(path))}\n" for path in sorted(self.awaiting))
        awaiting = [
            {"prompt": str(path), "reply": str(path.with_suffix(REPLY_SUFFIX)), "follow_up": is_follow_up}
            for path, is_follow_up in sorted(self.awaiting.items())
        ]
        record = {"schema": SCHEMA, "awaiting": awaiting, "answered": self.answered, "problems": self.problems}
        return json.dumps(record, indent=2) + "\n"

    def summarise(self, options: ReviewOptions) -> Iterator[str]:
        yield from self.problems
        if others := PromptFolder(self.folder).list_unanswered() - {path.stem for path in self.awaiting}:
            yield f"{self.folder} also holds {count(len(others), 'unanswered prompt')} that this run does not need."
        reading = f"run this with --with {','.join(_choose_panel(options, self.folder))} and no --write-prompts"
        if self.awaiting:
            follow_ups = sum(self.awaiting.values())
            among = f", including {count(follow_ups, 'follow-up')} to earlier replies" if follow_ups else ""
            yield f"Wrote {count(len(self.awaiting), 'prompt')}{among}."
            yield f"Save each answer beside its prompt, with {REPLY_SUFFIX} for {PROMPT_SUFFIX}. Then {reading}."
        elif not self.problems:
            yield f"Every prompt has a reply: {reading}." if self.answered else "There is nothing to ask a model."
        yield "Nothing was sent, and nothing was decided."


def write_prompts(target: ReviewTarget, options: ReviewOptions, folder: Path) -> WrittenPrompts:
    """Writes each question that has no reply in `folder`, or in another folder on the panel. It calls no model."""
    if "," in str(folder):
        raise ReviewlabError(f"--with could not name {folder}, which has a comma", "Choose another folder.")
    quiet = replace(options.models, progress=PanelOptions().progress)
    options = replace(options, panel=_choose_panel(options, folder), models=quiet)
    draft = read_batches(target, options)
    if not _is_waiting(draft) and (options.prove or len(list_saved_models(draft)) > 1):
        draft = draft_review(target, options)  # for the prompts of a debate, or of reproductions
    if draft.panel.interrupted:
        raise KeyboardInterrupt
    awaiting: dict[Path, bool] = {}
    answered, problems = 0, _list_obstacles(draft)
    for model in list_saved_models(draft):
        awaiting |= {model.folder.prompt_path(name): name in model.follow_ups for name in model.missing}
        answered += len(model.asked - model.missing - model.faulty.keys())
        problems += (f"{model.folder.reply_path(name)} is faulty: {why}" for name, why in sorted(model.faulty.items()))
    return WrittenPrompts(folder, awaiting, answered, problems)


def _choose_panel(options: ReviewOptions, folder: Path) -> list[str]:
    """The panel with the folder in place of every model that would be called."""
    panel, own = [name for name in options.panel if is_saved(name) or not is_model(name)], f"{REPLIES}:{folder}"
    return panel if locate_folder(own) in map(locate_folder, filter(is_saved, panel)) else [*panel, own]


def read_batches(target: ReviewTarget, options: ReviewOptions) -> ReviewDraft:
    """Runs only the reviewers whose replies are saved, so that nothing is spent while some are missing."""
    panel, models = list(filter(is_saved, options.panel)), replace(options.models, debate=False, rounds=None)
    return draft_review(target, replace(options, panel=panel, models=models, prove=None))


def _is_waiting(draft: ReviewDraft) -> bool:
    return any(model.missing or model.faulty for model in list_saved_models(draft))


def _list_obstacles(draft: ReviewDraft) -> list[str]:
    """What no reply can put right, such as a spent budget."""
    models = list_saved_models(draft)
    about_replies = tuple(f"{model.name} {what}" for model in models for what in ("is missing", "has a faulty"))
    errors = (error for model in models for error in draft.results[model.name].errors)
    committed = (problem for model in models for problem in find_committed(draft, model))
    return list(dict.fromkeys([*(error for error in errors if not error.startswith(about_replies)), *committed]))
