"""The registry of reviewers: from the names given to `--with` to a panel."""

from collections.abc import Callable, Sequence

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.reviewers.reviewer import Reviewer
from reviewlab.settings.schema import Settings


def _builtin(name: str, settings: Settings) -> Reviewer:
    from reviewlab.reviewers.builtin.reviewer import BuiltinReviewer

    if name != BuiltinReviewer.name:
        raise ReviewlabError(f"'{name}' is not a reviewer", "Write 'builtin' alone.")
    return BuiltinReviewer(settings)


def _sarif(name: str, _: Settings) -> Reviewer:
    from reviewlab.reviewers.sarif import SarifReviewer

    return SarifReviewer(name)


_KINDS: dict[str, Callable[[str, Settings], Reviewer]] = {"builtin": _builtin, "sarif": _sarif}


def make_panel(names: Sequence[str], settings: Settings) -> list[Reviewer]:
    panel = []
    for name in dict.fromkeys(filter(None, map(str.strip, names))):
        if (kind := name.partition(":")[0]) not in _KINDS:
            raise ReviewlabError(f"there is no reviewer named '{kind}'", suggest(kind, _KINDS))
        panel.append(_KINDS[kind](name, settings))
    if not panel:
        raise ReviewlabError("the panel is empty", "Name at least one reviewer, such as 'builtin'.")
    return panel
