"""Review a code change: `review(Change.from_texts({"app.py": (before, after)}))`."""

from importlib import import_module
from typing import TYPE_CHECKING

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
    "review": "engine.api",
}


def __getattr__(name: str) -> object:
    # Imported on first use, so that each command pays only for what it needs.
    if name in _MODULES:
        return getattr(import_module(f"reviewlab.{_MODULES[name]}"), name)
    if name == "grading":
        return import_module("reviewlab.grading")
    raise AttributeError(f"module 'reviewlab' has no attribute {name!r}")
