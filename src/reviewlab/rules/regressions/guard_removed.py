"""The rule `guard-removed`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.checks import find_exit, find_variables
from reviewlab.analysis.compare.losses import Loss
from reviewlab.analysis.compare.permissions import enforces_access
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.regressions._lost_checks import CWES, add_null_evidence, find_lost_checks
from reviewlab.rules.rule import FileContext, FileRule, Hit, describe, quote, quote_start

_NAMES = {"null": "null check", "bounds": "bounds check", "type": "type check"}
_VALIDATOR = Pattern(r"(?i)^_*(validate|verify|check|ensure|require|assert)|^(Validate|Preconditions|Assert)\.")


def check(context: FileContext) -> Iterator[Hit]:
    for loss in find_lost_checks(context, "exit", "unwrapped", "assertion"):
        yield _report_guard(loss)
    for revision in list_revisions(context):
        yield from _find_lost_validations(revision)


def _report_guard(loss: Loss) -> Hit:
    check, context, holder = loss.check, loss.revision.comparison, loss.check.holder
    condition, exposed = quote(check.condition), quote_start(loss.unchecked_use or loss.exposed)
    if loss.kind == "exit" and isinstance(holder, n.If) and (leaving := find_exit(holder.then)):
        consequence = f"When {condition}, it used to stop with {quote(leaving)}. Now it goes on to {exposed}."
    else:
        consequence = f"{exposed} used to depend on {condition}. Now it runs either way."
    title = f"{describe(loss.revision)} lost the {_NAMES.get(check.kind, 'check')} {condition}"
    hit = Hit.at(context.old, check.condition, title, consequence=consequence, cwe=CWES.get(check.kind))
    return add_null_evidence(hit, loss)


def _find_lost_validations(revision: Revision) -> Iterator[Hit]:
    if revision.is_reworked or revision.new_calls:
        return
    for call in revision.lost(n.Call):
        is_validator = _VALIDATOR.search(call.name) or _VALIDATOR.search(n.dotted(call.callee))
        if not (is_validator and isinstance(call.parent, n.Block) and revision.has_fewer_calls_of(call.name)):
            continue
        names = {name for arg in call.args for name in find_variables(arg)}
        is_gone = not (revision.is_called_more_elsewhere(call.name) or enforces_access(call.callee))
        is_set_anew = any(not names.isdisjoint(find_variables(assign.target)) for assign in revision.gained(n.Assign))
        if is_gone and not is_set_anew and (user := revision.find_surviving_after(call, names)):
            consequence = f"Values that it used to refuse now reach {quote_start(user)}."
            title = f"{describe(revision)} lost the check {quote(call)}"
            yield Hit.at(revision.comparison.old, call, title, consequence=consequence, cwe=20)


RULE = FileRule(
    name="guard-removed",
    summary="A null, bounds, empty or other check was removed, and the code that it guarded is still there.",
    reason="The input that the check kept out now reaches code that was not written for it.",
    advice="Put the check back, unless that input can no longer get here.",
    check=check,
    bad=[
        Example({"users.py": """
             def display_name(users, key):
                 user = users.get(key)
            -    if user is None:  <- major
            -        return "unknown"
                 return user.name
        """}),
        Example({"Ring.java": """
             class Ring {
                 int at(int index) {
            -        if (index < items.length) {  <- minor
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
            -        Objects.requireNonNull(name);  <- minor
                     this.name = name;
                 }
             }
        """}),
        Example({"cart.js": """
             function first(items) {
            -  if (items.length === 0) return null;  <- minor
               return items[0].id;
             }
        """}),
        Example({"load.go": """
             package load
             func Size(name string) (int64, error) {
                 info, err := os.Stat(name)
            -    if err != nil {  <- minor
            -        return 0, err
            -    }
                 return info.Size(), err
             }
        """}),
        Example({"plots.py": """
             def plot(rows):
            -    if not find_spec("charts"):  <- minor
            -        raise RuntimeError("charts is not installed")
            +    require_module("fonts")
                 return draw(rows)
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
        Example({"plots.py": """
             def plot(rows):
            -    if not find_spec("charts"):
            -        raise RuntimeError("charts is not installed")
            +    require_module("charts")
                 return draw(rows)
        """}),
    ],
)  # fmt: skip
