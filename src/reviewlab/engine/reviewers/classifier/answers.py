"""Reading a label or a suggestion from a reply, which may be a bare word, a few sentences or JSON."""

import re
from typing import NamedTuple

from reviewlab.core.finding import Category
from reviewlab.core.secrets import mask_secrets
from reviewlab.engine.reviewers.classifier.prompts import LABELS
from reviewlab.llm import loose_json
from reviewlab.llm.replies import FreeText, InvalidItem

MAX_SENTENCES = 3

_MAX_SUGGESTION = 700
_MAX_READ = 20_000
_LABEL_KEYS = ("label", "category", "class", "classification", "type")
_SUGGESTION_KEYS = ("suggestion", "refactor", "advice", "explanation", "reason")
_CATEGORIES: dict[str, Category] = {"bug": "bug", "vulnerability": "vulnerability", "code_smell": "code_smell"}
_LEAD_IN = r"(?:(?:label|category|class|classification|answer)\W{1,6}|this (?:hunk |change |code )?(?:is|has) (?:a )?)?"
_OPENING_LABEL = re.compile(
    rf"[\W_]*{_LEAD_IN}(?:(?P<bug>bug)|(?P<vulnerability>vulnerability)|(?P<code_smell>(?:code[ _-]?)?smell)"
    # These can approve a change, so each must stand alone: "Clean up the handler" is no verdict.
    r"|(?:clean|none|no[ _-]issues?(?: found)?)(?= *(?:$|[^\w ]|_)))(?![a-z\d]|[ -]free)",
    re.IGNORECASE,
)
_FENCE = re.compile(r"```.*?(```|\Z)", re.DOTALL)
_CODE_OR_STOP = re.compile(r"`[^`]*`|\b(?:e\.g|i\.e|vs)\.|(?P<stop>(?<! )[.!?][\"')]*)(?= |$)")
_LIST_MARK = re.compile(r"(?m)^\s*(?:[-*]|\d{1,2}[.)]) +")


class Classification(NamedTuple):
    """`category` is None for a clean hunk. `suggestion` may be empty."""

    category: Category | None
    suggestion: str = ""


def _read_verdict(reply: str) -> Classification:
    record = _as_record(reply)
    text = reply[:_MAX_READ] if record is None else _first_text(record, _LABEL_KEYS)
    if not (found := _OPENING_LABEL.match(text)):
        raise InvalidItem(f"it does not begin with one of {', '.join(LABELS)}")
    if not found.lastgroup:
        return Classification(None)
    rest = re.sub(r"^[^\w`]*(?i:suggestion\W+)?", "", text[found.end() :], count=1)
    return Classification(
        _CATEGORIES[found.lastgroup], _sentences(_first_text(record, _SUGGESTION_KEYS) if record else rest)
    )


def _read_suggestion(reply: str) -> str:
    record = _as_record(reply)
    if suggestion := _sentences(reply if record is None else _first_text(record, _SUGGESTION_KEYS)):
        return suggestion
    raise InvalidItem("it holds no sentence")


def _sentences(text: str) -> str:
    """The first few, on one line, and without any patch."""
    prose = " ".join(_LIST_MARK.sub("", _FENCE.sub(" ", mask_secrets(text[:_MAX_READ]))).split())
    stops = [found.end() for found in _CODE_OR_STOP.finditer(prose) if found["stop"]]
    kept = prose[: stops[MAX_SENTENCES - 1]] if len(stops) >= MAX_SENTENCES else prose
    return kept if len(kept) <= _MAX_SUGGESTION else kept[:_MAX_SUGGESTION].rsplit(" ", 1)[0] + "…"


def _as_record(reply: str) -> dict[str, object] | None:
    value = loose_json.parse(reply.strip().removeprefix("```json").strip("`"))
    return {key.lower(): each for key, each in value.items()} if isinstance(value, dict) else None


def _first_text(record: dict[str, object], keys: tuple[str, ...]) -> str:
    return next(filter(None, (loose_json.text_at(record, key) for key in keys)), "")


VERDICT = FreeText(_read_verdict)
SUGGESTION = FreeText(_read_suggestion)
