"""The HTML report: the web UI's review page as one file, which needs no server and loads nothing."""

import json
from base64 import b64encode
from dataclasses import asdict, dataclass
from hashlib import sha256
from html import escape
from pathlib import Path
from typing import Any

from reviewlab.core.change import Status
from reviewlab.core.hunks import Hunk
from reviewlab.core.review import FileOutcome, Review
from reviewlab.core.secrets.files import scrub
from reviewlab.core.text import one_line
from reviewlab.reports.dismissing import list_dismissal_hints
from reviewlab.reports.registry import Screen


@dataclass(frozen=True)
class FileDiff:
    """One changed file. `before` and `after` are whole texts: null for a missing side, or if only hunks are known."""

    path: str
    old_path: str | None
    new_path: str | None
    status: Status
    binary: bool
    hunks: tuple[Hunk, ...]
    before: str | None
    after: str | None


def build_diff(outcome: FileOutcome) -> FileDiff:
    file = outcome.file
    hunks = file.hunks if outcome.coverage != "skipped" or outcome.is_unread else ()
    return FileDiff(file.path, file.old_path, file.new_path, file.status, file.binary, hunks, file.before, file.after)


BUNDLE = Path(__file__).with_name("page")

_DOCUMENT = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src '{hash}'; style-src 'unsafe-inline'">
<title>reviewlab: {title}</title>
<style>{style}</style>
<div id="root"></div>
<noscript>This report needs JavaScript. For one that does not, use --format markdown.</noscript>
<script type="application/json" id="review">{review}</script>
<script type="module">{script}</script>
</html>
"""


def build_page_data(review: Review) -> dict[str, Any]:
    """The data that the web UI shows: the review and its change."""
    # A commit's message may quote a secret that only its file shows to be one.
    secrets = frozenset().union(*(outcome.file.masked.values for outcome in review.files))
    return review.to_dict() | {
        "line_coverage": review.line_coverage and review.line_coverage.to_dict(),
        "title": scrub(review.title, secrets),
        "description": scrub(review.description, secrets),
        "diffs": [asdict(build_diff(outcome)) for outcome in review.files],
        "dismissals": {fingerprint: asdict(hint) for fingerprint, hint in list_dismissal_hints(review).items()},
    }


def render(review: Review, screen: Screen) -> str:
    script, style = ((BUNDLE / "assets" / name).read_text(encoding="utf-8") for name in ("index.js", "style.css"))
    # Either of these would change where the browser takes the script to end.
    script = script.replace("</script", r"\x3C/script").replace("<!--", r"\x3C!--")
    data = build_page_data(review)
    return _DOCUMENT.format(
        hash="sha256-" + b64encode(sha256(script.encode()).digest()).decode(),
        title=escape(" · ".join(filter(None, [review.decision or "no decision", one_line(data["title"])]))),
        style=style,
        review=json.dumps(data).replace("<", r"\u003c"),
        script=script,
    )
