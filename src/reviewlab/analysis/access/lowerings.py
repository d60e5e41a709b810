"""Access checks that were edited to ask for less, judged by the rank of the words that changed."""

from collections.abc import Iterator
from typing import NamedTuple

from reviewlab.analysis.access.operations import READS, WRITES, find_write, is_work
from reviewlab.analysis.access.permissions import find_route, is_owner_filter, names_a_refusal, to_phrase
from reviewlab.analysis.access.requirements import find_name, list_bodies, spell
from reviewlab.analysis.access.routes import read_method
from reviewlab.analysis.compare.alignment import align, list_new_statements
from reviewlab.analysis.compare.revision import Revision
from reviewlab.analysis.symbols.declarations import Declared
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import has_raise, list_functions_around
from reviewlab.core.patterns import Pattern
from reviewlab.core.text import find_words

_READING = {"read", "readonly", "ro", "view", "see", "list", "get", "show", "download", "readable", "viewable"}
_WRITING = {"write", "rw", "edit", "update", "change", "modify", "create", "add", "upload", "writable", "editable"}
_ACTIONS = _READING | _WRITING | {"delete", "remove", "destroy", "manage"}
_SIGNED_IN, _UNRANKED = 1, 2
_RANKS = {
    **dict.fromkeys(("public", "anonymous", "anyone", "optional", "guest"), 0),
    **dict.fromkeys((*_READING, "viewer", "reader", "user", "member", "customer", "client"), _SIGNED_IN),
    **dict.fromkeys(("authenticated", "authenticate", "auth", "login", "logged", "signed", "active"), _SIGNED_IN),
    **dict.fromkeys((*_WRITING, "editor", "writer", "contributor"), 3),
    **dict.fromkeys(("delete", "remove", "destroy"), 4),
    **dict.fromkeys(("manage", "manager", "moderator", "maintainer", "staff"), 5),
    **dict.fromkeys(("admin", "administrator", "owner"), 6),
    **dict.fromkeys(("superuser", "superadmin", "super", "root"), 7),
}
_GLUE = {
    "is",
    "has",
    "can",
    "in",
    "only",
    "or",
    "any",
    "all",
    "role",
    "permission",
    "require",
    "required",
    "guard",
    "current",
}
_IS_A_CHECK = Pattern(
    r"\b(perm\w*|roles?|auth(?!or\b)\w*|requires?d?|guards?|access|scopes?|secured|policy|ability|acl|can|cannot|may"
    r"|allowed|granted|gate|enforce|depends|security|(check|ensure|assert|verify|must be|needs?|with|is|only)"
    r" (admin|owner|staff|super|writ|edit|delete|manage)\w*"
    r"|\w+s only|admin only|for user|user passes test)\b"
)
_OPEN = Pattern(r"\b(allow any|permit all|allow anonymous)\b")
_ADMITS_ANY = Pattern(r"\b(roles?|any|secured)\b")


class Lowering(NamedTuple):
    """A check before and after, and the ranked words that only one of them has."""

    revision: Revision
    old: n.Node
    new: n.Node
    lost: set[str]
    gained: set[str]

    @property
    def swaps_actions(self) -> bool:
        """Whether it asks for another action, such as `view` for `delete`, and not for another role."""
        return self.lost <= _ACTIONS and self.gained <= _ACTIONS

    @property
    def writes(self) -> bool | None:
        """Whether the code behind it changes data. None if that is not known."""
        function = next(iter(list_functions_around(self.new)), self.revision.after)
        route = find_route(self.new)
        code, words = (route, "") if route else (function.body, to_phrase(function.name))
        methods = set(filter(None, map(read_method, [route] if route else function.decorators)))
        if methods & {"put", "patch", "delete"} or WRITES.match(words) or any(map(find_write, code.children)):
            return True
        calls = [call for call in code.find(n.Call) if is_work(call) and call is not self.new]
        only_looks = calls and not methods and all(READS.match(to_phrase(call.name)) for call in calls)
        return False if methods == {"get"} or READS.match(words) or only_looks else None

    @property
    def lets_readers_write(self) -> bool:
        """Whether unchanged code that changes data now needs only the right to read."""
        is_only_edit = all(self.new in one.walk() for one in list_new_statements(self.revision))
        return bool(self.gained) and self.gained <= _READING and is_only_edit and self.writes is True

    @property
    def is_made_up_for(self) -> bool:
        """Whether the old check is now made elsewhere, or the function gained another."""
        revision = self.revision
        kept = (one for one in revision.new_by_key.get(self.old.key, ()) if self.new not in one.ancestors())
        if revision.has_moved(self.old) or len(list(kept)) >= revision.old_keys[self.old.key]:
            return self.old.key not in {one.key for one in self.new.walk()}
        edited = set(revision.shared(align).values())
        added = (one for one in revision.gained_nodes if one not in edited and self.new not in one.ancestors())
        return any(is_owner_filter(one) or (_is_a_check(one) and not isinstance(one, n.Parameter)) for one in added)

    @property
    def is_renamed(self) -> bool:
        """Whether a definition that the old check named is gone, or the new check runs the same code."""
        before, after = self.revision.comparison.old.symbols, self.revision.comparison.new.symbols
        symbols = (before.resolve(name) for name in self.old.walk() if self.revision.is_lost(name))
        declared = (one for one in symbols if isinstance(one, Declared) and not one.is_local)
        if any(one.name not in find_words(after.project.layout.read(one.path) or "") for one in declared):
            return True
        old, new = before.resolve(find_name(self.old)).follow(), after.resolve(find_name(self.new)).follow()
        olds, news = ([getattr(body, "body", body).key for body, _ in list_bodies(one)] for one in (old, new))
        return old.name != new.name and bool(olds) and olds == news


def find_lowerings(revision: Revision) -> list[Lowering]:
    successors = revision.shared(align)
    found: list[Lowering] = []
    for old, new in successors.items():
        if _is_a_check(old) and not any(one.old in old.ancestors() for one in found):
            route = find_route(old)
            if route and route.args[0] in successors:  # another route, not the same one edited
                continue
            found += _compare(revision, old, new)
    return found


def _is_a_check(node: n.Node) -> bool:
    """Whether it is the whole of a condition, decorator, middleware, setting or call that is about access."""
    parent = node.parent
    is_decorator = isinstance(parent, n.Function) and node in parent.decorators
    if isinstance(node, n.Block) or (not is_decorator and any(node.find(n.Function))):
        return False
    if isinstance(parent, n.If) and node is parent.condition:
        branches = (branch for branch in (parent.then, parent.otherwise) if branch and len(branch.statements) <= 3)
        is_guard = any(names_a_refusal(one.text) or has_raise(one) for one in branches) or find_write(parent.then)
        refuses = names_a_refusal(parent.then.text)
        return bool(refuses or ((is_guard or "return" in parent.then.text[:30]) and _IS_A_CHECK.search(spell(node))))
    if isinstance(parent, n.Jump) and (function := parent.enclosing(n.Function)):
        return bool(_IS_A_CHECK.search(to_phrase(function.name))) and isinstance(node, n.Operation | n.Attribute)
    if isinstance(parent, n.Assign) and node is parent.value and not isinstance(node, n.Call | n.Unary):
        return bool(_IS_A_CHECK.search(spell(parent.target))) and not _is_local(parent)
    if isinstance(node, n.Parameter):
        return "Depends(" in node.text or "Security(" in node.text or (node.type.isidentifier() and _is_injected(node))
    wraps_a_handler = isinstance(parent, n.Call) and any(isinstance(one, n.Function) for one in parent.args)
    if isinstance(parent, n.Call) and (node is parent.callee or (wraps_a_handler and not find_route(node))):
        return wraps_a_handler and bool(_IS_A_CHECK.search(to_phrase(parent.name)))
    route = find_route(node)
    if route and parent is route and isinstance(node, n.Call | n.Collection | n.Keyword):
        return True
    is_applied = is_decorator or (isinstance(parent, n.Call) and parent.name.lower() == "use")
    is_middleware = route is not None and parent is route and node is not route.args[-1]
    if is_applied or is_middleware:
        return bool(_IS_A_CHECK.search(spell(node)) or (is_middleware and "admin" in spell(node)))
    return isinstance(node, n.Call) and bool(_IS_A_CHECK.search(to_phrase(f"{n.last_name(node.receiver)} {node.name}")))


def _is_local(node: n.Node) -> bool:
    return any(function.name for function in list_functions_around(node))


def _is_injected(parameter: n.Parameter) -> bool:
    return isinstance(parameter.parent, n.Function) and any(map(read_method, parameter.parent.decorators))


def _compare(revision: Revision, old: n.Node, new: n.Node) -> Iterator[Lowering]:
    before, after = (_list_words(node) for node in (old, new))
    lost, gained = before - after - _GLUE, after - before - _GLUE
    high, low = (max((_RANKS[word] for word in words if word in _RANKS), default=None) for words in (lost, gained))
    options = {to_phrase(one.name) for one in new.children if isinstance(one, n.Keyword)}
    if not lost and low is not None and (_ADMITS_ANY.search(" ".join(after | options)) or _has_more_ways(old, new)):
        # One more role that is enough.
        roles = {word for word in before - _ACTIONS if _RANKS.get(word, 0) > _UNRANKED}
        is_lower = bool(roles) and low < min(map(_RANKS.__getitem__, roles)) and gained <= _RANKS.keys() - _ACTIONS
        if is_lower:
            yield Lowering(revision, old, new, roles, gained)
            return
    if _OPEN.search(spell(new)) and not _OPEN.search(spell(old)):
        is_lower = True
    elif high is None or high <= _SIGNED_IN:
        is_lower = (bool(gained) and gained <= _READING and not lost & _RANKS.keys()) or (low == 0 and len(gained) == 1)
    elif low is None:
        is_respelt = isinstance(old, n.Call) and n.last_name(new) == old.name and len(old.children) == len(new.children)
        is_lower = (
            not (gained or is_respelt)
            and type(old) is type(new)
            and not (isinstance(old, n.Operation) or _lists_roles(new))
        )
    else:
        # An action in place of a role may well be the finer check.
        is_comparable = low <= _SIGNED_IN or bool(lost & _ACTIONS) == bool(gained & _ACTIONS)
        is_lower = low < high and is_comparable and gained <= _RANKS.keys()
    if is_lower:
        yield Lowering(revision, old, new, lost & _RANKS.keys(), gained)


def ranks_lower(old: str, new: str) -> bool:
    """Whether the words that only the new phrase has are all known to ask for less than those that it lost."""
    lost, gained = (set(one.split()) - set(other.split()) - _GLUE for one, other in ((old, new), (new, old)))
    high = max((_RANKS.get(word, 0) for word in lost), default=0)
    return bool(gained) and all(_RANKS.get(word, high) < high for word in gained)


def _list_words(node: n.Node) -> set[str]:
    """Its words, less those of the variables that it is given."""
    if isinstance(node, n.Parameter):
        return set(to_phrase(f"{node.type} {node.default.text if node.default else ''}").split())
    words = set(spell(node).split())
    names = [one for one in node.walk() if isinstance(one, n.Literal | n.Name | n.Attribute) and not _is_data(one)]
    words &= {word for one in names for word in to_phrase(n.last_name(one) or one.text).split()}
    return {word[:-1] if word[-1] == "s" and word[:-1] in _RANKS else word for word in words}


def _is_data(node: n.Node) -> bool:
    """Whether it is a plain variable or field that a check is asked about, as `user.id` is in `can(user.id)`."""
    whole = node
    while isinstance(whole.parent, n.Attribute):
        whole = whole.parent
    call = whole.parent
    is_argument = isinstance(call, n.Call) and whole in call.args and call.name not in ("Depends", "Security")
    if isinstance(node, n.Literal) or not is_argument:
        return whole is not node and isinstance(node, n.Name) and node.id[:1].islower()
    return whole.text[:1].islower() and not _IS_A_CHECK.search(spell(whole))


def _has_more_ways(old: n.Node, new: n.Node) -> bool:
    """Whether a test that refuses gained a condition, or one that admits gained an alternative."""
    refuses = isinstance(new.parent, n.If) and names_a_refusal(new.parent.then.text)
    joined = new.operand if isinstance(new, n.Unary) and isinstance(old, n.Unary) else new
    return isinstance(joined, n.Operation) and joined.op == ("and" if refuses and joined is new else "or")


def _lists_roles(node: n.Node) -> bool:
    """Whether it names roles of which any is enough, so that dropping one takes nothing away."""
    words = spell(node)
    return bool(_ADMITS_ANY.search(words)) or any(one.op in ("in", "not in") for one in node.find(n.Operation))
