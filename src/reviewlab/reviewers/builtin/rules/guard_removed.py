"""Checks that a change takes away from code that still needs them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from reviewlab.core.finding import Evidence
from reviewlab.reviewers.builtin.edit import Edit
from reviewlab.reviewers.builtin.protection.checks import is_logging, statements_after, variables_in, way_out
from reviewlab.reviewers.builtin.protection.losses import Loss, losses
from reviewlab.reviewers.builtin.protection.permissions import decides_access, enforces_access
from reviewlab.reviewers.builtin.protection.revision import Revision, revisions
from reviewlab.reviewers.builtin.rule import Example, FileRule, Hit, code
from reviewlab.syntax import nodes as n

_CWES = {"null": 476, "bounds": 1284, "empty": 754, "presence": 754}
_NAMES = {"null": "null check", "bounds": "bounds check", "type": "type check"}
_MAY_GIVE_NULL = {"get", "getenv", "match", "search", "fullmatch", "first", "fetchone", "poll", "peek", "getParameter", "getHeader", "readLine", "getProperty", "find", "querySelector", "getElementById"}  # fmt: skip
_VALIDATOR = re.compile(r"(?i)^_*(validate|verify|check|ensure|require|assert)|^(Validate|Preconditions|Assert)\.")


def _plain_losses(edit: Edit, *ways: str) -> Iterator[Loss]:
    return (loss for loss in losses(edit) if loss.way in ways and not decides_access(loss.check))


def check_guards(edit: Edit) -> Iterator[Hit]:
    for loss in _plain_losses(edit, "exit", "unwrapped", "assertion"):
        yield _guard_hit(loss)
    for revision in revisions(edit):
        yield from _validations(revision)


def _guard_hit(loss: Loss) -> Hit:
    check, edit, holder = loss.check, loss.revision.edit, loss.check.holder
    condition, exposed = code(check.condition), code(_first_line(loss.unchecked_use or loss.exposed))
    if loss.way == "exit" and isinstance(holder, n.If) and (leaving := way_out(holder.then)):
        consequence = f"When {condition}, it used to stop with {code(leaving)}. Now it goes on to {exposed}."
    else:
        consequence = f"{exposed} used to depend on {condition}. Now it runs either way."
    title = f"{loss.revision.subject} lost the {_NAMES.get(check.kind, 'check')} {condition}"
    hit = edit.old.hit(check.condition, title, consequence=consequence, cwe=_CWES.get(check.kind))
    return _with_null_evidence(hit, loss)


def _first_line(node: n.Node) -> str:
    return node.text.split("\n")[0]


def _with_null_evidence(hit: Hit, loss: Loss) -> Hit:
    """It blocks only where the new code both shows that the value can be null and uses it unchecked."""
    revision, value, use = loss.revision, loss.check.tested, loss.unchecked_use
    is_reached_into = isinstance(use, n.Attribute | n.Index) and use.owner.key == value.key
    if not (use and is_reached_into and (origin := _null_origin(revision, value, use))):
        return hit
    new = revision.edit.new
    evidence: tuple[Evidence, ...] = (new.evidence(origin, "it can be null"), new.evidence(use, "it is used unchecked"))
    consequence = f"{code(value)} can be null here, and {code(use)} then fails."
    return replace(hit, severity="major", cwe=476, evidence=evidence, consequence=consequence)


def _null_origin(revision: Revision, value: n.Node, use: n.Node) -> n.Node | None:
    assigned = [x for x in revision.after.find(n.Assign) if x.target.key == value.key and x.offset < use.offset]
    if assigned:
        given = assigned[-1].value
        has_default = (
            isinstance(given, n.Call) and given.name in ("get", "getenv", "getProperty") and len(given.args) > 1
        )
        is_lookup = isinstance(given, n.Call) and given.name in _MAY_GIVE_NULL and not has_default
        return assigned[-1] if is_lookup or n.is_null(given) else None
    for each in revision.after.parameters:
        declared = " ".join([each.type, *(x.text for x in each.decorators)])
        if each.name == n.dotted(value) and (
            n.is_null(each.default) or re.search(r"Optional\[|None|Nullable|null", declared)
        ):
            return each
    return None


def _validations(revision: Revision) -> Iterator[Hit]:
    if revision.is_reworked or revision.new_calls:
        return
    for call in revision.lost(n.Call):
        is_validator = _VALIDATOR.search(call.name) or _VALIDATOR.search(n.dotted(call.callee))
        if not (is_validator and isinstance(call.parent, n.Block) and revision.has_fewer_calls_of(call.name)):
            continue
        names = {name for each in call.args for name in variables_in(each)}
        users = (each for each in statements_after(call) if not names.isdisjoint(variables_in(each)))
        is_gone = not (revision.is_called_more_elsewhere(call.name) or enforces_access(call.callee))
        if is_gone and (user := revision.survivor(users)):
            consequence = f"Values that it used to refuse now reach {code(_first_line(user))}."
            yield revision.edit.old.hit(
                call, f"{revision.subject} lost the check {code(call)}", consequence=consequence, cwe=20
            )


def check_conditions(edit: Edit) -> Iterator[Hit]:
    for loss in _plain_losses(edit, "weakened"):
        check = loss.check
        title = f"A condition in {loss.revision.subject} no longer tests {code(check.node)}"
        consequence = f"{code(loss.exposed)} now decides alone, so the cases that {code(check.node)} set apart take the other path."
        hit = edit.old.hit(check.node, title, consequence=consequence, cwe=_CWES.get(check.kind))
        yield _with_null_evidence(hit, loss)


def check_cases(edit: Edit) -> Iterator[Hit]:
    for loss in _plain_losses(edit, "branch", "adjustment", "fallback"):
        holder, condition = loss.check.holder, code(loss.check.condition)
        first = next(iter(holder.then.statements), holder) if isinstance(holder, n.If) else holder.parent or holder
        did = code(_first_line(first))
        then = (
            "does nothing for it"
            if loss.exposed is loss.revision.after
            else f"goes straight to {code(_first_line(loss.exposed))}"
        )
        consequence = f"In that case it used to run {did}. Now it {then}."
        title = f"{loss.revision.subject} no longer handles the case {condition}"
        yield _with_null_evidence(edit.old.hit(loss.check.condition, title, consequence=consequence), loss)
    for revision in revisions(edit):
        yield from _listed_cases(revision)
        if not revision.is_reworked:
            yield from [*_switch_cases(revision), *_else_branches(revision)]


def _listed_cases(revision: Revision) -> Iterator[Hit]:
    """A value taken out of `x in (a, b)`, or out of the like in a call."""
    for old, new in product(revision.lost_checks, revision.gained_checks):
        before, after = ([x for x in each.node.walk() if isinstance(x, n.Literal)] for each in (old, new))
        gone = [each for each in before if each.key not in {x.key for x in after} and not revision.has_moved(each)]
        is_listed = (
            len(before) > 1
            and len({each.parent for each in before}) == 1
            and (old.kind == "presence" or len(before) > 3)
        )
        if is_listed and gone and after and len(after) + len(gone) == len(before) and old.subjects == new.subjects:
            title = f"{revision.subject} no longer handles the case {code(gone[0])}"
            yield revision.edit.old.hit(gone[0], title, consequence=f"That value no longer counts in {code(new.node)}.")


def _else_branches(revision: Revision) -> Iterator[Hit]:
    for old in revision.lost(n.If):
        if not old.otherwise or not old.otherwise.statements or way_out(old.then) or revision.is_stopgap(old):
            continue
        first = old.otherwise.statements[0]
        same = (x for x in revision.gained(n.If) if x.condition.key == old.condition.key and x.then.key == old.then.key)
        if isinstance(first, n.If) or is_logging(first) or not any(each.otherwise is None for each in same):
            continue
        condition, did = code(old.condition), code(_first_line(first))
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
    if any(revision.is_gained(x) for arm in revision.after.find(n.Arm) for x in arm.values):
        return
    remaining = {each.subject.key for each in revision.after.find(n.Switch) if each.subject}
    for switch in revision.lost(n.Switch):
        lost = [x for arm in switch.arms for x in arm.values if revision.is_lost(x) and not revision.has_moved(x)]
        if lost and switch.subject and switch.subject.key in remaining and not revision.new_helpers:
            title = f"{revision.subject} no longer handles the case {code(lost[0])}"
            consequence = f"When {code(switch.subject)} has that value, it now takes the default path."
            yield revision.edit.old.hit(lost[0], title, consequence=consequence, cwe=478)


RULES = [
    FileRule(
        name="guard-removed",
        summary="A null, bounds, empty or other check was removed, and the code that it guarded is still there.",
        reason="The input that the check kept out now reaches code that was not written for it.",
        advice="Put the check back, unless that input can no longer get here.",
        check=check_guards,
        bad=[
            Example({"users.py": """
                 def display_name(users, key):
                     user = users.get(key)
                -    if user is None:
                -        return "unknown"
                     return user.name
            """}),
            Example({"Ring.java": """
                 class Ring {
                     int at(int index) {
                -        if (index < items.length) {
                -            return items[index];
                -        }
                -        return -1;
                +        return items[index];
                     }
                 }
            """}),
            Example({"Tag.java": """
                 class Tag {
                     Tag(String name) {
                -        Objects.requireNonNull(name);
                         this.name = name;
                     }
                 }
            """}),
            Example({"cart.js": """
                 function first(items) {
                -  if (items.length === 0) return null;
                   return items[0].id;
                 }
            """}),
            Example({"load.go": """
                 package load
                 func Size(name string) (int64, error) {
                     info, err := os.Stat(name)
                -    if err != nil {
                -        return 0, err
                -    }
                     return info.Size(), err
                 }
            """}),
        ],
        near_misses=[
            Example({"users.py": """
                -def display_name(user):
                -    if user is None:
                +def display_name(person):
                +    if person is None:
                         return "unknown"
                -    return user.name
                +    return person.name
            """}),
            Example({"users.py": """
                 def display_name(user):
                -    if user is None:
                -        return "unknown"
                -    return user.name
                +    return user.name if user is not None else "unknown"
            """}),
            Example({"users.py": """
                -def greet(user, title):
                -    if title is not None:
                -        send(title.upper())
                +def greet(user):
                     send(user.name)
            """}),
            Example({"Tag.java": """
                 class Tag {
                     Tag(String name) {
                -        if (name == null) throw new NullPointerException();
                +        Objects.requireNonNull(name);
                         this.name = name;
                     }
                 }
            """}),
        ],
    ),
    FileRule(
        name="condition-weakened",
        summary="A condition lost one of its tests, and nothing took its place.",
        reason="The cases that the lost test set apart now take the other path.",
        advice="Put the test back, unless the rest of the condition implies it.",
        confidence=0.4,
        check=check_conditions,
        bad=[
            Example({"progress.py": """
                 def is_running(done, target):
                -    return target is not None and done < target
                +    return done < target
            """}),
            Example({"Reader.java": """
                 class Reader {
                     void skip() {
                -        while (at < text.length() && text.charAt(at) == ' ') at++;
                +        while (text.charAt(at) == ' ') at++;
                     }
                 }
            """}),
        ],
        near_misses=[
            Example({"progress.py": """
                 def report(done, target):
                -    if target is not None and done < target:
                +    if target is None:
                +        return
                +    if done < target:
                         draw(done)
            """}),
        ],
    ),
    FileRule(
        name="case-no-longer-handled",
        summary="A branch for a special case was removed, and that case can still arrive.",
        reason="The special case is now treated like any other.",
        advice="Put the branch back, unless the case can no longer occur.",
        confidence=0.35,
        check=check_cases,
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
            Example({"text.py": """
                 def read(data):
                -    if sys.version_info < (3,):
                -        data = data.decode()
                     return parse(data)
            """}),
        ],
    ),
]  # fmt: skip
