"""Which of the contexts that zizmor finds in scripts hold text that an outsider writes."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from reviewlab.analysis.workflows.workflow import Workflow
from reviewlab.analysis.workflows.zizmor import Expansion
from reviewlab.core.patterns import Pattern

_PULL_REQUEST = r"(\.(title|body)|\.head(\.(ref|label)|\.repo\.(description|homepage|default_branch))?)?"
_COMMIT = r"(\.message|\.(author|committer)(\.(name|email))?)?"
# Inputs, tags, labels and releases are left out: only people with write access set them. A whole object holds its text.
_UNTRUSTED = Pattern(
    rf"github(\.head_ref|\.event(\.pull_request{_PULL_REQUEST}"
    r"|\.(issue|discussion|comment|review|review_comment|answer|\*)(\.(title|body))?|\.comment\.(path|diff_hunk)"
    r"|\.changes\.(title|body)\.from|\.pages\.\*\.(page_name|title)"
    rf"|\.(commits(\.\*)?|(workflow_run\.|merge_group\.|check_suite\.)?head_commit){_COMMIT}"
    r"|\.(workflow_run|check_suite)(\.(head_branch|display_title|head_repository\.description"
    r"|pull_requests\.\*\.head\.ref))?)?)?"
)
_CONTEXT = Pattern(r"(?i)(?<![\w.'-])(github|env)(\s*\.\s*[\w*-]+|\s*\[[^\]\n]{1,60}\])*")
_EXPRESSION = Pattern(r"(?s)\$\{\{(.{0,1000}?)\}\}")
# What is only tested does not reach the result.
_TEST = Pattern(r"(?i)\b(contains|startsWith|endsWith)\([^()]*\)|[\w.*'\[\]-]+\s*([=!]=\s*[\w.*'\[\]-]*|&&)|![\w.]+")


class Injection(NamedTuple):
    """Untrusted text in a script. `variable` is the `env` entry that it passes through, if any."""

    context: str
    line: int
    job: str
    variable: str = ""


def may_inject(text: str) -> bool:
    """Whether a file names an untrusted context at all. One that does not needs no audit."""
    # An escape in a quoted string can spell a context in another way.
    is_spelt_oddly = re.search(r"\\(x[2-7]|u00[2-7]|U000000[2-7])|[\w.]\\\r?\n", text)
    bare = (_normalise(found[0]) for found in _CONTEXT.finditer(text))
    named = any(context != "github" and _UNTRUSTED.fullmatch(context) for context in bare)
    return bool(named or is_spelt_oddly or re.search(r"(?i)toJSON\(\s*github\s*\)", text))


def find_injections(workflow: Workflow, expansions: Iterable[Expansion]) -> Iterator[Injection]:
    for expansion in expansions:
        is_in_a_job = expansion.route[0] == "jobs"
        name, place = (str(expansion.route[1]), expansion.route[2:]) if is_in_a_job else ("", expansion.route[1:])
        job = workflow.jobs[name]
        step = job["steps"].items[int(place[1])] if place[0] == "steps" else job
        # Where zizmor cannot place a context, as in a folded string, it gives the whole script.
        is_placed = _CONTEXT.fullmatch(expansion.context) or "${{" not in expansion.context
        for context in [_normalise(expansion.context)] if is_placed else _list_results(expansion.context):
            if _UNTRUSTED.fullmatch(context):
                yield Injection(context, expansion.line, name)
            elif context.startswith("env."):
                sources = _list_results(workflow.list_variables(job, step).get(context[4:], ""))
                if source := next(filter(_UNTRUSTED.fullmatch, sources), None):
                    yield Injection(source, expansion.line, name, expansion.context if is_placed else context)


def _list_results(text: str) -> list[str]:
    """The contexts whose values the expressions in a text can give."""
    results = (_TEST.sub(lambda _: "", found[1]) for found in _EXPRESSION.finditer(text))
    return [_normalise(found[0]) for result in results for found in _CONTEXT.finditer(result)]


def _normalise(context: str) -> str:
    dotted = re.sub(r"\[\s*'+([^']*)'+\s*\]", r".\1", "".join(context.lower().split()))
    return re.sub(r"\[[^\]]*\]", ".*", dotted)
