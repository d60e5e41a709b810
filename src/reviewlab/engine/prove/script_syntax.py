"""Finds JavaScript and TypeScript modules that do not parse, although no test fails because none imports them."""

import re
from collections.abc import Sequence
from posixpath import dirname, relpath

from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.lowering import Unparsable
from reviewlab.builds import LoadError, TestRun
from reviewlab.core.change import FileChange
from reviewlab.core.paths import count_shared_folders
from reviewlab.core.project import TextTree, Tree
from reviewlab.engine.prove.javascript import is_script
from reviewlab.engine.prove.results import list_passed, list_script_errors
from reviewlab.engine.prove.runner import TestRunner

_MAX_MODULES = 3  # each costs two runs, and one is enough to block
_FLOW = re.compile(r"@flow\b|^import type(of)? ", re.M)
_IS_MODULE = re.compile(r"^import[ {\"']", re.M)
_OTHER_DIALECT = re.compile(r"isn't currently enabled|experimental|not supported in strip-only mode")


def find_syntax_errors(runner: TestRunner, tree: Tree, run: TestRun, files: Sequence[FileChange]) -> list[LoadError]:
    """The errors that reviewlab's parser and the project's own loader both see, since either may lack some syntax.

    A file of tests that pass in `run` is made to import the module, so that the runner's transforms apply.
    """
    if not runner.sandbox.is_isolated:  # the user agreed to run only what the tests import
        return []
    known = {error.path for error in list_script_errors(run)}
    tests = sorted({test.file for test in list_passed(run).values() if test.file and is_script(test.file)})
    suspects = [(file.path, lines) for file in files if file.path not in known and (lines := _list_new_gaps(file))]
    errors = []
    for path, lines in suspects[:_MAX_MODULES] if tests else ():
        test = max(tests, key=lambda test: count_shared_folders(test, path))
        probe = TextTree({test: _add_import(tree.read(test) or "", test, path)}, tree)
        error = _load(runner, f"Importing {path}", probe, test, path)
        is_agreed = error and error.line in lines and not _OTHER_DIALECT.search(error.message)
        if error and is_agreed and error == _load(runner, f"Importing {path} again", probe, test, path):
            errors.append(error)
    return errors


def _list_new_gaps(file: FileChange) -> set[int]:
    """The lines at and beside what does not parse, if the file did parse before."""
    text = file.after or ""
    is_flow = re.search(r"\.[cm]?jsx?$", file.path) and _FLOW.search(text)
    if not is_script(file.path) or is_flow or not (lines := _list_gaps(file.path, text)):
        return set()
    return set() if _list_gaps(file.path, file.before or "") else lines


def _list_gaps(path: str, text: str) -> set[int]:
    try:
        document = Document(language, text) if (language := language_of(path)) else None
    except Unparsable:
        return set()
    # A certain error is `syntax-broken` already.
    if not document or document.fault or document.error_line is None:
        return set()
    spans = [range(document.error_line, document.error_line + 1), *(gap.lines for gap in document.gaps)]
    return {line for span in spans for line in range(span.start - 1, span.stop + 1)}


def _add_import(text: str, test: str, path: str) -> str:
    source = f"./{relpath(path, dirname(test) or '.')}"
    statement = f"import {source!r};" if _IS_MODULE.search(text.removeprefix("\ufeff")) else f"require({source!r});"
    return f"{text}\n{statement}\n"


def _load(runner: TestRunner, step: str, probe: Tree, test: str, path: str) -> LoadError | None:
    errors = list_script_errors(runner.run(step, probe, only=[test]))
    return next((error for error in errors if error.path == path), None)
