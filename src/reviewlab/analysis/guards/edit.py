"""A changed function with the values of both versions numbered alike, so that they can be compared by meaning."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import product

from reviewlab.analysis.cfg.flow import analyse_flow
from reviewlab.analysis.compare.checks import Check, is_logging
from reviewlab.analysis.compare.revision import Revision
from reviewlab.analysis.guards.formulas import Atom, Term, list_atoms
from reviewlab.analysis.guards.values import Values, name_term
from reviewlab.analysis.languages.control_flow import is_optional_link
from reviewlab.analysis.memo import Memo
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by, index_by

_MAX_RENAME_TRIALS = 64
_COMPARISONS = ("==", "!=", "is", "is not", "in", "not in", "<", "<=", ">", ">=", "instanceof")


class Edit(Memo):
    """Get it with `revision.shared(Edit)`. It builds two control-flow graphs, so test something cheap first."""

    def __init__(self, revision: Revision) -> None:
        super().__init__()
        self.revision = revision
        language = revision.comparison.new.document.language
        self.old = Values(analyse_flow(revision.before, language), {})
        self.renames = _find_renames(revision)
        aliases = {name_term(new): name_term(old) for old, new in self.renames.items()}
        aliases |= {name_term(name): self.old.term(literal) for name, literal in _find_parameterised(revision)}
        self.new = Values(analyse_flow(revision.after, language), aliases)

    @cached_property
    def lost_checks(self) -> list[Check]:
        """The tests that are gone, and not merely spelt another way."""
        old, new = self._atoms
        return [
            check for check in self.revision.lost_checks if old[key := list_compared(self.old, check.node)] > new[key]
        ]

    @cached_property
    def gained_checks(self) -> list[Check]:
        old, new = self._atoms
        return [
            check for check in self.revision.gained_checks if new[key := list_compared(self.new, check.node)] > old[key]
        ]

    @cached_property
    def _atoms(self) -> list[Counter[frozenset[Atom]]]:
        sides = (self.old, self.revision.old_checks), (self.new, self.revision.new_checks)
        return [Counter(list_compared(values, check.node) for check in checks) for values, checks in sides]

    def is_written(self, node: n.Node) -> bool:
        """Whether a node of the new function computes something that the old one did not."""
        return self.revision.is_gained(node) and self.new.term(node) not in self.old.terms

    @cached_property
    def written(self) -> list[n.Node]:
        """The nodes that the change wrote, outside calls that only log."""
        logged = {node for call in self.revision.has(n.Call) if is_logging(call) for node in call.walk()}
        return [node for node in self.revision.gained_nodes if node not in logged and self.is_written(node)]

    def list_new_tests(self, subjects: Iterable[Term]) -> list[n.Node]:
        """The conditions, comparisons and cases about these values that the change wrote."""
        return [node for subject in subjects for node in self._tests_by_subject.get(subject, ())]

    def list_calls(self, subjects: Iterable[Term]) -> list[n.Call]:
        """The new function's calls that are given one of these values or are made on it. Logging does not count."""
        return [call for subject in subjects for call in self._calls_by_subject.get(subject, ())]

    @cached_property
    def _tests_by_subject(self) -> dict[Term, list[n.Node]]:
        revision = self.revision
        # Of two tests alike, one may have been merged into the other, which then stands in a new place.
        lost, added = {check.form for check in self.lost_checks}, revision.comparison.file.added
        gained = (check for check in revision.new_checks if revision.is_gained(check.holder))
        moved = [check for check in gained if check.form in lost and check.node.line in added]
        tests = [check.node for check in (*self.gained_checks, *moved)]
        tests += filter(_is_a_comparison, self.written)
        # The key of `a?.()` is that of `a()`, so only its text shows that it is new.
        links = (node for node in revision.has(n.Call) if node.line in added and node.text not in revision.before.text)
        tests += (link.children[0] for link in (*revision.gained_nodes, *links) if is_optional_link(link))
        tests += (switch.subject for switch in revision.has(n.Switch) if switch.subject and self._gains_a_case(switch))
        return index_by(tests, self.new.list_subjects)

    def _gains_a_case(self, switch: n.Switch) -> bool:
        values = (value for case in switch.cases for value in case.values)
        return not self.revision.had(n.Switch) or any(map(self.revision.is_gained, values))

    @cached_property
    def _calls_by_subject(self) -> dict[Term, list[n.Call]]:
        return index_by((call for call in self.revision.has(n.Call) if not is_logging(call)), self.new.list_subjects)


def list_compared(values: Values, test: n.Node) -> frozenset[Atom]:
    """What a test compares, whichever way round it asks."""
    return frozenset(list_atoms(values.read(test)))


def _is_a_comparison(node: n.Node) -> bool:
    """The operands of `not (a and b)` are checks of their own, so it does not count."""
    if isinstance(node, n.Unary):
        return node.op == "not" and not isinstance(node.operand, n.Operation)
    return isinstance(node, n.Operation) and node.op in _COMPARISONS


def _list_declared(function: n.Function) -> dict[str, None]:
    """The parameters and variables of a function and of those nested in it, in order."""
    names = []
    for node in function.find(n.Node):
        if isinstance(node, n.Parameter):
            names.append(node.name)
        elif isinstance(node, n.Assign | n.Loop) and isinstance(node.target, n.Name | n.Collection):
            names += (name.id for name in node.target.find(n.Name))
    return dict.fromkeys(names)


def _find_parameterised(revision: Revision) -> Iterator[tuple[str, n.Node]]:
    """Each new parameter that a call is given in place of a literal, with that literal: it may still be that value."""
    fresh = set(revision.after.parameter_names) - set(revision.before.parameter_names)
    calls = {(call.callee.key, len(call.args)): call for call in revision.lost(n.Call)} if fresh else {}
    for call in revision.gained(n.Call):
        if old := calls.get((call.callee.key, len(call.args))):
            pairs = zip(map(n.dotted, call.args), old.args, strict=True)
            yield from ((name, given) for name, given in pairs if name in fresh and isinstance(given, n.Literal))


def _find_renames(revision: Revision) -> dict[str, str]:
    """The new name of each variable that has one: some expression is the same but for that name."""
    old_uses = group_by(revision.had(n.Name), lambda name: name.id)
    before, after = _list_declared(revision.before), _list_declared(revision.after)
    gone, fresh = [name for name in before if name not in after], [name for name in after if name not in before]
    is_small = len(gone) * len(fresh) <= _MAX_RENAME_TRIALS
    renames: dict[str, str] = {}
    for old, new in product(gone, fresh) if is_small else zip(gone, fresh, strict=False):
        keys = (use.parent.key.replace(f"Name {old!r}", f"Name {new!r}") for use in old_uses.get(old, ()) if use.parent)
        if old not in renames and any(revision.new_keys[key] for key in keys):
            renames[old] = new
    return renames
