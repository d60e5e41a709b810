"""The rule `failure-silenced`."""

from collections.abc import Iterator

from reviewlab.analysis.access.permissions import decides_access
from reviewlab.analysis.compare.checks import find_exit, is_logging
from reviewlab.analysis.compare.delegation import find_callee, in_new
from reviewlab.analysis.compare.removals import Removal
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import has_raise, list_statements_after
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.regressions._fixes import rewrite
from reviewlab.rules.regressions._removal_exemptions import HANDED_OVER, NEWLY_TESTED
from reviewlab.rules.rule import WITH_CONTROL_FLOW, FileContext, FileRule, Hit, describe, quote, quote_start
from reviewlab.rules.stated_intent import STATED_INTENT

_DOC_LINES = 4  # above a function, in which its comment may name an error
_DOCUMENTS_AN_ERROR = Pattern(r"@throws|:raises|Raises:")
_STATUS = Pattern(r"(?i)fail|error|invalid")  # a result that still tells the caller
_NOT_A_FAILURE = Pattern(r"NotImplemented\w*|UnsupportedOperationException|Stop(Async)?Iteration")


def check(context: FileContext) -> Iterator[Hit]:
    for revision in list_revisions(context):
        for old in revision.lost(n.Jump):
            if not (block := _find_same_block(revision, old)):
                continue
            removal, now = Removal(revision, old, block), find_exit(block)
            if isinstance(now, n.Jump) and _hides_the_error(revision, old, now):
                title = f"{describe(revision)} now runs {quote(now)} instead of raising an error"
                consequence = f"Callers who relied on {quote(old)} now continue as if the call had succeeded."
                details = {"fix": rewrite(revision, old, now), "consequence": consequence}
                yield Hit.at(context.new, now, title, exemption=find_exemption(_EXEMPTIONS, removal), **details)
            elif isinstance(branch := block.parent, n.If) and (following := _find_next(removal, branch)):
                title = f"{describe(revision)} no longer stops when {quote(branch.condition)}"
                details = {"consequence": f"It now goes on to {quote_start(following)}."}
                yield Hit.at(context.old, old, title, exemption=find_exemption(_EXEMPTIONS, removal), **details)


def _find_same_block(revision: Revision, old: n.Jump) -> n.Block | None:
    """The new version of the function body or the branch that the jump ended."""
    holder = old.parent.parent if old.parent else None
    if holder is revision.before:
        return revision.after.body
    if not isinstance(holder, n.If) or revision.is_lost(holder.condition):
        return None
    if len(same := revision.gained_ifs.get(holder.condition.key, [])) != 1:
        return None
    # A branch that was moved under another test, or gained an `else`, is part of a new design.
    if bool(same[0].otherwise) != bool(holder.otherwise) or _list_outer_tests(same[0]) != _list_outer_tests(holder):
        return None
    return same[0].then if old.parent is holder.then else same[0].otherwise


def _list_outer_tests(node: n.Node) -> list[str]:
    return [outer.condition.key for outer in node.ancestors() if isinstance(outer, n.If)]


def _hides_the_error(revision: Revision, old: n.Jump, now: n.Jump) -> bool:
    is_constant = now.kind == "return" and (now.value is None or isinstance(now.value, n.Literal))
    if now.value and _STATUS.search(now.value.text):
        return False
    is_failure = old.kind == "raise" and not _NOT_A_FAILURE.fullmatch(n.last_name(old.value))
    return is_constant and is_failure and now.line in revision.comparison.file.added


def _find_next(removal: Removal, branch: n.If) -> n.Node | None:
    """The statement after the branch that the jump used to skip, if the branch now runs into it."""
    revision, block, following = removal.revision, branch.then, next(list_statements_after(branch), None)
    if not following or block is not removal.new or any(block.find(n.Jump)) or revision.is_gained(following):
        return None
    if _gives_a_result(removal.old) and _gives_a_result(following):
        return None
    flow = in_new(revision, branch).flow
    last = block.statements[-1] if block.statements else branch
    return following if flow and flow.flow_around(branch).reaches(last, following) else None


def _gives_a_result(node: n.Node) -> bool:
    value = node.value if isinstance(node, n.Jump) and node.kind == "return" else None
    return value is not None and not isinstance(value, n.Literal | n.Collection)


def _list_written(removal: Removal) -> list[n.Node]:
    """The statements that the change put in the jump's place, less any that only log or leave."""
    block = removal.new
    written = filter(
        removal.revision.is_gained, block.children if isinstance(block.parent, n.If) else block.children[-2:]
    )
    return [statement for statement in written if not (is_logging(statement) or isinstance(statement, n.Jump))]


def _leaves(removal: Removal) -> bool:
    return isinstance(removal.new, n.Block) and find_exit(removal.new) is not None


def _is_dealt_with(removal: Removal) -> bool:
    """Whether the new statements may repair the case or raise: a callee that can be read must do one of those."""
    for statement in _list_written(removal):
        if not (callee := find_callee(in_new(removal.revision, statement))):
            return True
        raises = has_raise(callee.node)
        if raises or any(isinstance(assign.target, n.Attribute | n.Index) for assign in callee.node.find(n.Assign)):
            return True
    return False


def _declares_it(removal: Removal) -> bool:
    before, after, file = removal.revision.before, removal.revision.after, removal.revision.comparison.file
    documentation = (file.removed.get(line, "") for line in range(before.line - _DOC_LINES, removal.old.line))
    has_new_type = before.returns and after.returns != before.returns
    return _leaves(removal) and bool(has_new_type or any(map(_DOCUMENTS_AN_ERROR.search, documentation)))


def _is_about_access(removal: Removal) -> bool:
    holder = removal.old.enclosing(n.If)
    is_kept_open = not _leaves(removal)
    return is_kept_open and any(
        decides_access(check) for check in removal.revision.old_checks if check.holder is holder
    )


_EXEMPTIONS = (
    Exemption(
        "dealt-with",
        "the branch now does something else about the case",
        _is_dealt_with,
        Example({"wrap.py": """
             def wrap(text, indent, width):
                 if indent >= width:
            -        raise ValueError(indent)
            +        indent = width - 1
                 return fill(text, indent, width)
        """}),
    ),
    HANDED_OVER,
    Exemption(
        "result-declared",
        "its declared result, or the errors that it documents, change with it",
        _declares_it,
        Example({"units.py": """
            -def named(name) -> Unit:
            +def named(name) -> Unit | None:
                 if name not in KNOWN:
            -        raise KeyError(name)
            +        return None
                 return KNOWN[name]
        """}),
    ),
    Exemption(
        "about-access",
        "the test is a permission check, which the rules for those report",
        _is_about_access,
        Example({"admin.py": """
             def purge(user):
                 if not user.is_admin:
                     log.warning("denied")
            -        raise PermissionError
                 store.clear()
        """}),
    ),
    NEWLY_TESTED,
)  # fmt: skip


RULE = FileRule(
    name="failure-silenced",
    summary="Code that used to raise or stop on a bad case now carries on.",
    reason="Callers and the code that follows continue as if nothing had failed.",
    advice="Raise or stop again, unless every caller now checks the result.",
    cwe=391,
    exemptions=(*_EXEMPTIONS, *STATED_INTENT),
    languages=WITH_CONTROL_FLOW,
    check=check,
    bad=[
        Example({"Units.java": """
             class Units {
                 Unit named(String name) {
                     if (known.containsKey(name)) return known.get(name);
            -        throw new IllegalArgumentException(name);
            +        return null;  <- minor
                 }
             }
        """}),
        Example({"mail.py": """
             def send(message):
                 if not message.recipients:
                     log.warning("nobody to send to")
            -        return  <- minor
                 server.deliver(message)
        """}),
        Example({"units.py": """
            -def named(name):
            +def named(name, verbose=False):
                 if name not in KNOWN:
            -        raise KeyError(name)
            +        log.warning("unknown unit %s", name)
            +        return None  <- minor
                 return KNOWN[name]
        """}),
    ],
    near_misses=[
        Example({"units.py": """
             def named(name):
                 if name not in KNOWN:
            -        raise KeyError(name)
            +        raise ValueError(name)
                 return KNOWN[name]
        """}),
    ],
)  # fmt: skip
