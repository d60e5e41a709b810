"""The rule `guard-removed`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewlab.analysis.access.permissions import enforces_access
from reviewlab.analysis.compare.checks import Check, find_exit
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.languages.conditions import conditions_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.regressions._check_exemptions import EXEMPTIONS
from reviewlab.rules.regressions._lost_checks import CWES, find_lost_checks, name_function, report_loss
from reviewlab.rules.rule import WITH_CONTROL_FLOW, FileContext, FileRule, Hit, quote, quote_start

if TYPE_CHECKING:
    from reviewlab.analysis.guards.losses import Loss

_NAMES = {"null": "null check", "bounds": "bounds check", "type": "type check"}
_VALIDATOR = Pattern(
    r"(?i)^_*(validate|verify|check|ensure|require(?!(_once)?$)|assert)|^(Validate|Preconditions|Assert)\."
)


def check(context: FileContext) -> Iterator[Hit]:
    yield from map(_report_guard, find_lost_checks(context, "exit", "unwrapped", "assertion"))
    for revision in list_revisions(context):
        if calls := [call for call in revision.lost(n.Call) if _is_a_lost_validation(call, revision)]:
            from reviewlab.analysis.guards.partial_losses import find_lost_validations

            yield from map(_report_validation, find_lost_validations(revision, calls))
        if checks := _list_rearranged_null_checks(revision):
            from reviewlab.analysis.guards.partial_losses import find_outrun_checks

            yield from map(_report_outrun, find_outrun_checks(revision, checks))


def _report_guard(loss: "Loss") -> Hit:
    check, holder = loss.check, loss.check.holder
    condition, exposed = quote(check.condition), quote_start(loss.use)
    is_written_out = holder.source != check.condition.source  # and not a call that stands for an `if`
    if loss.kind == "exit" and isinstance(holder, n.If) and is_written_out and (leaving := find_exit(holder.then)):
        consequence = f"When {condition}, it used to stop with {quote(leaving)}. Now it goes on to {exposed}."
    else:
        consequence = f"{exposed} used to depend on {condition}. Now it runs either way."
    title = f"{name_function(loss.revision, loss.node)} lost the {_NAMES.get(check.kind, 'check')} {condition}"
    return report_loss(loss, title, consequence, cwe=CWES.get(check.kind))


def _list_rearranged_null_checks(revision: Revision) -> list[Check]:
    """The null checks that are still there, one for each value, where the check or a use of its value has moved."""
    lost = {check.tested.key for check in revision.lost_checks}
    checks = {check.tested.key: check for check in reversed(revision.old_checks) if check.kind == "null"}
    removed = revision.comparison.file.removed
    moved = {use.owner.key for use in revision.had(n.Attribute) if use.line in removed and not revision.is_lost(use)}
    return [check for key, check in checks.items() if key not in lost and (key in moved or check.node.line in removed)]


def _report_outrun(loss: "Loss") -> Hit:
    use, condition = quote(loss.use), quote(loss.check.condition)
    title = f"In {name_function(loss.revision, loss.node)}, the null check {condition} no longer protects {use}"
    return report_loss(loss, title, f"{use} used to depend on {condition}. Now it runs either way.", cwe=CWES["null"])


def _is_a_lost_validation(call: n.Call, revision: Revision) -> bool:
    path, own = n.dotted(call.callee), conditions_of(revision.comparison.new.document.language).validators
    is_named_so = _VALIDATOR.search(call.name) or _VALIDATOR.search(path) or own.fullmatch(path)
    is_gone = is_named_so and isinstance(call.parent, n.Block) and revision.has_fewer_calls_of(call.name)
    return bool(is_gone) and not enforces_access(call.callee)


def _report_validation(loss: "Loss") -> Hit:
    title = f"{name_function(loss.revision, loss.node)} lost the check {quote(loss.node)}"
    return report_loss(loss, title, f"Values that it used to refuse now reach {quote_start(loss.use)}.", cwe=20)


RULE = FileRule(
    name="guard-removed",
    summary="A null, bounds, empty or other check no longer stands before the code that it guarded.",
    reason="The input that the check kept out now reaches code that was not written for it.",
    advice="Put the check back, unless that input can no longer get here.",
    languages=WITH_CONTROL_FLOW,
    check=check,
    exemptions=EXEMPTIONS,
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
        Example({"Owners.java": """
             class Owners {
                 String name(@Nullable User user) {
            +        String name = user.name();
                     if (user == null) return "";  <- major
            -        String name = user.name();
                     return name;
                 }
             }
        """}),
        Example({"games.py": """
             class Game:
                 config: Config | None
                 def save(self):
            -        if self.config:  <- minor
            -            self.config.save()
            +        self.config.save()
        """}),
    ],
    near_misses=[
        Example({"app.php": """
             <?php
            -require_once __DIR__ . '/Validator.php';
             (new Validator())->run();
        """}),
        Example({"jobs.js": " function end(job, done) {\n-  if (done) done(job);\n+  done?.(job);\n }"}),
        Example({"tags.js": """
             function names(tags) {
            -  if (tags.length === 0) return [];
               return tags.map((tag) => tag.name);
             }
        """}),
        Example({"codes.js": """
             function widen(code) {
            -  if (code.length === 1) return "0" + code;
            -  return String(code);
            +  return String(code).padStart(2, "0");
             }
        """}),
        Example({"pages.py": """
             class Pager:
                 def __init__(self, size):
            +        if size < 1: raise ValueError(size)
                     self.size = size
                 def count(self, rows):
            -        if self.size < 1: raise ValueError(self.size)
                     return rows // self.size
        """}),
        Example({"tree.go": """
             package tree
             type Node struct{ size int }
             func (node *Node) Size() int {
            +    if node == nil { return 0 }
                 return node.size
             }
             func Weigh(root *Node) int {
            -    if root == nil { return 0 }
                 return 8 * root.Size()
             }
        """}),
        Example({"keys.go": """
             package keys
            -func derive(name string) (string, error) { return "k" + name, nil }
            +func derive(name string) string { return "k" + name }
             func Path(name string) string {
            -    key, err := derive(name)
            -    if err != nil { return "" }
            +    key := derive(name)
                 return "/" + key
             }
        """}),
        Example({"users.ts": """
             function displayName(user?: User) {
            -  if (!user) return undefined;
            -  return user.name;
            +  return user?.name;
             }
        """}),
        Example({"tags.go": """
             package tags
             func Show(tags []string) {
            -    if len(tags) > 0 {
            -        for _, tag := range tags { draw(tag) }
            -    }
            +    for _, tag := range tags { draw(tag) }
             }
        """}),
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
