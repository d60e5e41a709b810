"""The HTML report: the web UI's review page as one file, which needs no server and loads nothing."""

import json
from base64 import b64encode
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import Any

from reviewlab.core.review import Review
from reviewlab.reports.diffs import build_diff
from reviewlab.reports.registry import Screen

BUNDLE = Path(__file__).with_name("page")

_DOCUMENT = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src '{hash}'; style-src 'unsafe-inline'">
<title>reviewlab: {decision}</title>
<style>{style}</style>
<div id="root"></div>
<noscript>This report needs JavaScript. For one that does not, use --format markdown.</noscript>
<script type="application/json" id="review">{review}</script>
<script type="module">{script}</script>
</html>
"""


def page_data(review: Review, title: str = "", description: str = "") -> dict[str, Any]:
    """The data that the web UI shows: the review and its change."""
    diffs = [asdict(build_diff(outcome)) for outcome in review.files]
    return review.to_dict() | {"title": title, "description": description, "diffs": diffs}


def render(review: Review, screen: Screen) -> str:
    # Either of these would change where the browser takes the script to end.
    script = _read_asset("index.js").replace("</script", r"\x3C/script").replace("<!--", r"\x3C!--")
    return _DOCUMENT.format(
        hash="sha256-" + b64encode(sha256(script.encode()).digest()).decode(),
        decision=review.decision or "no decision",
        style=_read_asset("style.css"),
        review=json.dumps(page_data(review)).replace("<", r"\u003c"),
        script=script,
    )


def _read_asset(name: str) -> str:
    return (BUNDLE / "assets" / name).read_text(encoding="utf-8")
