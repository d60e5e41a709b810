"""Where a tested value comes from: whether it can be null, whether the change altered it, and whether it is gone."""

from reviewlab.analysis.cfg.graph import Step
from reviewlab.analysis.cfg.nullness import find_result
from reviewlab.analysis.compare.comparison import FileComparison
from reviewlab.analysis.compare.delegation import find_callee, in_new, is_changed
from reviewlab.analysis.compare.revision import list_revisions
from reviewlab.analysis.guards.edit import Edit
from reviewlab.analysis.guards.formulas import Term
from reviewlab.analysis.guards.losses import Loss
from reviewlab.analysis.languages.nulls import nulls_of
from reviewlab.analysis.nulls.results import find_null_result
from reviewlab.analysis.symbols.declarations import Declared
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by


def find_null_origin(loss: Loss) -> n.Node | None:
    """The new code which shows that the value of a use that fails on null can be null."""
    if not (failure := loss.failure) or not failure.is_on_null or loss.edit.new.idioms.is_vouched_for(failure.operand):
        return None
    steps = loss.edit.new.flow.definitions_of(failure.operand)
    # A test that only moved under another may still cover the one path that leaves the variable unset.
    for step in (step for step in steps if loss.kind != "outrun" or len(steps) == 1 or not n.is_null(step.value)):
        if isinstance(step.node, n.Parameter) and _admits_null(loss, step.node):
            return step.node
        if step.value and _can_give_null(loss, step.value, step.position) and not _is_superseded(loss, step, steps):
            return step.node.enclosing(n.Assign)
    is_nullable = loss.revision.comparison.new.symbols.type_of(failure.operand).is_nullable
    return failure.operand if not steps and (is_nullable or _can_give_null(loss, failure.operand, None)) else None


def _is_superseded(loss: Loss, origin: Step, steps: list[Step]) -> bool:
    """Whether another assignment runs under the very test that the use does, so that this one never gets there."""

    def list_tests(node: n.Node) -> set[tuple[Term, bool]]:
        return {(values.term(test.node), test.outcome) for test in values.flow.tests_at(node)}

    values, others = loss.edit.new, [step for step in steps if step is not origin]
    return bool(others) and any(
        list_tests(loss.use) & list_tests(step.node) - list_tests(origin.node) for step in others
    )


def _is_known_to_be_there(loss: Loss, lookup: n.Call) -> bool:
    """Whether a test of both the container and the key stands before a lookup."""
    values = loss.edit.new
    operands = set(map(values.term, filter(None, (lookup.receiver, *lookup.args))))
    return len(operands) > 1 and any(
        operands <= set(map(values.term, test.node.walk())) for test in values.flow.tests_at(lookup)
    )


def _admits_null(loss: Loss, parameter: n.Parameter) -> bool:
    is_nullable = nulls_of(loss.edit.new.flow.language).nullable_annotations.fullmatch
    is_marked = n.is_null(parameter.default) or any(is_nullable(n.last_name(each)) for each in parameter.decorators)
    return is_marked or loss.revision.comparison.new.symbols.parse_type(parameter.type, parameter).is_nullable


def _can_give_null(loss: Loss, value: n.Node, position: int | None) -> bool:
    symbols, result = loss.revision.comparison.new.symbols, find_result(loss.edit.new.resolve(value))
    if not isinstance(result, n.Call):
        options = result.children[1:] if isinstance(result, n.Conditional) else [result]
        return position is None and any(map(n.is_null, options))
    if _is_known_to_be_there(loss, result):
        return False
    if found := find_null_result(result, symbols, position):
        return not found.needs_error
    # The test for null is the author's word that this is a mapping's `get`, where nothing says what else it is.
    is_lookup = result.name == "get" and len(result.args) == 1 and result.receiver and not result.keywords
    return bool(is_lookup) and loss.check.kind == "null" and position is None and not symbols.callee(result)


def is_declared_non_null(loss: Loss) -> bool:
    """Whether the type of the value that fails on null says that it never is."""
    if not (failure := loss.failure) or not failure.is_on_null:
        return False
    if loss.edit.new.idioms.is_vouched_for(failure.operand):
        return True
    symbols, promises = loss.revision.comparison.new.symbols, loss.edit.new.idioms.promises_non_null
    parameters = (step.node for step in loss.edit.new.flow.definitions_of(failure.operand))
    annotations = [n.dotted(each) for one in parameters if isinstance(one, n.Parameter) for each in one.decorators]
    return any(map(promises.fullmatch, (symbols.type_of(failure.operand).text, *annotations)))


def has_another_origin(loss: Loss) -> bool:
    """Whether the change gives a tested value another source or type, or sets another way what the branch set."""
    if find_null_origin(loss):
        return False
    if loss.failure and _calls_changed_code(loss.edit, loss.failure.operand):
        return True
    values = list(loss.tested)
    if loss.kind in ("adjustment", "ignored", "else"):
        values += (assign.target for assign in loss.check.holder.find(n.Assign) if not assign.type)
    is_about_type = loss.check.kind in ("null", "empty", "type") or loss.kind in ("default", "validation")
    return any(_is_redefined(loss, value) or (is_about_type and _is_redeclared(loss.edit, value)) for value in values)


def _is_redefined(loss: Loss, value: n.Node) -> bool:
    edit, path, after = loss.edit, n.dotted(value), loss.revision.after
    names = [edit.renames.get(name, name) for name in {path.partition(".")[0], path} - {""}]
    places = after.body.statements[-1:] if loss.use is after else [loss.use]
    if (store := loss.use.enclosing(n.Assign)) and n.dotted(store.target) in names and not loss.failure:
        places += after.body.statements[-1:]  # what is left of the branch is now part of the definition
    steps = (step for place in places for name in names for step in edit.new.flow.definitions_of(place, name))
    is_field = path and path not in loss.revision.before.parameter_names and path not in edit.old.flow.private
    is_initialised = is_field and n.last_name(value) in loss.revision.comparison.shared(_list_initialised)
    return is_initialised or any(_is_new_definition(edit, step) for step in steps)


def _is_new_definition(edit: Edit, step: Step) -> bool:
    holder = next((node for node in step.node.ancestors() if not isinstance(node, n.Collection)), None)
    source = holder.iterable if isinstance(holder, n.Loop) else step.value
    if not holder or not source or isinstance(source, n.Function):
        return False
    # `x = 0` computes nothing new, and yet is new.
    is_plain = isinstance(holder, n.Assign) and isinstance(source, n.Literal | n.Collection | n.Name)
    is_set = is_plain and edit.revision.is_gained(holder) and step.path in edit.old.flow.assigned
    if isinstance(holder, n.Loop):
        is_set = step.path in edit.old.flow.assigned and source.key not in edit.shared(_list_old_iterables)
    return is_set or edit.is_written(source) or _calls_changed_code(edit, source)


def _list_old_iterables(edit: Edit) -> set[str]:
    return {loop.iterable.key for loop in edit.revision.had(n.Loop) if loop.iterable}


def _calls_changed_code(edit: Edit, value: n.Node) -> bool:
    callee = find_callee(in_new(edit.revision, find_result(value) or value))
    return callee is not None and is_changed(edit.revision, callee)


def _list_initialised(comparison: FileComparison) -> set[str]:
    """The fields and globals to which the change gives a value somewhere in the file."""
    sides = [
        {assign.key: assign for function in functions if function for assign in function.find(n.Assign)}
        for functions in ([pair.before for pair in comparison.pairs], [pair.after for pair in comparison.pairs])
    ]
    written = (assign for key, assign in sides[1].items() if key not in sides[0] and assign.value)
    fields = (assign for assign in written if not _declares_a_local(assign, comparison))
    # Go sets fields in a literal.
    built = (call for revision in list_revisions(comparison) for call in revision.gained(n.Call) if call.is_new)
    named = {keyword.name for call in built for keyword in call.keywords if keyword.line in comparison.file.added}
    return named | {n.last_name(assign.target) for assign in fields if not n.is_null(assign.value)}


def _declares_a_local(assign: n.Assign, comparison: FileComparison) -> bool:
    function = assign.enclosing(n.Function)
    declares = assign.type or not comparison.new.document.language.semantics.declares_variables
    return bool(declares and function and function.name) and isinstance(assign.target, n.Name)


def _is_redeclared(edit: Edit, value: n.Node) -> bool:
    """Whether a value has another type now, or a parameter another default or annotation."""
    revision = edit.revision
    before, after = ({one.name: one for one in side.parameters} for side in (revision.before, revision.after))
    if (name := n.dotted(value)) in before and name in after:
        return before[name].key != after[name].key
    if not (same := revision.new_by_key.get(value.key)) or not isinstance(value, n.Attribute | n.Name):
        return False
    old, new = revision.comparison.old.symbols.type_of(value), revision.comparison.new.symbols.type_of(same[0])
    return bool(old.text and new.text) and (old.text, old.is_nullable) != (new.text, new.is_nullable)


def is_undeclared(loss: Loss) -> bool:
    """Whether the change deletes a parameter, field, constant, type or function that the test read."""
    if find_null_origin(loss):
        return False
    comparison, edit = loss.revision.comparison, loss.edit
    parts = loss.node if loss.kind in ("weakened", "value", "case") else loss.check.condition
    for node in _list_names(edit, parts):
        name = n.last_name(node)
        if isinstance(node, n.Name) and name in edit.old.flow.assigned:
            is_kept = edit.renames.get(name, name) in edit.new.flow.assigned
            if name in loss.revision.before.parameter_names and not is_kept:
                return True
        else:
            symbol = comparison.old.symbols.resolve(node)
            if isinstance(symbol, Declared) and not symbol.is_local and _is_deleted(comparison, symbol):
                return True
    return _is_retired(loss, parts)


def _is_retired(loss: Loss, test: n.Node) -> bool:
    """Whether a string that a value was compared with has left the union that is its type."""
    if not (strings := {literal.value for literal in test.find(n.Literal) if isinstance(literal.value, str)}):
        return False
    from reviewlab.analysis.enums import list_choices

    old, new = loss.revision.comparison.old.symbols, loss.revision.comparison.new.symbols
    return any(
        strings <= {*list_choices(value, old)} - {*list_choices(same, new)}
        for value in loss.tested
        for same in loss.revision.new_by_key.get(value.key, [])[:1]
    )


def _list_names(edit: Edit, test: n.Node) -> list[n.Node]:
    """The names and members in an old test, and in what its variables stand for."""
    values = (edit.old.resolve(name) for name in test.find(n.Name))
    return [node for part in (test, *values) for node in part.walk() if isinstance(node, n.Name | n.Attribute)]


def _is_deleted(comparison: FileComparison, symbol: Declared) -> bool:
    project = comparison.new.symbols.project
    if symbol.path not in project.layout.changed and symbol.path not in comparison.old.symbols.project.layout.changed:
        return False
    file = project.file(comparison.path if symbol.path == comparison.file.old_path else symbol.path)
    if not file:
        return True
    owner, _, name = symbol.local_name.rpartition(".")
    found = file.resolve_name(owner) if owner else file.module
    return not (found.member(name) or found.member(name, "call") or file.resolve_name(symbol.local_name))


def is_dropped(loss: Loss) -> bool:
    """Whether the function no longer has a tested value that served for more than the test and its branches."""
    edit, holder = loss.edit, loss.check.holder
    for value in () if loss.failure or loss.kind == "default" else loss.tested:
        steps = edit.old.flow.definitions_of(value)
        # An error went with the call that gave it beside other results, or that call now has only one.
        if any(step.position and step.value and not _is_unpacked(edit, step.value) for step in steps):
            return True
        if not loss.revision.new_keys[value.key] and (term := edit.old.term(value)) not in edit.new.terms:
            uses = edit.shared(_index_old_reads).get(term, ())
            if any(not holder.offset <= use.offset < holder.end_offset for use in uses):
                return True
    return False


def _is_unpacked(edit: Edit, source: n.Node) -> bool:
    if not isinstance(source, n.Call):  # a lookup gives its second result only if asked
        return edit.old.term(source) in edit.new.terms
    values = (assign.value for assign in edit.revision.has(n.Assign) if isinstance(assign.target, n.Collection))
    return edit.old.term(source) in map(edit.new.term, filter(None, values))


def _index_old_reads(edit: Edit) -> dict[Term, list[n.Node]]:
    """The old expressions by their term, less those that only give a value a name or test it again."""

    def is_read(node: n.Node) -> bool:
        assign = node.enclosing(n.Assign) if isinstance(node.parent, n.Collection) else node.parent
        is_named = isinstance(assign, n.Assign) and isinstance(assign.target, n.Name | n.Collection)
        return isinstance(node, n.Name | n.Attribute | n.Call | n.Index) and not is_named and node not in tested

    tested = {node for check in edit.revision.old_checks for node in (check.node, *check.node.children)}
    return group_by(filter(is_read, edit.revision.old_nodes), edit.old.term)
