"""What a change took out of a function that may have controlled access, with the code that stood behind it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from reviewlab.analysis.access.permissions import (
    decides_access,
    enforces_access,
    find_route,
    is_attached,
    is_negative,
    is_owner_filter,
    is_refusal,
    is_required,
    to_phrase,
)
from reviewlab.analysis.compare.checks import Check, find_exit, is_logging
from reviewlab.analysis.compare.comparison import FileComparison
from reviewlab.analysis.compare.removals import index_new_calls
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.languages.access import access_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import find_statement, is_callee, is_raise, list_positions_after, with_arguments
from reviewlab.core.patterns import Pattern

_MAY_CHECK = Pattern(r"\b(auth\w*|access|perm\w*|own\w*|admin\w*|guard|protect\w*|restrict\w*|for user|verify user)\b")
_MAY_BE_THE_CALLER = Pattern(r"(\w+\.)?(request|req|user|current_?[uU]ser|principal)$")


class AccessLoss(NamedTuple):
    """A test, call, decorator, middleware or filter that is gone.

    `code` is what it protected, as it is now. That is None where all of it was rewritten, or for a class or a setting.
    Unless it `is_recognised` by its words, only reading it can tell whether it checked anything.
    """

    revision: Revision
    node: n.Node
    code: n.Node | None
    check: Check | None = None
    is_recognised: bool = True
    was_on_every_path: bool = True


def list_guardable_revisions(comparison: FileComparison) -> list[Revision]:
    return [*list_revisions(comparison), *comparison.shared(_class_headers)]


def _class_headers(comparison: FileComparison) -> list[Revision]:
    """The changed class headers. Decorators and bases protect a class's methods, so they count as its decorators."""
    sides = [
        {definition.qualified_name: definition for definition in version.document.list_definitions("class")}
        for version in (comparison.old, comparison.new)
    ]
    headers = []
    for name in sorted(sides[0].keys() & sides[1].keys()):
        old, new = (side[name] for side in sides)
        if old.text == new.text or old.node.key == new.node.key:
            continue
        if (before := old.make_header()) and (after := new.make_header()):
            headers.append(Revision(comparison, before, after))
    return headers


def find_access_losses(revision: Revision) -> Iterator[AccessLoss]:
    """The losses whose code is still there. A check that went together with its code takes nothing away."""
    for check in filter(decides_access, revision.lost_checks):
        yield from _follow_test(revision, check)
    for node in revision.lost_nodes:
        if (is_recognised := enforces_access(node)) or _may_check(revision, node):
            for loss in _follow_use(revision, with_arguments(node)):
                yield loss._replace(is_recognised=is_recognised)
    # The same check with other arguments, such as `Authorize` without its role.
    read_check = access_of(revision.comparison.old.document.language).read_check
    for use in revision.lost(n.Call):
        if read_check(use) and not revision.is_lost(use.callee):
            yield from _follow_use(revision, use)
    filters = {keyword.name for keyword in revision.lost(n.Keyword) if is_owner_filter(keyword)}
    for keyword in revision.lost(n.Keyword):
        if keyword.name not in filters or not isinstance(old := keyword.parent, n.Call):
            continue
        if call := revision.shared(_find_call_without, keyword.name, old.callee.key, len(old.args)):
            yield AccessLoss(revision, keyword, _find_code_from(revision, keyword) or call, was_on_every_path=False)


def _may_check(revision: Revision, name: n.Node) -> bool:
    """Whether a name that is gone is worth reading: it was applied to a handler, or called about the user."""
    old = revision.comparison.old
    if (
        old.document.language.semantics.files_are_scripts
        and isinstance(name, n.Call)
        and old.symbols.find_included(name)
    ):
        return True
    if not isinstance(name, n.Name | n.Attribute) or revision.new_keys[name.key]:
        return False
    use = with_arguments(name)
    if is_attached(use):
        is_handler = (route := find_route(use)) is not None and route.args[-1] is use and use is name
        return not is_handler and not isinstance(use.parent, n.Collection)
    if not (is_callee(name) and isinstance(use, n.Call)) or is_logging(use):
        return False
    is_in_a_script = old.document.language.semantics.files_are_scripts and not revision.before.name
    if is_in_a_script and use.parent is revision.before.body and all(isinstance(one, n.Literal) for one in use.args):
        return True
    is_given_the_caller = any(_MAY_BE_THE_CALLER.match(n.dotted(argument)) for argument in use.args)
    return is_given_the_caller or _MAY_CHECK.search(to_phrase(use.name)) is not None


def _follow_test(revision: Revision, check: Check) -> Iterator[AccessLoss]:
    holder = check.holder
    # Dropping one of several ways in takes nothing away.
    is_partial = any(map(revision.keeps, revision.parts_beside(check)))
    if not isinstance(holder, n.If | n.Assert) or (is_partial and not is_required(check)):
        return
    if isinstance(holder, n.If) and not is_refusal(holder.then):
        # What was done only to those who lack a privilege is a restriction, and now applies to all.
        if code := None if is_negative(holder.condition) else find_code(revision, holder.then.statements):
            yield AccessLoss(revision, check.node, code, check, was_on_every_path=False)
        if code or not is_refusal(holder.otherwise):
            return
    for loss in _follow_statement(revision, check.node, holder):
        is_whole = not revision.parts_beside(check) or is_required(check)
        yield loss._replace(check=check, was_on_every_path=loss.was_on_every_path and is_whole)


def _follow_use(revision: Revision, use: n.Node) -> Iterator[AccessLoss]:
    function = use.enclosing(n.Function)
    if isinstance(use, n.Call) and use.receiver and "Matchers" in use.receiver.text:
        yield from [AccessLoss(revision, use, None)] if revision.new_keys[use.receiver.key] else []
    elif route := find_route(use):
        path = route.args[0].key
        alike = [call for call in revision.has(n.Call) if call.args and call.args[0].key == path]
        same = [call for call in alike if call.name == route.name and revision.is_gained(call)]
        if same and revision.new_keys[path] >= revision.old_keys[path]:
            yield AccessLoss(revision, use, same[0])
    elif function and use.offset < function.body.offset:
        nested = (other for other in revision.has(n.Function) if other.name == function.name)
        owner = revision.after if function is revision.before else next(nested, None)
        if owner and not any(map(is_raise, owner.body.statements[:1])):
            yield AccessLoss(revision, use, find_code(revision, function.body.statements) or _find_last(owner))
    elif is_attached(use) and (not revision.after.name or not revision.after.body.statements):
        yield AccessLoss(revision, use, None)
    else:
        statement = find_statement(use)
        branch = statement.then if isinstance(statement, n.If) and not is_refusal(statement.then) else None
        if branch and (code := find_code(revision, branch.statements)):
            yield AccessLoss(revision, use, code, was_on_every_path=False)
        elif not branch:
            yield from _follow_statement(revision, use, statement)


def _find_last(function: n.Function) -> n.Node | None:
    return function.body.statements[-1] if function.body.statements else None


def _follow_statement(revision: Revision, node: n.Node, statement: n.Node) -> Iterator[AccessLoss]:
    """The loss of a statement that kept users from all that came after it."""
    is_outermost = statement.parent is revision.before.body
    for block, start in list_positions_after(statement):
        following = block.statements[start:]
        if code := find_code(revision, following):
            yield AccessLoss(revision, node, code, was_on_every_path=is_outermost)
            return
        if not is_outermost and not all(map(_only_prepares, following)):
            return
    if is_outermost and (revision.after.body.statements or not revision.comparison.file.whole):
        yield AccessLoss(revision, node, None)


def _only_prepares(statement: n.Node) -> bool:
    is_guard = isinstance(statement, n.If) and find_exit(statement.then) is not None
    return is_guard or (isinstance(statement, n.Assign) and isinstance(statement.target, n.Name))


def _find_code_from(revision: Revision, node: n.Node) -> n.Node | None:
    block, start = next(list_positions_after(node), (None, 0))
    return find_code(revision, block.statements[start:]) if block else None


def find_code(revision: Revision, statements: Iterable[n.Node]) -> n.Node | None:
    """What is left of these old statements: the first call that is made for its effect, or else the last survivor."""
    last = None
    for statement in statements:
        for node in _walk_work(statement):
            if survivor := _find_survivor(revision, node):
                if is_effect(node):
                    return survivor
                last = survivor
    return last


def is_effect(node: n.Node) -> bool:
    holder = node.parent.parent if isinstance(node.parent, n.Unary) else node.parent
    return isinstance(node, n.Call) and isinstance(holder, n.Block) and not is_logging(node)


def _walk_work(node: n.Node) -> Iterator[n.Node]:
    """The statements and calls in a node, less logging and the branches that only refuse."""
    if is_logging(node) or (isinstance(node, n.Call) and enforces_access(node.callee)):
        return
    if isinstance(node, n.Call | n.Assign | n.Jump):
        yield node
    is_guard = isinstance(node, n.If) and len(node.then.statements) <= 3 and is_refusal(node.then)
    for child in node.children[2:] if is_guard else node.children:
        yield from _walk_work(child)


def _find_survivor(revision: Revision, node: n.Node) -> n.Node | None:
    if revision.new_keys[node.key] >= revision.old_keys[node.key]:
        return revision.counterpart(node)
    if isinstance(node, n.Call) and revision.new_keys[node.callee.key] >= revision.old_keys[node.callee.key]:
        callee = revision.counterpart(node.callee)
        return callee.parent if is_callee(callee) else None
    return None


def _find_call_without(revision: Revision, option: str, callee: str, most_arguments: int) -> n.Call | None:
    for call in revision.shared(index_new_calls).get(callee, ()):
        is_spread = any(isinstance(argument, n.Unary) and revision.is_gained(argument) for argument in call.args)
        if len(call.args) <= most_arguments and not is_spread and call.keyword(option) is None:
            return call
    return None
