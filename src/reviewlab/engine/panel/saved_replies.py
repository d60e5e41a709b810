"""`--write-prompts`: what a review would ask, written to a folder for any model to answer."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.prompt_files import PROMPT_SUFFIX, REPLY_SUFFIX
from reviewlab.core.review import SCHEMA
from reviewlab.core.text import count, one_line
from reviewlab.engine.pipeline import ReviewOptions, draft_review
from reviewlab.engine.reviewers.model.options import PanelOptions
from reviewlab.engine.reviewers.registry import is_model
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.llm.saved import SavedReplies


@dataclass(frozen=True)
class WrittenPrompts:
    """The prompts that await an answer, how many have one, and what is wrong with any of those."""

    awaiting: list[Path]
    answered: int
    problems: list[str]
    folder: Path

    def to_dict(self) -> dict[str, Any]:
        pairs = [{"prompt": str(path), "reply": str(path.with_suffix(REPLY_SUFFIX))} for path in self.awaiting]
        return {"schema": SCHEMA, "awaiting": pairs, "answered": self.answered, "problems": self.problems}

    def render(self, form: str) -> str:
        if form == "json":
            return json.dumps(self.to_dict(), indent=2) + "\n"
        return "".join(f"{one_line(str(path))}\n" for path in self.awaiting)

    def summarize(self) -> Iterator[str]:
        yield from self.problems
        reading = f"run this with --with replies:{self.folder} in place of --write-prompts"
        if self.awaiting:
            saving = f"Save each answer beside its prompt, with {REPLY_SUFFIX} in place of {PROMPT_SUFFIX}"
            yield f"{count(len(self.awaiting), 'prompt')} to answer. {saving}, then {reading}."
        else:
            yield f"Every prompt has a reply: {reading}." if self.answered else "There is nothing to ask a model."
        yield "Nothing was sent, and nothing was decided."


def plan_writing(options: ReviewOptions, folder: Path) -> ReviewOptions:
    """The options under which a review only reads and writes folders of prompts."""
    if "," in str(folder):
        raise ReviewlabError(f"--with could not name {folder}, which has a comma", "Choose another folder.")
    saved = [name for name in options.panel if name.startswith("replies:")]
    if not any(Path(name.partition(":")[2]).expanduser().resolve() == folder.resolve() for name in saved):
        saved.append(f"replies:{folder}")
    # What a tool finds decides which findings two models debate.
    tools = [name for name in options.panel if not is_model(name)] if len(saved) > 1 else []
    models = replace(options.models, max_cost=None, progress=PanelOptions().progress)
    return replace(options, panel=[*tools, *saved], prove=None, models=models)


def write_prompts(target: ReviewTarget, options: ReviewOptions, folder: Path) -> WrittenPrompts:
    draft = draft_review(target, plan_writing(options, folder))
    if draft.panel.interrupted:
        raise KeyboardInterrupt
    clients = draft.panel.models.clients.values() if draft.panel.models else ()
    awaiting, answered = [], 0
    for model in (client.model for client in clients if isinstance(client.model, SavedReplies)):
        missing = model.asked - model.folder.list_answered()
        awaiting += map(model.folder.prompt_path, sorted(missing))
        answered += len(model.asked - missing)
    problems = [failure.text for failure in draft.failures if "awaits an answer" not in failure.text]
    return WrittenPrompts(awaiting, answered, problems, folder)
