"""The checks that a change took away with nothing in their place, while what they protected is still there."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from heapq import merge
from operator import itemgetter
from typing import Literal

from reviewlab.analysis.compare.checks import (
    Check,
    find_checks,
    find_exit,
    find_variables,
    is_logging,
    list_statements_after,
    may_fail_on_a_value,
)
from reviewlab.analysis.compare.comparison import FileComparison
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.languages.registry import semantics_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import index_by
from reviewlab.core.patterns import Pattern

LossKind = Literal["exit", "unwrapped", "weakened", "adjustment", "branch", "fallback", "assertion"]

_MAX_STATEMENTS = 6
_CHECKING_CALL = Pattern(
    r"(?i)^_*(check|validate|verify|ensure|require|assert|expect|not_?null|must)|(Null|Empty|Blank)|OrDefault|orElse|_or_404"
)
_RULES_OUT = Pattern(r"Keyword 'default'|'(defaultdict|Non[Nn]ull|NotNull|orElseThrow|\w+_or_404)'")
_LENIENT_CALLS = {"get", "getattr", "pop", "setdefault", "discard", "min", "max", "suppress", "next", "computeIfAbsent"}
# Each has within it the test that was written out before: whether any item matches, or whether a separator is there.
_TESTING_CALLS = {"Contains", "ContainsFunc", "anyMatch", "noneMatch", "Cut", "TrimPrefix", "TrimSuffix", "partition",
                  "rpartition", "removeprefix", "removesuffix"}  # fmt: skip
_NOT_SUPPORTED = Pattern(r"(?i)deprecat|NotImplemented|not (yet )?(supported|implemented)|UnsupportedOperation")


@dataclass(eq=False, repr=False)
class Loss:
    """A removed check. `exposed` is the code of the new function that runs without it."""

    revision: Revision
    check: Check
    kind: LossKind
    exposed: n.Node

    @cached_property
    def unchecked_use(self) -> n.Node | None:
        """Where the new function dereferences or indexes with the value that was checked, with no check left on it."""
        check, revision = self.check, self.revision
        guards_a_use = check.kind in ("null", "empty", "bounds", "presence")
        if not guards_a_use or self.kind not in ("exit", "unwrapped", "weakened"):
            return None
        if any((check.kind, name) in revision.shared(_still_checked) for name in check.subjects):
            return None
        # A variable that is now given another value is no longer the one that was checked.
        if check.tested.key in revision.gained_targets:
            return None
        first = min(revision.comparison.file.new_line_at(check.node.line), self.exposed.line)
        about = (revision.shared(_surviving_uses).get(key, ()) for key in (check.tested.key, *check.subjects))
        later = (use for _, line, use in merge(*about, key=itemgetter(0)) if line >= first)
        return next(filter(check.protects, later), None)


def _still_checked(revision: Revision) -> set[tuple[str, str]]:
    return {(check.kind, name) for check in revision.new_checks for name in check.subjects}


def _surviving_uses(revision: Revision) -> dict[str, list[tuple[int, int, n.Node]]]:
    """The kept uses with their order and line, by the key of what they dereference and by their index variables."""

    def list_keys(use: n.Node) -> Iterator[str]:
        if isinstance(use, n.Attribute | n.Index):
            yield use.owner.key
        if may_fail_on_a_value(use):
            yield from find_variables(use)

    uses = ((at, node.line, node) for at, node in enumerate(revision.new_nodes) if revision.old_keys[node.key])
    return index_by(uses, lambda entry: list_keys(entry[2]))


def find_losses(comparison: FileComparison) -> list[Loss]:
    return comparison.shared(_find_losses)


def _find_losses(comparison: FileComparison) -> list[Loss]:
    found: list[Loss] = []
    for revision in list_revisions(comparison):
        holders: set[n.Node] = set()
        for check in revision.lost_checks:
            # One finding speaks for a condition, and for all that was nested in it.
            if not holders.isdisjoint((check.holder, *check.holder.ancestors())) or _is_replaced(revision, check):
                continue
            loss = next(_find_exposures(revision, check), None)
            if loss and (loss.unchecked_use or not _seems_deliberate(loss)):
                holders.add(check.holder)
                found.append(loss)
    return found


def _is_replaced(revision: Revision, check: Check) -> bool:
    if check.is_about_the_environment or revision.calls_new_code_elsewhere or revision.check_has_moved(check):
        return True
    if check in revision.rewritten.values():
        return True
    if not revision.shared(_freshly_checked).isdisjoint({check.shape, *check.subjects}):
        return True
    kinds = ("null", "empty") if check.kind in ("null", "empty") else (check.kind,)
    is_in_a_helper = not revision.shared(_checked_by_helpers).isdisjoint((check.shape, *kinds))
    return is_in_a_helper or _is_handled_otherwise(revision, check)


def _freshly_checked(revision: Revision) -> set[str]:
    """The shapes and variables of the new checks."""
    return {key for check in revision.fresh_checks for key in (check.shape, *check.subjects)}


def _checked_by_helpers(revision: Revision) -> set[str]:
    """The shapes and kinds of the checks in newly called functions."""
    return {
        key for helper in revision.new_helpers for check in find_checks(helper) for key in (check.shape, check.kind)
    }


def _seems_deliberate(loss: Loss) -> bool:
    """Whether it looks like a rewrite or the removal of a feature, where conditions are expected to go."""
    revision, holder = loss.revision, loss.check.holder
    if revision.is_reworked or revision.is_workaround(holder) or holder.grammar_type == "if_clause":
        return True
    if any(call.name in _TESTING_CALLS for call in revision.new_calls):
        return True
    if sum(isinstance(node.parent, n.Block) and revision.is_lost(node) for node in holder.walk()) > _MAX_STATEMENTS:
        return True
    return revision.is_reimplemented_elsewhere(loss.check.node)


def _is_handled_otherwise(revision: Revision, check: Check) -> bool:
    """Whether a checking call, a lookup with a default, `?.`, a handler or a `switch` does the check's job."""
    return (
        not revision.shared(_checked_by_calls).isdisjoint(check.subjects)
        or not revision.shared(_strings_checked_by_calls).isdisjoint(_strings_in(check.node))
        or revision.shared(_gains_other_handling)
        or _is_now_initialised(revision, check.tested)
    )


def _checked_by_calls(revision: Revision) -> set[str]:
    checked, new = set(), set(revision.new_calls)
    for call in revision.gained(n.Call):
        is_lenient = call.name in _LENIENT_CALLS and (call in new or len(call.args) > 1)
        if is_lenient or (call in new and _CHECKING_CALL.search(call.name)):
            checked |= find_variables(call)
    return checked


def _strings_checked_by_calls(revision: Revision) -> set[str]:
    """The strings given to new checking calls. A check of a module or a setting has no variable to go by."""
    statements = (call for call in revision.new_calls if isinstance(call.parent, n.Block))
    return {text for call in statements if _CHECKING_CALL.match(call.name) for text in _strings_in(call)}


def _strings_in(node: n.Node) -> set[str]:
    return {literal.value for literal in node.find(n.Literal) if isinstance(literal.value, str) and literal.value}


def _gains_other_handling(revision: Revision) -> bool:
    """Whether it gains `?.`, a default, a non-null declaration, a lookup that raises, a handler or a case."""
    return (
        any(attribute.optional for attribute in revision.gained(n.Attribute))
        or any(_RULES_OUT.search(node.label) for node in revision.gained(n.Node))
        or any(len(revision.has(kind)) > len(revision.had(kind)) for kind in (n.Handler, n.SwitchCase))
    )


def _is_now_initialised(revision: Revision, tested: n.Node) -> bool:
    """Whether this is a field that the change initialises somewhere in the file."""
    if not isinstance(tested, n.Name | n.Attribute) or tested.text in revision.shared(_new_locals):
        return False
    name = n.last_name(tested)
    starts = rf"\b{re.escape(name)}(: [^=]+)? = (?!None|null|nil)"
    return any(re.search(starts, line) for line in revision.comparison.shared(_added_assignments).get(name, ()))


def _added_assignments(comparison: FileComparison) -> dict[str, list[str]]:
    """The added lines, by each word that they may assign to."""
    return index_by(comparison.file.added.values(), lambda line: set(re.findall(r"(?<![\w#])#?\w+(?=: | = )", line)))


def _new_locals(revision: Revision) -> set[str]:
    return {*revision.after.parameter_names, *(assign.target.text for assign in revision.has(n.Assign))}


def _old_locals(revision: Revision) -> set[str]:
    assigned = {name.id for assign in revision.had(n.Assign) for name in assign.target.find(n.Name)} - {"self"}
    return assigned.union(revision.before.parameter_names)


def _find_exposures(revision: Revision, check: Check) -> Iterator[Loss]:
    holder = check.holder
    # In the statement `ready && go()`, the call is what is done and no test.
    is_the_action = (
        isinstance(holder, n.Operation) and isinstance(holder.parent, n.Block) and holder.operands[-1] is check.node
    )
    if is_the_action or not _is_still_meaningful(revision, check):
        return
    if rest := _rest_of_condition(revision, check):
        if not (semantics_of(revision.comparison.path).null_is_empty and f"len({check.tested.text})" in rest.text):
            yield Loss(revision, check, "weakened", rest)
    elif isinstance(holder, n.If):
        yield from _find_exposures_of_if(revision, check, holder)
    elif isinstance(holder, n.Conditional):
        for branch in (holder.then, holder.otherwise):
            if not isinstance(branch, n.Literal) and (
                not revision.is_lost(branch) or revision.is_reduced(holder, branch)
            ):
                yield Loss(revision, check, "unwrapped", revision.counterpart(branch))
    elif isinstance(assign := holder.parent, n.Assign) and assign.target.key == check.node.key:
        # `x = x or default`
        if not _is_set_another_way(revision, assign) and (exposed := _reader_of_adjusted(revision, assign)):
            yield Loss(revision, check, "adjustment", exposed)
    # `assert x` and `assert isinstance(x, T)` are mostly there for a type checker.
    elif (
        isinstance(holder, n.Assert)
        and check.kind in ("bounds", "presence", "other")
        and (exposed := revision.find_surviving_after(holder))
    ):
        yield Loss(revision, check, "assertion", exposed)


def _is_still_meaningful(revision: Revision, check: Check) -> bool:
    """Whether the parameter or local variable that it tested still exists."""
    tested = check.subjects & revision.shared(_old_locals)
    remains = tested & revision.new_variables or tested.intersection(revision.after.parameter_names)
    return not tested or bool(remains) or not tested.isdisjoint(revision.shared(_find_aliases))


def _find_aliases(revision: Revision) -> set[str]:
    """The local variables that were only aliases of a value which the new function still uses."""
    used = revision.new_variables
    kept = (assign for assign in revision.had(n.Assign) if assign.value and find_variables(assign.value) & used)
    return {name for assign in kept for name in find_variables(assign.target)}


def _rest_of_condition(revision: Revision, check: Check) -> n.Node | None:
    """What is left of a condition that has lost one of its parts."""
    others = revision.parts_beside(check)
    line = revision.comparison.file.new_line_at(check.condition.line)
    alike = (new for old in others if revision.keeps(old) for new in revision.new_by_form.get(old.form, ()))
    near = sorted((new.condition for new in alike if abs(new.node.line - line) < 10), key=lambda node: node.offset)
    if near:
        return min(near, key=lambda condition: abs(condition.line - line))
    # All that is left of `a and b` as a value is `b`, which is no condition any more.
    if check.holder is check.condition:
        rest = [other.node for other in others] or [check.node]
        kept = (node for node in rest if revision.new_keys[node.key] >= revision.old_keys[node.key])
        return next(map(revision.counterpart, kept), None)
    return None


def _find_exposures_of_if(revision: Revision, check: Check, holder: n.If) -> Iterator[Loss]:
    body, otherwise = holder.then.statements, holder.otherwise.statements if holder.otherwise else []
    if _NOT_SUPPORTED.search(holder.then.text) or (body and all(map(is_logging, body))):
        return
    if exposed := revision.find_surviving(statement for statement in body if not revision.is_lost(statement)):
        yield Loss(revision, check, "unwrapped", exposed)
    elif find_exit(holder.then) and (
        exposed := revision.find_surviving(otherwise) or revision.find_surviving_after(holder)
    ):
        yield Loss(revision, check, "exit", exposed)
    elif exposed := revision.find_surviving(body):
        yield Loss(revision, check, "unwrapped", exposed)
    elif exposed := revision.find_surviving(otherwise):
        yield Loss(revision, check, "branch", exposed)
    elif _is_set_another_way(revision, holder):
        return
    elif exposed := _reader_of_adjusted(revision, holder):
        yield Loss(revision, check, "adjustment", exposed)
    elif revision.after.name or any(list_statements_after(holder)):
        yield Loss(revision, check, "fallback", revision.find_surviving_after(holder) or revision.after)


def _is_set_another_way(revision: Revision, holder: n.Node) -> bool:
    """Whether it only set variables that are now set by a further statement, or are no longer there at all."""
    body = holder.then.statements if isinstance(holder, n.If) else [holder]
    keys = [node.target.key for node in body if isinstance(node, n.Assign) and isinstance(node.target, n.Name)]
    old, new = revision.shared(_count_assignments)
    own = Counter(assign.target.key for assign in holder.find(n.Assign))
    is_set_anew = (new[key] > max(old[key] - own[key], 0) or not revision.new_keys[key] for key in keys)
    return len(keys) == len(body) and all(is_set_anew)


def _count_assignments(revision: Revision) -> list[Counter[str]]:
    return [Counter(assign.target.key for assign in side) for side in (revision.had(n.Assign), revision.has(n.Assign))]


def _reader_of_adjusted(revision: Revision, holder: n.Node) -> n.Node | None:
    """Surviving code that reads a variable which the lost branch used to set."""
    adjusted = {name for assign in holder.find(n.Assign) if not assign.type for name in find_variables(assign.target)}
    return revision.find_surviving_after(holder, adjusted)
