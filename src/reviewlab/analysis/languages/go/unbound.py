"""Go's unbound names."""

import re

from reviewlab.analysis.languages.unbound import Unbound
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.symbols.layout import join, list_ancestors
from reviewlab.analysis.symbols.symbol import Missing
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Import
from reviewlab.analysis.syntax.lowering import text
from reviewlab.analysis.syntax.queries import is_key

_GENERATED = r"gen|proto|pb|mock|ent\b|sqlc|docs|swagger|api/v\d"


class Go(Unbound):
    """A name may come from another file of the package, or be an imported package's real name."""

    def is_undefined(self, name: n.Name, file: FileSymbols) -> bool:
        source, outer = name.source, name.source.parent
        is_declared = outer is None or source in outer.children_by_field_name("name")
        if source.type != "identifier" or name.id == "_" or is_declared or is_key(name):
            return False
        if _is_being_declared(name) or name.id in file.scope.bindings or file.wildcards or file.is_open:
            return False
        if not isinstance(file.package.member(name.id), Missing):
            return False
        # Each import must be used, so one whose usual name is not must go by another.
        usual = [one for one in file.scope.bindings.values() if one[0].kind == "import" and one[0].name != "_"]
        used = {one[0].module for one in usual if f"{one[0].name}." in file.document.text}
        return not isinstance(name.parent, n.Attribute) or all(one[0].module in used for one in usual)

    def is_absent(self, imported: Import, file: FileSymbols) -> bool:
        layout = file.project.layout
        if file.resolve_module(imported.module) or not layout.is_whole or re.search(_GENERATED, imported.module):
            return False
        settings = (join(folder, name) for folder in list_ancestors(file.path) for name in ("go.mod", ".gitignore"))
        last = re.escape(imported.module.rpartition("/")[2])
        texts = [layout.read(path) or "" for path in (*settings, ".gitmodules")]
        is_required = any(
            f"{imported.module}/".startswith(f"{one}/") for one in re.findall(r"(\S+) v\d", "".join(texts))
        )
        return not is_required and not any(re.search(rf"\b{last}\b", code) for code in texts)


def _is_being_declared(name: n.Name) -> bool:
    listed = name.source.parent
    statement = listed.parent if listed and listed.type == "expression_list" else None
    is_left = statement and listed in (statement.child_by_field_name("left"), statement.child_by_field_name("alias"))
    return bool(statement and is_left and any(text(child) == ":=" for child in statement.children))


UNBOUND = Go()
