"""How a report's reader can dismiss each finding, given where the review ran."""

from typing import Literal

from reviewlab.core.file_change import FileChange
from reviewlab.core.finding import Finding
from reviewlab.core.paths import suffix
from reviewlab.core.records import frozen
from reviewlab.core.review import Review

# Only the forms that `engine/dismissals/comments.py` reads.
_COMMENTS = {
    "# {}": "py pyi pyw pyx rb rake sh bash zsh ps1 pl pm r jl ex exs yml yaml toml tf cfg conf properties",
    "// {}": "js jsx mjs cjs ts tsx mts cts java kt kts scala groovy gradle go rs c h cc cpp cxx hh hpp cs swift dart "
    "php sol zig jsonc",
    "-- {}": "sql lua hs",
    "/* {} */": "css scss less",
    "<!-- {} -->": "html htm xml md vue svelte jinja jinja2 j2 njk hbs ejs erb jsp cshtml",
    "; {}": "ini clj lisp el",
}
_FORMS = {ending: form for form, endings in _COMMENTS.items() for ending in endings.split()}


@frozen
class DismissalHint:
    """A command to run in the repository, or a comment to put above `line` of the new file."""

    kind: Literal["command", "comment"]
    text: str
    line: int | None = None


def format_dismiss_command(finding: Finding) -> str:
    return f'reviewlab dismiss {finding.fingerprint} --reason "..."'


def list_dismissal_hints(review: Review) -> dict[str, DismissalHint]:
    """The hints by fingerprint. A finding that cannot be dismissed from where the review ran has none."""
    files = {outcome.file.path: outcome.file for outcome in review.files}
    hints = {}
    for finding in (finding for finding in review.findings if finding.path in files):
        if review.has_repository:
            hints[finding.fingerprint] = DismissalHint("command", format_dismiss_command(finding))
        # With no repository, nothing that `dismiss` stores is read. A comment travels with the code.
        elif hint := _suggest_comment(finding, files[finding.path]):
            hints[finding.fingerprint] = hint
    return hints


def _suggest_comment(finding: Finding, file: FileChange) -> DismissalHint | None:
    stem = file.path.rpartition("/")[2].lstrip(".").partition(".")[0].lower()
    form = _FORMS.get(suffix(file.path)) or (stem in ("dockerfile", "containerfile", "makefile", "env") and "# {}")
    if not form or file.status == "deleted":
        return None
    line = finding.start_line if finding.side == "new" else file.new_line_at(finding.start_line)
    return DismissalHint("comment", form.format(f"reviewlab: ignore[{finding.rule}] your reason"), line)
