"""The check run on the head commit. GitHub appends annotations and never replaces them, so none is sent twice."""

import re
from collections.abc import Sequence
from typing import Any

from reviewlab.core.finding import Finding
from reviewlab.core.text import printable
from reviewlab.forges.errors import Forbidden, NotFound, Rejected
from reviewlab.forges.github.client import GitHub
from reviewlab.integrations.bot.forge import Verdict
from reviewlab.integrations.bot.job import describe_error
from reviewlab.integrations.bot.markdown import describe_kind, escape_html_comments
from reviewlab.reports.annotations import format_message, list_annotations
from reviewlab.runtime.loose_json import at, count_at, text_at

MAX_ANNOTATIONS = 1000
_PER_REQUEST = 50
_MAX_TITLE = 200
_MAX_MESSAGE = 4000
_EXTERNAL_ID = "reviewlab"  # as the external id; the workflow's job is a check run too, and may have the same name
_Record = dict[str, Any]


class CheckRun:
    """The bot's check run on one commit."""

    def __init__(self, github: GitHub, repository: str, commit: str, name: str) -> None:
        self._github, self._head, self._name = github, commit, name
        self._repository = f"/repos/{repository}"
        self.is_unlisted = False  # the server answered 404 for the commit's runs
        self._foreign: list[object] = []  # the ids of runs that this token may not edit

    def read_record(self) -> str | None:
        run = self._find()
        return text_at(run, "output", "text") if run or self.is_unlisted else None

    def write(self, verdict: Verdict) -> list[str]:
        """Creates or updates the run, and returns the problems that kept annotations off it."""
        findings = list_annotations(verdict.review) if verdict.review.files else []
        blocking = {fingerprint for reason in verdict.review.rationale for fingerprint in reason.fingerprints}
        built = (
            _build_annotation(each, verdict.is_gate and (each.fingerprint in blocking or each.rule == "not-reviewed"))
            for each in findings
            if each.rule != "needs-a-person"
        )
        notes = list({_identify_annotation(note): note for note in built}.values())
        problems = [f"only the first {MAX_ANNOTATIONS:,} findings are annotated"] * (len(notes) > MAX_ANNOTATIONS)
        state = {"name": self._name, "external_id": _EXTERNAL_ID, "status": "completed"}
        state["conclusion"] = verdict.conclusion
        run, notes = self._find(), notes[:MAX_ANNOTATIONS]
        unsent = self._filter_unsent(run, notes) if run else notes
        # There is always one request, since it carries the conclusion.
        for start in range(0, len(unsent) or 1, _PER_REQUEST):
            batch = unsent[start : start + _PER_REQUEST]
            output: _Record = {"title": verdict.title, "summary": verdict.summary, "text": verdict.record}
            try:
                run = self._send(run, state | {"output": output | {"annotations": batch}}, notes)
            except Rejected as error:
                problems.append(f"some annotations were refused: {describe_error(error)}")
                run = self._send(run, state | {"output": output}, notes)
            except Forbidden:
                if not run or self._foreign:
                    raise
                # Only the App that made a run may edit it.
                self._foreign = [found.get("id") for found in (run, *self._list())]
                return self.write(verdict)
        return list(dict.fromkeys(problems))

    def _send(self, run: _Record | None, body: _Record, notes: Sequence[_Record]) -> _Record:
        if run is None:
            path, body = f"{self._repository}/check-runs", body | {"head_sha": self._head}
            return dict(self._github.write("POST", path, body, find_result=self._find) or {})

        def find_result() -> _Record | None:
            batch = body["output"].get("annotations")
            return run if batch and batch[0] not in self._filter_unsent(self._find() or run, notes) else None

        path = f"{self._repository}/check-runs/{run.get('id', 'ID')}"
        self._github.write("PATCH", path, body, find_result=find_result)
        return run

    def _find(self) -> _Record | None:
        """The newest run that reviewlab made."""
        runs = (run for run in self._list() if run.get("id") not in self._foreign)
        return max(runs, key=lambda run: count_at(run, "id") or 0, default=None)

    def _list(self) -> list[_Record]:
        path = f"{self._repository}/commits/{self._head}/check-runs"
        try:
            runs = self._github.paginate(path, under="check_runs", check_name=self._name)
            return [
                run
                for run in runs
                if text_at(run, "name") == self._name and run.get("external_id", _EXTERNAL_ID) == _EXTERNAL_ID
            ]
        except (Forbidden, NotFound, Rejected) as error:  # 422 is for a commit that GitHub does not have
            self.is_unlisted = isinstance(error, NotFound)
            return []

    def _filter_unsent(self, run: _Record, notes: Sequence[_Record]) -> list[_Record]:
        if (sent := count_at(run, "output", "annotations_count")) == 0:
            return list(notes)
        path = f"{self._repository}/check-runs/{run.get('id')}/annotations"
        try:
            there = set(map(_identify_annotation, self._github.paginate(path)))
        except NotFound:
            return [] if sent is None else list(notes[sent:])
        return [note for note in notes if _identify_annotation(note) not in there]


def _build_annotation(finding: Finding, blocks: bool) -> _Record:
    is_red = blocks and (finding.rule, finding.severity) != ("not-reviewed", "minor")
    title = finding.title if finding.rule == "not-reviewed" else f"{describe_kind(finding)}: {finding.title}"
    return {
        "path": printable(finding.path),
        "start_line": finding.start_line,
        "end_line": finding.end_line,
        "annotation_level": "failure" if is_red else "notice" if finding.severity == "minor" else "warning",
        "title": _neutralize(title)[:_MAX_TITLE],
        "message": _neutralize(format_message(finding))[:_MAX_MESSAGE],
    }


def _neutralize(text: str) -> str:
    """Breaks up mentions, images and tags, since annotations get copied into places that render them."""
    return re.sub(r"(@(?=\w)|!(?=\[)|<(?=\w))", "\\1\u200b", escape_html_comments(printable(text)))


def _identify_annotation(note: object) -> tuple[object, ...]:
    return tuple(at(note, name) for name in ("path", "start_line", "end_line", "title"))
