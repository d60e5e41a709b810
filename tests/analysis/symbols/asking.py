"""Builds a project from texts, and asks about the expression between `«` and `»` in it."""

from textwrap import dedent

from reviewlab.analysis.symbols.declarations import Declared
from reviewlab.analysis.symbols.module import ModuleSymbol
from reviewlab.analysis.symbols.sources import Sources
from reviewlab.analysis.symbols.symbol import Missing
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.project import Project, TextTree


class WholeTree:
    """Texts that pass for a whole repository. It records what is asked of it."""

    def __init__(self, texts):
        self._tree = TextTree(texts)
        self.asked = []

    def read(self, path):
        self.asked.append(path)
        return self._tree.read(path)

    def blob_ids(self):
        self.asked.append("listing")
        return self._tree.blob_ids()

    def paths_with(self, words, suffixes):
        return self._tree.paths_with(words, suffixes)


def load(files, *, whole=True, excluded=()):
    texts = {path: dedent(text).replace("«", "").replace("»", "") for path, text in files.items()}
    tree = WholeTree(texts) if whole else TextTree(texts)
    return Sources(Project(tree, tree, tree), excluded=excluded).symbols("new")


def find_marked(files, kind=n.Node, **options):
    path, text = next((path, dedent(text)) for path, text in files.items() if "«" in text)
    file, start, end = load(files, **options).file(path), text.index("«"), text.index("»") - 1
    assert file.document.error_line is None
    nodes = [
        node
        for definition in file.document.outline
        for node in definition.node.walk()
        if isinstance(node, kind) and not isinstance(node, n.Block)
    ]
    return file, next(node for node in nodes if (node.offset, node.end_offset) == (start, end))


def describe(symbol):
    if isinstance(symbol, Declared):
        return f"{symbol.path}:{symbol.line} {symbol.local_name}"
    if isinstance(symbol, ModuleSymbol):
        return f"module {' '.join(symbol.paths)}"
    return symbol.external_name or ("missing" if isinstance(symbol, Missing) else "unknown")


def meaning(files, **options):
    """What the marked name means, or what the marked call invokes."""
    file, node = find_marked(files, n.Name | n.Attribute | n.Call, **options)
    return describe(file.callee(node) if isinstance(node, n.Call) else file.resolve(node))
