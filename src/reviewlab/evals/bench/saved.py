"""Another tool's saved results: for each case a SARIF log, or findings as JSON."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from reviewlab.core.change import Change
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Severity, reaches
from reviewlab.core.project import Project
from reviewlab.core.review import Decision
from reviewlab.core.text import decode
from reviewlab.engine.reviewers.model.claims import CATEGORY_WORDS, SEVERITY_WORDS
from reviewlab.engine.reviewers.sarif import SarifReviewer, changed_file_at
from reviewlab.evals.bench.runfile import CaseAnswer
from reviewlab.grading.comment import Comment, claim_of

# A key that went unread would score the tool at nothing, without a word.
_KEYS = {
    "path": ("path", "file", "filename", "file_path"),
    "start_line": ("start_line", "line", "line_number"),
    "title": ("title", "summary"),
    "body": ("text", "body", "message", "description", "comment"),
}
_WORDS: dict[str, Mapping[str, str]] = {"category": CATEGORY_WORDS, "severity": SEVERITY_WORDS}

_Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


@dataclass(frozen=True)
class _Usage:
    cost_usd: _Amount | None = None
    seconds: _Amount | None = None


@dataclass(frozen=True)
class _Result:
    findings: tuple[Comment, ...]
    decision: Decision | None = None
    usage: _Usage = _Usage()
    files: tuple[dict[str, Any], ...] = ()


def read_saved(data: bytes, change: Change, project: Project, fail_on: Severity) -> CaseAnswer:
    if not data:
        return CaseAnswer(failure="there is no saved result for this case")
    try:
        saved = json.loads(decode(data))
    except (ValueError, RecursionError) as error:
        return CaseAnswer(failure=f"the saved result is not JSON: {error}")
    if isinstance(saved, dict) and "runs" in saved:
        opinion = SarifReviewer("sarif:the saved result", saved).review(change, project)
        comments = tuple(map(Comment.of, opinion.findings))
        return CaseAnswer(comments, _decision(comments, fail_on), failure=next(iter(opinion.failed.values()), ""))
    result = _validated(saved if isinstance(saved, dict) else {"findings": saved})
    failure = "the tool failed to read a file" if any(x.get("coverage") == "failed" for x in result.files) else ""
    comments = tuple(_with_case_path(each, change, project) for each in result.findings)
    abstained = not result.decision and any(file.get("coverage") == "skipped" for file in result.files)
    decision = None if abstained else result.decision or _decision(comments, fail_on)
    # reviewlab's own JSON times only the models, so its 0 is no measurement.
    return CaseAnswer(comments, decision, result.usage.cost_usd, result.usage.seconds or None, failure, abstained)


def _validated(saved: dict[str, Any]) -> _Result:
    if isinstance(findings := saved.get("findings"), list):
        saved = saved | {"findings": [_as_comment(x) if isinstance(x, dict) else x for x in findings]}
    try:
        result = _adapter().validate_python(saved)
    except ValidationError as error:
        first = error.errors()[0]
        raise ReviewlabError(f"in the saved result, {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    if any(not 0 <= (each.confidence or 0) <= 1 for each in result.findings):
        raise ReviewlabError("in the saved result, a confidence is not between 0 and 1")
    if not all(each.text or each.path for each in result.findings):
        raise ReviewlabError("in the saved result, a finding has neither a 'text' nor a 'path'")
    return result


def _as_comment(finding: dict[str, Any]) -> dict[str, Any]:
    given = {key: value for key, value in finding.items() if value not in (None, "")}
    given |= {name: given[key] for name, keys in _KEYS.items() for key in reversed(keys) if key in given}
    given |= {name: words.get(str(given[name]).lower(), given[name]) for name, words in _WORDS.items() if name in given}
    cwe = given["cwe"] if isinstance(given.get("cwe"), int) else None
    return given | {"text": claim_of(str(given.get("title", "")), str(given.get("body", "")), cwe)}


def _with_case_path(comment: Comment, change: Change, project: Project) -> Comment:
    if comment.path is None or comment.path in change.by_path:
        return comment
    file = changed_file_at(comment.path.strip(), change, project)
    return replace(comment, path=file.path) if file else comment


@cache
def _adapter() -> TypeAdapter[_Result]:
    return TypeAdapter(_Result)


def _decision(comments: tuple[Comment, ...], fail_on: Severity) -> Decision | None:
    if any(each.severity and reaches(each.severity, fail_on) for each in comments):
        return "reject"
    return "approve" if all(each.severity for each in comments) else None
