"""Access paths: the names by which an analysis knows that two expressions read the same value."""

from reviewlab.analysis.syntax import nodes as n

_MAX_LINKS = 8
_PATH_KINDS = {n.Attribute, n.Index, n.Call, n.Cast, n.Assign}


def unwrap(node: n.Node) -> n.Node:
    """The expression inside any casts."""
    while isinstance(node, n.Cast):
        node = node.value
    return node


def access_path(node: n.Node | None, links: int = _MAX_LINKS) -> str:
    """`a`, `a.b`, `a[i]` or `a.get('k')`, spelt one way. Empty for other expressions. `(a := b)` is `a`."""
    if isinstance(node, n.Name):
        return node.id
    if type(node) not in _PATH_KINDS:
        return ""
    if isinstance(node, n.Attribute):
        return f"{owner}.{node.name}" if links and (owner := access_path(node.owner, links - 1)) else ""
    if isinstance(node, n.Cast):
        return access_path(node.value, links)
    if isinstance(node, n.Assign):
        return access_path(node.target, links)
    if isinstance(node, n.Call) and (node.is_new or node.keywords):
        return ""
    if not links or not (owner := access_path(find_owner(node), links - 1)):
        return ""
    given = node.args if isinstance(node, n.Call) else [node.index] if isinstance(node, n.Index) else []
    keys = [repr(key.value) if isinstance(key, n.Literal) else access_path(key, links - 1) for key in given]
    if not all(keys):
        return ""
    return f"{owner}({','.join(keys)})" if isinstance(node, n.Call) else f"{owner}[{keys[0]}]"


def find_owner(node: n.Node | None) -> n.Node | None:
    """`a` for each of `a.b`, `a[b]` and `a(b)`."""
    if type(node) is n.Attribute or type(node) is n.Index:  # several times quicker than `isinstance`
        return node.owner
    return node.callee if type(node) is n.Call else None


def list_paths(node: n.Node) -> set[str]:
    """Every access path that an expression reads: `a`, `a.b`, `a.b[i]` and `i` for `a.b[i]`."""
    return {path for inner in node.walk() if (path := access_path(inner))}
