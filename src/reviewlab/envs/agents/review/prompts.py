"""The review environment as text: prompts for a model, and summaries for the terminal."""

import re
from collections.abc import Iterator

from reviewlab.core.secrets.files import mask_file
from reviewlab.core.text import count, printable, split_lines
from reviewlab.engine.reviewers.model.prompts import quote_name, quote_text
from reviewlab.envs.agents.agent import AgentPrompts
from reviewlab.envs.review.models import ReviewAction, ReviewEvent, ReviewObservation

_RULES = """You review one pull request, an action at a time. About half of them have a defect.

- inspect_diff (path) shows a changed file's diff, and inspect_file (path) any available file. Open every diff, the
  changed files and any policy document. An unrelated file, or the same one twice, costs a little.
- search (text, and optionally path) lists the lines that hold the text.
- comment (text, path, line, category) reports one defect: say in your own words what goes wrong, and name the code.
  Set side to "old" for a removed line. A comment that names no real defect costs a little.
  If you are sure of the smallest fix, give it as replacement: the whole of the lines from line to end_line, as they
  should be. The right code earns the diagnosis, and any other forfeits it, so give null if in doubt. "" deletes them.
- approve, reject and escalate end the review. Approve a sound change. Before you reject or escalate, comment on the
  defect. Escalate only where the project's policy says that such a change must be."""
_HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)")


def describe(observation: ReviewObservation) -> str:
    event = observation.latest_event
    if event.kind == "start":
        return observation.title or observation.summary or f"A change to {', '.join(observation.changed_files)}"
    if event.kind in ("diff", "file"):
        return f"{event.title} ({count(len(split_lines(event.content)), 'line')})"
    return f"{event.title}: {event.content}" if event.kind in ("comment", "error") else event.title


def _format_task(start: ReviewObservation) -> str:
    others = [path for path in start.available_files if path not in start.changed_files]
    request = quote_text("\n".join(dict.fromkeys([start.title, start.summary])))
    issue = quote_text(f"{start.issue_title}\n{start.issue_body}")
    return (
        f"# Pull request\n{request}\n# Issue\n{issue}\n"
        f"Changed files: {', '.join(map(quote_name, start.changed_files))}\n"
        f"Other files: {', '.join(map(quote_name, others)) or 'none'}" + f"\n{start.latest_event.content}".rstrip()
    )


def _format_result(observation: ReviewObservation) -> str:
    event = observation.latest_event
    if event.kind == "diff":
        return "\n".join(["Result:", *_number_diff(event)])
    if event.kind == "file":
        lines = split_lines(printable(mask_file(event.path or "", event.content).replace("\r\n", "\n")))
        return "\n".join(["Result:", *(f"{number}|{line}" for number, line in enumerate(lines, 1))])
    if event.kind == "search":
        hits = (re.split(r"(:\d+: )", hit, maxsplit=1) for hit in split_lines(event.content))
        shown = ("".join([*parts[:-1], mask_file(parts[0], parts[-1])]) for parts in hits)
        return "Result:\n" + quote_text("\n".join([event.title, *shown]))
    return "Result:\n" + quote_text(f"{event.title}: {event.content}" if observation.error else event.title)


def _number_diff(event: ReviewEvent) -> Iterator[str]:
    """Yields the diff's lines, a removed one with its old number and any other with its new one."""
    lines = split_lines(event.content)[2:]
    # Masked without their marks and all together, since one line of a private key gives no sign of what it is.
    texts = mask_file(event.path or "", "\n".join(line[1:] for line in lines)).split("\n")
    old = new = 0
    for line, text in zip(lines, texts, strict=False):
        if header := _HUNK.match(line):
            old, new = int(header[1]), int(header[2])
            yield "@@"
        else:
            yield f"{line[0]}{old if line[0] == '-' else new}|{printable(text)}"
            old, new = old + (line[0] != "+"), new + (line[0] != "-")


def choose_prompts(start: ReviewObservation) -> AgentPrompts:
    return AgentPrompts(_RULES, ReviewAction, _format_task, _format_result)
