"""`edit`: changing a workspace's files, and saying at once what came of it."""

import re
from contextlib import suppress
from difflib import get_close_matches
from itertools import islice

from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.syntax.data_files import find_data_error
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.lowering import Unparsable
from reviewlab.core.change import FileChange
from reviewlab.core.diff import parse_diff
from reviewlab.core.secrets import MASK
from reviewlab.core.secrets.files import mask_file
from reviewlab.core.text import count, one_line, split_lines
from reviewlab.envs.debug.models import DebugAction
from reviewlab.envs.debug.repository.browsing import ROOT, normalize_path, number_lines, read_file
from reviewlab.envs.debug.repository.feedback import Outcome
from reviewlab.envs.environment import BadActionError
from reviewlab.evals.tasks.workspace import Workspace
from reviewlab.rules.ruff import SYNTAX_ERROR, run_ruff

EDIT_FIELDS = ("path", "old_text", "new_text", "code", "delete", "patch")

_FORMS = "Give path with old_text and new_text, or with code, or with delete; or give a patch."
_CONTEXT_LINES = 3
_MAX_SNIPPET = 3000
_MAX_PLACES = 10
_MAX_CHECKED_FILES = 20


def has_edit(action: DebugAction) -> bool:
    return any(getattr(action, name) for name in EDIT_FIELDS)


class Editor:
    """Makes the edits that actions carry. One that is refused changes nothing."""

    def __init__(self) -> None:
        self._broken: set[str] = set()

    def edit(self, workspace: Workspace, action: DebugAction) -> Outcome:
        """Says what was done, and shows the lines around the change and the syntax errors that it leaves."""
        done, snippet, before = _change(workspace, action)
        errors = (self._check_syntax(path, text, workspace.read(path)) for path, text in before.items())
        return Outcome(done, snippet, list(filter(None, errors)))

    def _check_syntax(self, path: str, before: str | None, after: str | None) -> str | None:
        """Reports an error unless the file began with one, as a template or a test's input may."""
        error = _find_syntax_error(path, after)
        if not error or (path not in self._broken and _find_syntax_error(path, before)):
            return None
        self._broken.add(path)
        line = min(error[0], len(split_lines(after or "")))
        return one_line(f"{path} has a syntax error at line {line}: {error[1]:.200}")


def _change(workspace: Workspace, action: DebugAction) -> tuple[str, str, dict[str, str | None]]:
    """Returns what was done, the lines around it, and the earlier texts of the files to check."""
    if sum(map(bool, (action.old_text or action.new_text, action.code, action.delete, action.patch))) > 1:
        raise BadActionError("an action takes one edit", _FORMS)
    if action.patch:
        files = parse_diff(action.patch.encode())[:_MAX_CHECKED_FILES]
        texts = {file.path: workspace.read(normalize_path(file.path)) for file in files}
        workspace.apply(action.patch)
        return "Applied the patch.", "", texts
    if (path := normalize_path(action.path)) == ROOT:
        raise BadActionError("an edit needs the path of a file", _FORMS)
    if action.delete:
        if path not in workspace.files():
            read_file(workspace, path)
        workspace.write(path, None)
        return f"Deleted {path}.", "", {}
    if action.old_text and action.new_text is not None:
        after, first, last = _replace(path, before := read_file(workspace, path), action.old_text, action.new_text)
        workspace.write(path, after)
        return f"Edited {path}.", _show_lines(path, after, first, last), {path: before}
    if action.code is None or action.old_text or action.new_text:
        raise BadActionError("the edit is incomplete", _FORMS)
    old = workspace.read(path)
    workspace.write(path, action.code)
    size = count(len(split_lines(action.code)), "line")
    return f"{'Created' if old is None else 'Replaced'} {path}, with {size}.", "", {path: old}


def _replace(path: str, text: str, old: str, new: str) -> tuple[str, int, int]:
    """Returns the edited text, and the first and last lines of what is new. Line endings follow the file's."""
    old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
    if old == new:
        raise BadActionError("old_text and new_text are the same")
    pattern = re.compile(r"(?:\r\n|(?<!\r)\n)".join(map(re.escape, old.split("\n"))))
    if not (found := pattern.search(text)):
        raise BadActionError(f"old_text is not in {path}", _explain_no_match(path, text, old))
    if pattern.search(text, found.start() + 1):
        starts = islice(re.finditer(f"(?={pattern.pattern})", text), _MAX_PLACES + 1)
        lines = [str(_find_line(text, start.start())) for start in starts]
        places = ", ".join(lines[:_MAX_PLACES]) + " and more" * (len(lines) > _MAX_PLACES)
        raise BadActionError(f"old_text is in {path} more than once, at lines {places}", "Add the lines around it.")
    line_end = text.find("\n", found.start())
    is_crlf = text[: (line_end if line_end >= 0 else text.rfind("\n")) + 1].endswith("\r\n")
    edited = text[: found.start()] + new.replace("\n", "\r\n" if is_crlf else "\n") + text[found.end() :]
    first = _find_line(text, found.start())
    return edited, first, first + new.removesuffix("\n").count("\n")


def _explain_no_match(path: str, text: str, old: str) -> str:
    wanted = split_lines(old)
    if all(re.match(r"\|?\d+\|", line) for line in wanted):
        return "Leave out the line numbers that view adds."
    if MASK in old:
        return f"{MASK} stands for a secret, so choose text that has none."
    lines = [line.strip() for line in split_lines(mask_file(path, text))]
    wanted = [line.strip() for line in split_lines(old.strip())]
    for start in (index for index, line in enumerate(lines) if [line] == wanted[:1]):
        if lines[start : start + len(wanted)] == wanted:
            return f"These lines differ only in white space:\n{_show_lines(path, text, start + 1, start + len(wanted))}"
    known = set(lines)
    stray = next((line for line in wanted if line not in known), "".join(wanted[:1]))
    for near in get_close_matches(stray[:200], [line for line in known if 0 < len(line) < 400], 1):
        number = lines.index(near) + 1
        return f"It must match exactly. The nearest is line {number}:\n{_show_lines(path, text, number, number)}"
    return "It must match exactly, so view the file again."


def _find_line(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _show_lines(path: str, text: str, first: int, last: int) -> str:
    lines = split_lines(mask_file(path, text))
    return "\n".join(number_lines(lines, first - _CONTEXT_LINES, last + _CONTEXT_LINES, _MAX_SNIPPET))


def _find_syntax_error(path: str, text: str | None) -> tuple[int, str] | None:
    """Finds an error that is certain. Python's come from ruff, which reads the syntax of every version."""
    if not text:
        return None
    for lint in run_ruff([FileChange.from_texts(path, None, text)], ()):
        errors = (error for error in lint.after if error["code"] == SYNTAX_ERROR)
        return next(((error["location"]["row"], error["message"]) for error in errors), None)
    if language := language_of(path):
        with suppress(Unparsable, RecursionError):
            if fault := (document := Document(language, text)).fault:
                return document.find_line(fault.offset), fault.message
    elif (error := find_data_error(path, text)) and error.is_certain:
        return error.line, error.message
    return None
