"""The whole review as JSON."""

import json

from reviewlab.core.review import Review
from reviewlab.reports.registry import Screen


def render(review: Review, screen: Screen) -> str:
    return json.dumps(review.to_dict(), indent=2) + "\n"
