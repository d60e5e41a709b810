"""Follows the modules and definitions that a change moves, so that the old tests still reach them."""

import ast
from collections.abc import Iterator, Sequence

from reviewlab.core.change import FileChange, Side
from reviewlab.core.project import Project, TextTree, Tree
from reviewlab.engine.prove.javascript import follow_renames, is_script
from reviewlab.engine.prove.outlines import parse_outline


class MovedCode:
    """The modules and definitions that a change moves. `code` is the change without its tests."""

    def __init__(self, code: Sequence[FileChange]) -> None:
        lost = [(file.old_path, name) for file in code if file.old_path for name in _list_changed_names(file, "old")]
        gained = [(file.new_path, name) for file in code if file.new_path for name in _list_changed_names(file, "new")]
        destinations = {name: [path for path, gained_name in gained if gained_name == name] for _, name in lost}
        self.names = {name for name, paths in destinations.items() if paths}
        self._definitions = {(path, name): destinations[name][0] for path, name in lost if len(destinations[name]) == 1}
        renamed = (file for file in code if file.status == "renamed")
        self.files = {file.old_path: file.new_path for file in renamed if file.old_path and file.new_path}
        # Git sees no rename in a file that was also much edited.
        for path in (file.old_path for file in code if file.old_path and not file.new_path):
            if len(targets := {new for (old, _), new in self._definitions.items() if old == path}) == 1:
                self.files[path] = targets.pop()

    def update_old_tests(self, project: Project, paths: Sequence[str]) -> Tree:
        """The base, with the imports in `paths` brought up to date. Each line keeps its number."""
        texts = {path: project.base.read(path) for path in paths if path.endswith(".py") or is_script(path)}
        updated = {
            path: follow_renames(path, text, self.files) if is_script(path) else self._update_imports(text)
            for path, text in texts.items()
            if text and (self.files or self.names)
        }
        return TextTree({path: text for path, text in updated.items() if text != texts[path]}, project.base)

    def _update_imports(self, text: str) -> str:
        try:
            imports = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Import | ast.ImportFrom)]
        except (SyntaxError, ValueError, RecursionError):
            return text
        lines = text.split("\n")
        for node in imports:
            first, last, new = node.lineno, node.end_lineno or node.lineno, list(self._rewrite_import(node))
            if last > len(lines) or not any(new):
                continue
            indent, rest = lines[first - 1][: node.col_offset], lines[last - 1][node.end_col_offset :]
            if not (indent.strip() or ";" in rest):
                pairs = zip(new, node.names, strict=True)
                statements = [rewritten or _format_single_import(node, alias) for rewritten, alias in pairs]
                lines[first - 1 : last] = [indent + "; ".join(statements), *[""] * (last - first)]
        return "\n".join(lines)

    def _rewrite_import(self, statement: ast.Import | ast.ImportFrom) -> Iterator[str]:
        """For each name, the import that now gives it, or nothing where it has not moved."""
        for alias in statement.names:
            bound = alias.asname or alias.name
            if isinstance(statement, ast.Import):
                new = self._find_module(alias.name)
                yield f"import {new} as {bound}" if new and "." not in bound else ""
            elif statement.level or not statement.module:
                yield ""
            elif module := self._find_definition(statement.module, alias.name) or self._find_module(statement.module):
                yield f"from {module} import {ast.unparse(alias)}"
            else:
                new = self._find_module(f"{statement.module}.{alias.name}")
                yield f"import {new} as {bound}" if new else ""

    def _find_module(self, module: str) -> str:
        return next(filter(None, (_rename_module(module, old, new) for old, new in self.files.items())), "")

    def _find_definition(self, module: str, name: str) -> str:
        moves = ((old, new) for (old, moved), new in self._definitions.items() if moved == name)
        return next(filter(None, (_rename_module(module, old, new) for old, new in moves)), "")


def _list_changed_names(file: FileChange, side: Side) -> set[str]:
    """The top-level names on one side of a file, without those that it keeps in place."""
    outlines = (parse_outline(file.path, file.text("old")), parse_outline(file.path, file.text("new")))
    old, new = ({entry.name for entry in outline if entry.name and not entry.owner} for outline in outlines)
    return (old if side == "old" else new) - (old & new if file.old_path == file.new_path else set())


def _format_single_import(statement: ast.Import | ast.ImportFrom, alias: ast.alias) -> str:
    if isinstance(statement, ast.Import):
        return ast.unparse(ast.Import([alias]))
    return ast.unparse(ast.ImportFrom(statement.module, [alias], statement.level))


def _rename_module(module: str, old_path: str, new_path: str) -> str:
    """The new path as a module under the same root. Empty unless `module` names the old path."""
    old, new = (
        f"/{path}".removesuffix(".py").removesuffix("/__init__").replace("/", ".") for path in (old_path, new_path)
    )
    root = old.removesuffix(module)
    is_named = old.endswith(f".{module}") and old_path.endswith(".py") and new_path.endswith(".py")
    moved = new.removeprefix(root) if is_named and new.startswith(root) else ""
    return moved if all(map(str.isidentifier, moved.split("."))) else ""
