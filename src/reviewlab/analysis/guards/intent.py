"""Signs that a test was removed on purpose. None counts against a value that is shown to be null where it is used."""

import re

from reviewlab.analysis.compare.change_index import find_identifiers
from reviewlab.analysis.compare.checks import find_exit
from reviewlab.analysis.compare.revision import list_revisions
from reviewlab.analysis.guards.edit import Edit
from reviewlab.analysis.guards.formulas import Term
from reviewlab.analysis.guards.losses import Loss
from reviewlab.analysis.guards.origins import find_null_origin, is_declared_non_null
from reviewlab.analysis.guards.rechecks import decides_whether
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.paths import is_source

# How many lines a change may write and still be about the removal. The less that shows harm, the fewer.
_MAX_WRITTEN_IF_HARMFUL = 12
_MAX_WRITTEN = 3
_MAX_FILES = 2
_MAX_STATEMENTS = 6  # in a branch that is a special case, as against a feature


def is_about_the_platform(loss: Loss) -> bool:
    platform = loss.edit.old.idioms.platform
    return any(platform.fullmatch(n.dotted(node)) for node in loss.check.node.walk()) and not loss.failure


def _shows_harm(loss: Loss) -> bool:
    """Whether a use fails on the input, or the input was refused as wrong and is now passed on."""
    if loss.failure:
        return not is_declared_non_null(loss)
    return loss.kind == "default" or (_was_refused(loss) and (_is_an_error(loss) or _is_passed_on(loss)))


def _is_an_error(loss: Loss) -> bool:
    """Whether the value is an error that came with other results, which are now used whatever it says."""
    return any(step.position for value in loss.tested for step in loss.edit.old.flow.definitions_of(value))


def _is_passed_on(loss: Loss) -> bool:
    return bool(loss.edit.list_calls(loss.subjects))


def _was_refused(loss: Loss) -> bool:
    holder, idioms = loss.check.holder, loss.edit.old.idioms
    if loss.kind != "exit" or not isinstance(holder, n.If):
        return loss.kind == "validation"
    leaving = find_exit(holder.then)
    if not isinstance(leaving, n.Jump) or leaving.kind == "raise":
        return True
    return any(idioms.refusals.fullmatch(n.dotted(node)) for node in leaving.walk())


def is_replaced(loss: Loss) -> bool:
    """Whether the change wrote another condition or operation in the test's place, or other code for all after it."""
    if _shows_harm(loss):
        return False
    edit, exposed = loss.edit, loss.exposed
    if loss.kind not in ("weakened", "value") and loss.subjects & edit.shared(_list_handled_anew):
        return True
    if exposed is loss.revision.after:
        line = loss.revision.comparison.file.new_line_at(loss.check.holder.line)
        known = edit.shared(_list_old_labels)
        return any(node.line >= line and node.label not in known for node in edit.written)
    around = {exposed, *exposed.ancestors()}
    tests = (check for check in edit.gained_checks if loss.kind != "value" or check.node is not exposed)
    return any(check.condition in around or decides_whether(edit.new, check.node, exposed) for check in tests)


def _list_handled_anew(edit: Edit) -> set[Term]:
    """The values that go to a call or an assignment of a new kind, which may well cover the input that was tested."""
    handled: set[Term] = set()
    known, idioms = edit.shared(_list_old_labels), edit.new.idioms
    for node in edit.written:
        if isinstance(node, n.Call) and not idioms.inert_calls.fullmatch(n.dotted(node.callee)):
            is_new = any(part.label not in known for part in (node.callee, *node.keywords))
        else:
            is_new = isinstance(node, n.Assign) and node.op in ("??=", "||=")
        if is_new:
            handled |= edit.new.list_subjects(node)
    return handled


def is_needless(loss: Loss) -> bool:
    """Whether the code that it stood around reads the value only through `?.`."""
    if loss.failure or loss.kind != "unwrapped" or loss.check.kind not in ("null", "bounds", "empty"):
        return False
    reads = (read.owner for read in loss.exposed.find(n.Attribute) if read.optional)
    owners = (read.owner if isinstance(read, n.Index) else read for read in reads)
    return any(loss.edit.new.term(owner) in loss.subjects for owner in owners)


def is_returned_directly(loss: Loss) -> bool:
    """Whether the test only handed a call's error to the caller, and the function now returns that call."""
    holder, tested = loss.check.holder, loss.check.tested
    leaving = find_exit(holder.then) if isinstance(holder, n.If) else None
    if not (isinstance(leaving, n.Jump) and leaving.value and leaving.value.key == tested.key):
        return False
    earlier = (one for one in loss.revision.had(n.Assign) if one.target.key == tested.key)
    last = max((one for one in earlier if one.offset < tested.offset), key=lambda one: one.offset, default=None)
    returned = {jump.value.key for jump in loss.revision.gained(n.Jump) if isinstance(jump.value, n.Call)}
    return bool(last and last.value and last.value.key in returned)


def has_another_contract(loss: Loss) -> bool:
    """Whether the function now gives another type, or is handed the tested value inside another parameter."""
    before, after, check = loss.revision.before, loss.revision.after, loss.check
    if n.dotted(check.tested) in set(before.parameter_names) - set(after.parameter_names):
        return any(n.last_name(new.tested) == n.dotted(check.tested) for new in loss.edit.gained_checks)
    old, new = (set(find_identifiers(function.returns)) for function in (before, after))
    return not loss.failure and bool(old and new) and old.isdisjoint(new)


def _list_old_labels(edit: Edit) -> set[str]:
    return {node.label for node in edit.revision.old_nodes}


def has_moved(loss: Loss) -> bool:
    """Whether the test, or new code about the very value that it tested, is now somewhere else in the change."""
    if _is_tested_where_stored(loss):
        return True
    if _shows_harm(loss) or isinstance(loss.node, n.Name):
        return False
    comparison = loss.revision.comparison
    words = find_identifiers(loss.check.node.text) - loss.edit.old.semantics.builtins
    is_elsewhere = words and all(comparison.change_index.added.has_word(word, comparison.path) for word in words)
    return bool(is_elsewhere) or loss.revision.has_moved(loss.node)


def _is_tested_where_stored(loss: Loss) -> bool:
    """Whether a test of a field is now made by a function that sets the field, such as the constructor."""

    def spell(test: n.Node) -> str:
        return re.sub(r"\b(self|this)\.|\s", "", test.text)

    flow, comparison = loss.edit.old.flow, loss.revision.comparison
    fields = {n.last_name(value) for value in loss.tested if n.dotted(value) not in flow.assigned}
    others = (revision for revision in list_revisions(comparison) if revision is not loss.revision)
    return any(
        spell(check.node) == spell(loss.check.node) and isinstance(check.holder, n.If) and find_exit(check.holder.then)
        for other in others
        if any(isinstance(one.target, n.Attribute) and one.target.name in fields for one in other.has(n.Assign))
        for check in other.gained_checks
    )


def is_part_of_a_rework(loss: Loss) -> bool:
    """Whether the removal does not stand alone, and nothing that is left is certain to fail."""
    if find_null_origin(loss):
        return False
    index = loss.revision.comparison.change_index
    written = sum(index.written.values())
    if _shows_harm(loss):
        return written > _MAX_WRITTEN_IF_HARMFUL or (not loss.failure and _is_tested_anew(loss))
    gone = sum(isinstance(node.parent, n.Block) and loss.revision.is_lost(node) for node in loss.check.holder.walk())
    # A test, a document or a setting that changes along with it shows that the author knows of the new behaviour.
    is_only_code = all(is_source(path) and path not in index.tests for path in index.written)
    is_small = is_only_code and len(index.written) <= _MAX_FILES and written <= _MAX_WRITTEN
    return not is_small or gone > _MAX_STATEMENTS or len(loss.edit.gained_checks) > 1


def _is_tested_anew(loss: Loss) -> bool:
    """Whether the change adds a line that names the function to a test, and so knows of the new behaviour."""
    index, name = loss.revision.comparison.change_index, loss.revision.name
    return any(name in find_identifiers(index.added.texts.get(path, "")) for path in index.tests)
