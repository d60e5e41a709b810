"""Parses claims: findings as a model states them, before they are checked against the change."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from reviewlab.core.change import Side
from reviewlab.core.finding import SEVERITIES, Category, Severity
from reviewlab.core.secrets import mask_secrets
from reviewlab.llm.replies import ReplySchema, choice_field, number_field, text_field

BLOCKING_CONFIDENCE = 0.75

_MAX_TITLE = 200
_MAX_BODY = 3000
CATEGORY_WORDS: dict[str, Category] = {
    "bug": "bug", "vulnerability": "vulnerability", "code_smell": "code_smell", "bugs": "bug", "correctness": "bug",
    "logic": "bug", "performance": "bug", "security": "vulnerability", "architecture": "code_smell",
    "testing": "code_smell", "maintainability": "code_smell", "style": "code_smell",
    "error": "bug", "defect": "bug", "regression": "bug", "crash": "bug", "reliability": "bug", "concurrency": "bug",
    "race": "bug", "injection": "vulnerability", "smell": "code_smell", "readability": "code_smell",
    "design": "code_smell", "quality": "code_smell", "documentation": "code_smell",
}  # fmt: skip
SEVERITY_WORDS: dict[str, Severity] = {
    "critical": "critical", "major": "major", "minor": "minor", "blocker": "critical", "high": "major",
    "error": "major", "medium": "minor", "warning": "minor", "low": "minor", "info": "minor", "nit": "minor",
    "fatal": "critical", "severe": "major", "serious": "major", "important": "major", "moderate": "minor",
    "trivial": "minor", "suggestion": "minor",
}  # fmt: skip
_CONFIDENCE_WORDS = {"low": 0.3, "medium": 0.6, "high": 0.8}
# Where a field is missing or blank, the first of these that is not is used.
_FIELD_ALIASES = {
    "path": ("file", "filename"),
    "start_line": ("line", "end_line"),
    "title": ("summary", "body", "message", "description"),
    "body": ("description", "message", "explanation", "title", "summary"),
}


@dataclass(frozen=True)
class ModelClaim:
    """A finding as a model stated it."""

    path: str
    side: Side
    start_line: int
    end_line: int
    quote: str
    category: Category
    severity: Severity
    title: str
    body: str
    confidence: float
    replacement: str | None

    def overlaps(self, other: "ModelClaim") -> bool:
        is_same_file = (self.path, self.side) == (other.path, other.side)
        return is_same_file and self.start_line <= other.end_line and other.start_line <= self.end_line


def _read_claim(item: Mapping[str, object]) -> ModelClaim:
    given = {name: value for name, value in item.items() if value is not None and str(value).strip()}
    aliased = {name: next((given[key] for key in keys if key in given), None) for name, keys in _FIELD_ALIASES.items()}
    item = aliased | given
    start = number_field(item, "start_line")
    end = start if item.get("end_line") is None else number_field(item, "end_line")
    replacement = item.get("replacement")
    return ModelClaim(
        path=text_field(item, "path"),
        side="old" if str(item.get("side")).lower() in ("old", "left") else "new",
        start_line=min(start, end),
        end_line=max(start, end),
        # A claim that quotes nothing is whole enough to show, and grounding withholds it.
        quote=quote if isinstance(quote := item.get("quote"), str) else "",
        category=choice_field(item, "category", CATEGORY_WORDS, by_parts=True),
        severity=choice_field(item, "severity", SEVERITY_WORDS, by_parts=True),
        title=" ".join(mask_secrets(text_field(item, "title")).split())[:_MAX_TITLE],
        body=mask_secrets(text_field(item, "body")).strip()[:_MAX_BODY],
        confidence=_parse_confidence(item.get("confidence")),
        replacement=replacement if isinstance(replacement, str) and replacement.strip() else None,
    )


def _parse_confidence(value: object) -> float:
    """Reads a confidence, also from text such as "0.3", "30%" or "low"."""
    if isinstance(value, str):
        if found := re.fullmatch(r"(\d*\.?\d+) ?(%?)", value.strip()[:20]):
            value = float(found[1]) / (100 if found[2] else 1)
        else:
            value = _CONFIDENCE_WORDS.get(value.strip().lower())
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 100:
        return BLOCKING_CONFIDENCE  # a model that gives none is taken at its word on the severity
    return float(value) if value <= 1 else value / 100


CLAIMS = ReplySchema(
    "findings",
    {
        "path": {"type": "string"},
        "side": {"type": "string", "enum": ["new", "old"]},
        "start_line": {"type": "integer"},
        "end_line": {"type": "integer"},
        "quote": {"type": "string"},
        "category": {"type": "string", "enum": ["bug", "vulnerability", "code_smell"]},
        "severity": {"type": "string", "enum": list(SEVERITIES)},
        "title": {"type": "string"},
        "body": {"type": "string"},
        "confidence": {"type": "number"},
        "replacement": {"type": ["string", "null"]},
    },
    _read_claim,
)
