"""What a tuned model is asked. The chats that `cases export` writes to tune one are in these same words."""

from collections.abc import Iterable

CLEAN = "clean"
LABELS = ("bug", "vulnerability", "code_smell", CLEAN)

SUGGEST = (
    "Review this hunk of a code change. Reply with the one change that you would ask its author to make, "
    "in one to three sentences and with no patch."
)


def classify(labels: Iterable[str] = LABELS) -> str:
    return (
        f"Classify this hunk of a code change. Begin your reply with one of these words: {', '.join(labels)}. "
        f"Unless it is {CLEAN}, you may add one to three sentences on what to change and why."
    )


def about_hunk(path: str, hunk: str) -> str:
    return f"File: {path}\n{hunk}"
