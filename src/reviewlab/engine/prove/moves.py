"""Follows the modules and definitions that a change moves, so that the old tests still reach them."""

import ast
from collections.abc import Iterator, Sequence

from reviewlab.core.change import FileChange, Side
from reviewlab.core.project import Project, TextTree, Tree
from reviewlab.engine.prove.outlines import outline


class Moves:
    """`code` is the change without its tests."""

    def __init__(self, code: Sequence[FileChange]) -> None:
        lost = [(x.old_path, name) for x in code if x.old_path for name in _names(x, "old") - _kept(x)]
        gained = [(x.new_path, name) for x in code if x.new_path for name in _names(x, "new") - _kept(x)]
        homes = {name: [path for path, each in gained if each == name] for _, name in lost}
        self.names = {name for name, paths in homes.items() if paths}
        self._definitions = {(path, name): homes[name][0] for path, name in lost if len(homes[name]) == 1}
        self.files = {x.old_path: x.new_path for x in code if x.status == "renamed" and x.old_path and x.new_path}
        # Git sees no rename in a file that was also much edited.
        for path in (x.old_path for x in code if x.old_path and not x.new_path):
            if len(targets := {new for (old, _), new in self._definitions.items() if old == path}) == 1:
                self.files[path] = targets.pop()

    def old_tests(self, project: Project, paths: Sequence[str]) -> Tree:
        """The base, with the imports in `paths` brought up to date. Each line keeps its number."""
        texts = {path: project.base.read(path) for path in paths if path.endswith(".py")}
        followed = {path: self._followed(text) for path, text in texts.items() if text and (self.files or self.names)}
        return TextTree({path: text for path, text in followed.items() if text != texts[path]}, project.base)

    def _followed(self, text: str) -> str:
        try:
            imports = [each for each in ast.walk(ast.parse(text)) if isinstance(each, ast.Import | ast.ImportFrom)]
        except (SyntaxError, ValueError, RecursionError):
            return text
        lines = text.split("\n")
        for each in imports:
            first, last, new = each.lineno, each.end_lineno or each.lineno, list(self._statements(each))
            if last > len(lines) or not any(new):
                continue
            indent, rest = lines[first - 1][: each.col_offset], lines[last - 1][each.end_col_offset :]
            if not (indent.strip() or ";" in rest):
                statements = [x or _alone(each, alias) for x, alias in zip(new, each.names, strict=True)]
                lines[first - 1 : last] = [indent + "; ".join(statements), *[""] * (last - first)]
        return "\n".join(lines)

    def _statements(self, statement: ast.Import | ast.ImportFrom) -> Iterator[str]:
        """For each name, the import that now gives it, or nothing where it has not moved."""
        for alias in statement.names:
            bound = alias.asname or alias.name
            if isinstance(statement, ast.Import):
                new = self._module(alias.name)
                yield f"import {new} as {bound}" if new and "." not in bound else ""
            elif statement.level or not statement.module:
                yield ""
            elif home := self._home(statement.module, alias.name) or self._module(statement.module):
                yield f"from {home} import {ast.unparse(alias)}"
            else:
                new = self._module(f"{statement.module}.{alias.name}")
                yield f"import {new} as {bound}" if new else ""

    def _module(self, module: str) -> str:
        return next(filter(None, (_renamed(module, old, new) for old, new in self.files.items())), "")

    def _home(self, module: str, name: str) -> str:
        homes = (_renamed(module, old, new) for (old, each), new in self._definitions.items() if each == name)
        return next(filter(None, homes), "")


def _names(file: FileChange, side: Side) -> set[str]:
    return {each.name for each in outline(file.path, file.text(side)) if each.name and not each.owner}


def _kept(file: FileChange) -> set[str]:
    return _names(file, "old") & _names(file, "new") if file.old_path == file.new_path else set()


def _alone(statement: ast.Import | ast.ImportFrom, alias: ast.alias) -> str:
    if isinstance(statement, ast.Import):
        return ast.unparse(ast.Import([alias]))
    return ast.unparse(ast.ImportFrom(statement.module, [alias], statement.level))


def _renamed(module: str, old_path: str, new_path: str) -> str:
    """The new path as a module under the same root. Empty unless `module` names the old path."""
    old, new = (f"/{x}".removesuffix(".py").removesuffix("/__init__").replace("/", ".") for x in (old_path, new_path))
    root = old.removesuffix(module)
    is_named = old.endswith(f".{module}") and old_path.endswith(".py") and new_path.endswith(".py")
    moved = new.removeprefix(root) if is_named and new.startswith(root) else ""
    return moved if all(map(str.isidentifier, moved.split("."))) else ""
