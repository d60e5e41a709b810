"""Review a code change: `review(Change.from_texts({"app.py": (before, after)}))`."""

from typing import TYPE_CHECKING

from reviewlab.core.lazy import export_lazily

if TYPE_CHECKING:
    from reviewlab import grading
    from reviewlab.core.change import Change
    from reviewlab.core.errors import ReviewlabError
    from reviewlab.core.finding import Finding
    from reviewlab.core.review import Review
    from reviewlab.engine.api import review

__version__ = "0.1.0"
__all__ = ["Change", "Finding", "Review", "ReviewlabError", "grading", "review"]

_MODULES = {
    "Change": "core.change",
    "Finding": "core.finding",
    "Review": "core.review",
    "ReviewlabError": "core.errors",
    "grading": "grading",
    "review": "engine.api",
}
__getattr__ = export_lazily(__name__, _MODULES)
