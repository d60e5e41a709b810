"""The rule `case-no-longer-handled`."""

from collections.abc import Iterator
from itertools import product

from reviewlab.analysis.compare.checks import find_exit, is_logging
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import Example
from reviewlab.rules.regressions._lost_checks import add_null_evidence, find_lost_checks
from reviewlab.rules.rule import FileContext, FileRule, Hit, describe, quote, quote_start


def check(context: FileContext) -> Iterator[Hit]:
    for loss in find_lost_checks(context, "branch", "adjustment", "fallback"):
        holder, condition = loss.check.holder, quote(loss.check.condition)
        first = next(iter(holder.then.statements), holder) if isinstance(holder, n.If) else holder.parent or holder
        did = quote_start(first)
        is_last = loss.exposed is loss.revision.after
        then = "does nothing for it" if is_last else f"goes straight to {quote_start(loss.exposed)}"
        consequence = f"In that case it used to run {did}. Now it {then}."
        title = f"{describe(loss.revision)} no longer handles the case {condition}"
        yield add_null_evidence(Hit.at(context.old, loss.check.condition, title, consequence=consequence), loss)
    for revision in list_revisions(context):
        yield from _find_lost_values(revision)
        if not revision.is_reworked:
            yield from [*_find_lost_switch_cases(revision), *_find_lost_else_branches(revision)]


def _find_lost_values(revision: Revision) -> Iterator[Hit]:
    """A value taken out of `x in (a, b)` or `isinstance(x, (A, B))`."""
    if len(revision.fresh_checks) > 1:
        return
    lost, gained = (
        [check for check in side if _list_values(check.node)] for side in (revision.lost_checks, revision.gained_checks)
    )
    for old, new in product(lost, gained):
        before, after = _list_values(old.node), {value.key for value in _list_values(new.node)}
        gone = [value for value in before if value.key not in after and _is_dropped(value, revision)]
        is_same_test = old.subjects == new.subjects
        is_subset = gone and after and len(after) + len(gone) == len(before)
        if is_subset and is_same_test and not old.is_about_the_environment:
            title = f"{describe(revision)} no longer handles the case {quote(gone[0])}"
            consequence = f"That value no longer counts in {quote(new.node)}."
            yield Hit.at(revision.comparison.old, gone[0], title, consequence=consequence)


def _is_dropped(value: n.Node, revision: Revision) -> bool:
    """False where the constant itself went too, so that the case can no longer arrive."""
    context, name = revision.comparison, n.last_name(value)
    was_defined, is_defined = context.old.named(name), context.new.named(name)
    return revision.is_lost(value) and not revision.has_moved(value) and not (name and was_defined and not is_defined)


def _list_values(test: n.Node) -> list[n.Node]:
    if isinstance(test, n.Call) and len(test.args) > 3:
        return [arg for arg in test.args if isinstance(arg, n.Literal)]
    is_typed = isinstance(test, n.Call) and test.name in ("isinstance", "startswith", "endswith") and test.args
    if not (is_typed or (isinstance(test, n.Operation) and test.op in ("in", "not in", "==", "!="))):
        return []
    last = test.children[-1]
    return last.items if isinstance(last, n.Collection) else [last]


def _find_lost_else_branches(revision: Revision) -> Iterator[Hit]:
    for old in revision.lost(n.If):
        if not old.otherwise or not old.otherwise.statements or find_exit(old.then) or revision.is_workaround(old):
            continue
        first = old.otherwise.statements[0]
        same = (branch for branch in revision.gained_ifs.get(old.condition.key, ()) if branch.then.key == old.then.key)
        if isinstance(first, n.If) or is_logging(first) or not any(branch.otherwise is None for branch in same):
            continue
        condition, did = quote(old.condition), quote_start(first)
        if not revision.is_lost(first) and revision.new_keys[first.key]:
            title, consequence = "lost an `else`", f"{did} now runs when {condition} holds, too."
        elif not revision.has_moved(first) and not any(revision.gained(n.Assign)):
            title, consequence = f"no longer handles the case that {condition} is false", f"It used to run {did} then."
        else:
            continue
        title = f"{describe(revision)} {title}"
        yield Hit.at(revision.comparison.old, first, title, consequence=consequence, identity=old.condition.key)


def _find_lost_switch_cases(revision: Revision) -> Iterator[Hit]:
    if any(revision.is_gained(value) for case in revision.after.find(n.SwitchCase) for value in case.values):
        return
    remaining = {switch.subject.key for switch in revision.after.find(n.Switch) if switch.subject}
    for switch in revision.lost(n.Switch):
        lost = [value for case in switch.cases for value in case.values if _is_dropped(value, revision)]
        if lost and switch.subject and switch.subject.key in remaining and not revision.new_helpers:
            title = f"{describe(revision)} no longer handles the case {quote(lost[0])}"
            consequence = f"When {quote(switch.subject)} has that value, it now takes the default path."
            yield Hit.at(revision.comparison.old, lost[0], title, consequence=consequence, cwe=478)


RULE = FileRule(
    name="case-no-longer-handled",
    summary="A branch for a special case was removed, and that case can still arrive.",
    reason="The special case is now treated like any other.",
    advice="Put the branch back, unless the case can no longer occur.",
    confidence=0.35,
    check=check,
    bad=[
        Example({"urls.py": """
             def absolute(url):
            -    if url.startswith("//"):  <- minor
            -        url = "https:" + url
                 return parse(url)
        """}),
        Example({"Units.java": """
             class Units {
                 int seconds(char unit) {
                     switch (unit) {
                         case 'm': return 60;
            -            case 'h': return 3600;  <- minor
                         default: return 1;
                     }
                 }
             }
        """}),
    ],
    near_misses=[
        Example({"mail.py": """
             def user_of(address):
            -    if "@" in address:
            -        address = address[: address.index("@")]
            -    return address.lower()
            +    return address.partition("@")[0].lower()
        """}),
        Example({"roles.go": """
             package roles
             func Has(roles []string, wanted string) bool {
            -    for _, role := range roles {
            -        if role == wanted {
            -            return true
            -        }
            -    }
            -    return false
            +    return slices.Contains(roles, wanted)
             }
        """}),
        Example({"text.py": """
             def read(data):
            -    if sys.version_info < (3,):
            -        data = data.decode()
                 return parse(data)
        """}),
    ],
)  # fmt: skip
