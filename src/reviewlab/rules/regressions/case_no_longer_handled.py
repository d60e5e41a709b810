"""The rule `case-no-longer-handled`."""

from collections.abc import Iterator
from itertools import product

from reviewlab.analysis.compare.checks import is_logging, way_out
from reviewlab.analysis.compare.revision import Revision, revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.file_context import FileContext
from reviewlab.rules.regressions.lost_checks import plain_losses, with_null_evidence
from reviewlab.rules.rule import Example, FileRule, Hit, code, opening


def check(edit: FileContext) -> Iterator[Hit]:
    for loss in plain_losses(edit, "branch", "adjustment", "fallback"):
        holder, condition = loss.check.holder, code(loss.check.condition)
        first = next(iter(holder.then.statements), holder) if isinstance(holder, n.If) else holder.parent or holder
        did = opening(first)
        then = (
            "does nothing for it"
            if loss.exposed is loss.revision.after
            else f"goes straight to {opening(loss.exposed)}"
        )
        consequence = f"In that case it used to run {did}. Now it {then}."
        title = f"{loss.revision.subject} no longer handles the case {condition}"
        yield with_null_evidence(edit.old.hit(loss.check.condition, title, consequence=consequence), loss)
    for revision in revisions(edit):
        yield from _listed_cases(revision)
        if not revision.is_reworked:
            yield from [*_switch_cases(revision), *_else_branches(revision)]


def _listed_cases(revision: Revision) -> Iterator[Hit]:
    """A value taken out of `x in (a, b)` or `isinstance(x, (A, B))`."""
    if len(revision.fresh_checks) > 1:
        return
    lost, gained = ([x for x in side if _listed(x.node)] for side in (revision.lost_checks, revision.gained_checks))
    for old, new in product(lost, gained):
        before, after = _listed(old.node), {each.key for each in _listed(new.node)}
        gone = [each for each in before if each.key not in after and _is_dropped(each, revision)]
        is_same_test = old.subjects == new.subjects
        if (
            gone
            and after
            and not old.is_about_the_environment
            and len(after) + len(gone) == len(before)
            and is_same_test
        ):
            title = f"{revision.subject} no longer handles the case {code(gone[0])}"
            yield revision.edit.old.hit(gone[0], title, consequence=f"That one no longer counts in {code(new.node)}.")


def _is_dropped(value: n.Node, revision: Revision) -> bool:
    """False where the constant itself went too, so that the case can no longer arrive."""
    edit, name = revision.edit, n.last_name(value)
    was_defined, is_defined = edit.old.named(name), edit.new.named(name)
    return revision.is_lost(value) and not revision.has_moved(value) and not (name and was_defined and not is_defined)


def _listed(test: n.Node) -> list[n.Node]:
    if isinstance(test, n.Call) and len(test.args) > 3:
        return [each for each in test.args if isinstance(each, n.Literal)]
    is_typed = isinstance(test, n.Call) and test.name in ("isinstance", "startswith", "endswith") and test.args
    if not (is_typed or (isinstance(test, n.Operation) and test.op in ("in", "not in", "==", "!="))):
        return []
    last = test.children[-1]
    return last.items if isinstance(last, n.Collection) else [last]


def _else_branches(revision: Revision) -> Iterator[Hit]:
    for old in revision.lost(n.If):
        if not old.otherwise or not old.otherwise.statements or way_out(old.then) or revision.is_stopgap(old):
            continue
        first = old.otherwise.statements[0]
        same = (x for x in revision.gained_ifs.get(old.condition.key, ()) if x.then.key == old.then.key)
        if isinstance(first, n.If) or is_logging(first) or not any(each.otherwise is None for each in same):
            continue
        condition, did = code(old.condition), opening(first)
        if not revision.is_lost(first) and revision.new_keys[first.key]:
            title, consequence = "lost an `else`", f"{did} now runs when {condition} holds, too."
        elif not revision.has_moved(first) and not any(revision.gained(n.Assign)):
            title, consequence = f"no longer handles the case that {condition} is false", f"It used to run {did} then."
        else:
            continue
        yield revision.edit.old.hit(
            first, f"{revision.subject} {title}", consequence=consequence, identity=old.condition.key
        )


def _switch_cases(revision: Revision) -> Iterator[Hit]:
    if any(revision.is_gained(x) for arm in revision.after.find(n.SwitchCase) for x in arm.values):
        return
    remaining = {each.subject.key for each in revision.after.find(n.Switch) if each.subject}
    for switch in revision.lost(n.Switch):
        lost = [x for arm in switch.arms for x in arm.values if _is_dropped(x, revision)]
        if lost and switch.subject and switch.subject.key in remaining and not revision.new_helpers:
            title = f"{revision.subject} no longer handles the case {code(lost[0])}"
            consequence = f"When {code(switch.subject)} has that value, it now takes the default path."
            yield revision.edit.old.hit(lost[0], title, consequence=consequence, cwe=478)


RULES = [
    FileRule(
        name="case-no-longer-handled",
        summary="A branch for a special case was removed, and that case can still arrive.",
        reason="The special case is now treated like any other.",
        advice="Put the branch back, unless the case can no longer occur.",
        confidence=0.35,
        check=check,
        bad=[
            Example({"urls.py": """
                 def absolute(url):
                -    if url.startswith("//"):
                -        url = "https:" + url
                     return parse(url)
            """}),
            Example({"Units.java": """
                 class Units {
                     int seconds(char unit) {
                         switch (unit) {
                             case 'm': return 60;
                -            case 'h': return 3600;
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
    ),
]  # fmt: skip
