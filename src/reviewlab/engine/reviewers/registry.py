"""The registry of reviewers: from the names given to `--with` to a panel."""

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.core.prompt_files import CALLER, REPLIES
from reviewlab.core.records import frozen
from reviewlab.core.usage import ReviewerUsage
from reviewlab.engine.policy import EffectiveConfig
from reviewlab.engine.reviewers.model.options import PanelOptions
from reviewlab.engine.reviewers.reviewer import Reviewer
from reviewlab.llm.registry import CLASSIFIER, PROVIDERS

if TYPE_CHECKING:
    from reviewlab.engine.reviewers.model.pool import ModelPool


@frozen
class Panel:
    """The reviewers of one review. `models` is None if it has no model."""

    names: tuple[str, ...]
    tools: Sequence[Reviewer]
    models: "ModelPool | None"

    @property
    def interrupted(self) -> bool:
        return self.models is not None and self.models.interrupted

    def spending(self) -> tuple[ReviewerUsage, ...]:
        return self.models.spending() if self.models else ()


def _make_builtin(name: str, config: EffectiveConfig) -> Reviewer:
    from reviewlab.engine.reviewers.builtin import BuiltinReviewer

    if name != BuiltinReviewer.name:
        raise ReviewlabError(f"'{name}' is not a reviewer", "Write 'builtin' alone.")
    return BuiltinReviewer(config.policies, config.custom_rules)


def _make_sarif(name: str, _: EffectiveConfig) -> Reviewer:
    from reviewlab.engine.reviewers.sarif import SarifReviewer

    return SarifReviewer(name)


_TOOLS: dict[str, Callable[[str, EffectiveConfig], Reviewer]] = {"builtin": _make_builtin, "sarif": _make_sarif}
_MODELS = (*PROVIDERS, CLASSIFIER)


def is_model(name: str) -> bool:
    return name == CALLER or _get_kind(name) in _MODELS


def is_analyser(name: str) -> bool:
    return _get_kind(name) == "sarif"


def make_panel(names: Sequence[str], config: EffectiveConfig, options: PanelOptions) -> Panel:
    chosen = tuple(dict.fromkeys(filter(None, map(str.strip, names))))
    if not chosen:
        raise ReviewlabError("the panel is empty", "Name at least one reviewer, such as 'builtin'.")
    _check_saved(chosen, options)
    for kind in (_get_kind(name) for name in chosen if name != CALLER):
        if kind not in (known := (*_TOOLS, *_MODELS)):
            remedy = f"{suggest(kind, known)} A model on an endpoint is written openai:MODEL."
            raise ReviewlabError(f"there is no reviewer named '{kind}'", remedy)
    readers = sum(name == CALLER or _get_kind(name) in PROVIDERS for name in chosen)
    if not readers and (options.focus or options.effort != PanelOptions.effort):
        options.progress("--focus and --effort only guide a model that reviews, and --with names none.")
    if readers < 2 and (options.debate or options.rounds):
        options.progress("There will be no debate, since it takes two models.")
    tools = [_TOOLS[_get_kind(name)](name, config) for name in chosen if not is_model(name)]
    if not (models := list(filter(is_model, chosen))):
        return Panel(chosen, tools, None)
    from reviewlab.engine.reviewers.model.pool import ModelPool

    return Panel(chosen, tools, ModelPool(models, config.settings, options))


def locate_folder(name: str) -> str:
    """The real path of the folder in `replies:DIR`."""
    return os.path.realpath(os.path.expanduser(name.partition(":")[2]))  # noqa: PTH111


def _check_saved(names: Sequence[str], options: PanelOptions) -> None:
    if CALLER in names and not options.caller_folder:
        remedy = "It reviews through the MCP tool `review_prompts`. Elsewhere, use --write-prompts."
        raise ReviewlabError(f"'{CALLER}' cannot be named, since it is the assistant that calls the tools", remedy)
    saved = [name for name in names if _get_kind(name) == REPLIES]
    if empty := [name for name in saved if not name.partition(":")[2]]:
        raise ReviewlabError(f"'{empty[0]}' names no folder", f"Write it as {REPLIES}:DIR.")
    if len(set(map(locate_folder, saved))) < len(saved):
        raise ReviewlabError(f"{' and '.join(saved)} name one folder twice", "Give each model a folder of its own.")


def _get_kind(name: str) -> str:
    return name.strip().partition(":")[0]
