"""The rule `case-no-longer-handled`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewlab.analysis.compare.revision import list_revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import Example
from reviewlab.rules.regressions._check_exemptions import EXEMPTIONS
from reviewlab.rules.regressions._lost_checks import find_lost_checks, name_function, report_loss
from reviewlab.rules.rule import WITH_CONTROL_FLOW, FileContext, FileRule, Hit, quote, quote_start

if TYPE_CHECKING:
    from reviewlab.analysis.guards.losses import Loss


def check(context: FileContext) -> Iterator[Hit]:
    yield from map(_report_branch, find_lost_checks(context, "branch", "adjustment", "ignored"))
    for revision in list_revisions(context):
        has_lost_else = any(old.otherwise and old.condition.key in revision.gained_ifs for old in revision.lost(n.If))
        if revision.lost_checks or revision.lost(n.SwitchCase) or has_lost_else:
            from reviewlab.analysis.guards import partial_losses

            for loss in partial_losses.find_lost_values(revision):
                yield _report_case(loss, f"That value no longer counts in {quote(loss.exposed)}.")
            for loss in partial_losses.find_lost_switch_cases(revision):
                consequence = f"When {quote(loss.check.node)} has that value, it now takes the default path."
                yield _report_case(loss, consequence, cwe=478)
            yield from map(_report_else, partial_losses.find_lost_else_branches(revision))


def _report_case(loss: "Loss", consequence: str, cwe: int | None = None) -> Hit:
    return report_loss(
        loss,
        f"{name_function(loss.revision, loss.node)} no longer handles the case {quote(loss.node)}",
        consequence,
        cwe=cwe,
    )


def _report_branch(loss: "Loss") -> Hit:
    holder = loss.check.holder
    first = next(iter(holder.then.statements), holder) if isinstance(holder, n.If) else holder.parent or holder
    is_last = loss.exposed is loss.revision.after
    then = "does nothing for it" if is_last else f"goes straight to {quote_start(loss.exposed)}"
    return _report_case(loss, f"In that case it used to run {quote_start(first)}. Now it {then}.")


def _report_else(loss: "Loss") -> Hit:
    condition, did = quote(loss.check.condition), quote_start(loss.node)
    if loss.exposed.key == loss.node.key:
        title, consequence = "lost an `else`", f"{did} now runs when {condition} holds, too."
    else:
        title, consequence = f"no longer handles the case that {condition} is false", f"It used to run {did} then."
    return report_loss(
        loss, f"{name_function(loss.revision, loss.node)} {title}", consequence, identity=loss.check.condition.key
    )


RULE = FileRule(
    name="case-no-longer-handled",
    summary="A branch for a special case was removed, and that case can still arrive.",
    reason="The special case is now treated like any other.",
    advice="Put the branch back, unless the case can no longer occur.",
    confidence=0.35,
    languages=WITH_CONTROL_FLOW,
    check=check,
    exemptions=EXEMPTIONS,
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
        Example({"flags.py": """
             def is_off(text):
            -    if text in ("0", "no", "off"):  <- minor
            +    if text in ("0", "off"):
                     return True
        """}),
        Example({"out.js": """
             function write(value) {
               if (value.isSmall) {
                 writeShort(value);
            -  } else {
            -    writeLong(value);  <- minor
               }
             }
        """}),
    ],
    near_misses=[
        Example({"jobs.go": """
             package jobs
             func Stop(job *Job) error {
            -    if err := job.Kill(); err != nil { return err }
            -    return nil
            +    return job.Kill()
             }
        """}),
        Example({"Dump.java": """
             class Dump {
                 void save(Row row) {
            -        Sink sink = null;
            -        try { sink = open(); sink.put(row); } finally { if (sink != null) sink.close(); }
            +        try (Sink sink = open()) { sink.put(row); }
                 }
             }
        """}),
        Example({"moves.ts": """
            -type Move = "up" | "down" | "stay";
            +type Move = "up" | "down";
             function step(move: Move) {
               switch (move) {
                 case "up": return 1;
            -    case "stay": return 0;
                 case "down": return -1;
               }
             }
        """}),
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
        Example({"mail.py": """
             def is_final(code):
            -    if code == 550:
            -        return True
            -    elif code == 553:
            -        return True
            -    return False
            +    return code in (550, 553)
        """}),
    ],
)  # fmt: skip
