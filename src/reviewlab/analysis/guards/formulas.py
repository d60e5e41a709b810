"""Boolean formulas over comparisons of a value with a constant, and the sample inputs that make them true."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple, Union

Term = int  # equal for two expressions that have the same value
Constant = str | int | float | None
Case = Mapping[Term, Constant]  # an input: a sample value for some of the terms

_MAX_CASES = 32
_MAX_TRIALS = 2000
_OTHER = "\0other"  # a string that equals no constant


class Atom(NamedTuple):
    """A comparison. An `is_size` term is a length, and so is never negative."""

    term: Term
    op: Literal["==", "<", ">"]
    constant: Constant
    is_size: bool = False


class Junction(NamedTuple):
    """`not`, `and` or `or` of other formulas. An `and` of none is true, and an `or` of none false."""

    op: Literal["not", "and", "or"]
    parts: tuple["Formula", ...]


Formula = Union[Atom, "Junction"]


def negate(formula: Formula) -> Formula:
    return Junction("not", (formula,))


def all_of(*parts: Formula) -> Formula:
    return Junction("and", parts)


def any_of(*parts: Formula) -> Formula:
    return Junction("or", parts)


def differ(one: Formula, other: Formula) -> Formula:
    return any_of(all_of(one, negate(other)), all_of(negate(one), other))


def list_atoms(formula: Formula) -> list[Atom]:
    return [formula] if isinstance(formula, Atom) else [atom for part in formula.parts for atom in list_atoms(part)]


def evaluate(formula: Formula, case: Case) -> bool | None:
    """The formula's value, or None if the case does not decide it."""
    if isinstance(formula, Atom):
        return _compare(formula, case[formula.term]) if formula.term in case else None
    outcomes = {evaluate(part, case) for part in formula.parts}
    if formula.op == "not":
        return None if None in outcomes else False in outcomes
    decisive = formula.op == "or"
    return decisive if decisive in outcomes else None if None in outcomes else not decisive


def _compare(atom: Atom, value: Constant) -> bool | None:
    if atom.op == "==":
        return value == atom.constant
    if isinstance(value, int | float) and isinstance(atom.constant, int | float):
        return value < atom.constant if atom.op == "<" else value > atom.constant
    return None


def list_cases(formula: Formula) -> list[Case]:
    """Inputs for which the formula is true: each constant, its neighbours and null. A huge formula gets only some."""
    atoms: dict[Term, list[Atom]] = {}
    for atom in list_atoms(formula):
        atoms.setdefault(atom.term, []).append(atom)
    samples = [(term, _list_samples(own)) for term, own in atoms.items()]
    cases: list[Case] = []
    pending: list[dict[Term, Constant]] = [{}]
    for _ in range(_MAX_TRIALS):
        if not pending or len(cases) == _MAX_CASES:
            break
        if outcome := evaluate(formula, case := pending.pop()):
            cases.append(case)
        elif outcome is None and len(case) < len(samples):
            term, values = samples[len(case)]
            pending += ({**case, term: value} for value in reversed(values))
    return cases


def _list_samples(atoms: list[Atom]) -> list[Constant]:
    def list_near(constant: Constant) -> Iterator[Constant]:
        yield constant
        if not isinstance(constant, int | float):
            return
        yield constant + 1
        if is_ordered and (constant >= 1 or not is_size):
            yield constant - 1

    is_size, is_ordered = any(atom.is_size for atom in atoms), any(atom.op != "==" for atom in atoms)
    samples = dict.fromkeys(sample for atom in atoms for sample in list_near(atom.constant))
    return [*samples] if any(isinstance(sample, int | float) for sample in samples) else [*samples, _OTHER]
