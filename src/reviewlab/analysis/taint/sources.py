"""Makes the values that input starts as."""

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint.frame import Frame
from reviewlab.analysis.taint.hints import is_password
from reviewlab.analysis.taint.models import Source
from reviewlab.analysis.taint.values import Taint, TaintStep, Value, make_source


def read_source(frame: Frame, node: n.Node, names: tuple[str, ...], first: Value | None = None) -> Value | None:
    """The input that an expression of these names gives, if it is a source. `first` is a call's first argument."""
    if frame.run.seed == "password":
        return None
    for source in frame.run.models.sources.find(names):
        is_sought = source.origin != "argument" or frame.run.seed == "argument"
        is_given = not source.given or (
            first and not first.taints and any(one.endswith(source.given) for one in first.names)
        )
        if source.is_path and _has_fixed_route(frame.stack[0]):
            return None
        if is_sought and is_given and (not source.when or (first and first.constant in source.when)):
            return make_input(source, node).add_names(*names)
    return None


def _has_fixed_route(handler: n.Function) -> bool:
    patterns = [call.args[0].text for call in handler.decorators if isinstance(call, n.Call) and call.args]
    return any("/" in pattern for pattern in patterns) and not any(sign in "".join(patterns) for sign in "<{*")


def make_input(source: Source, node: n.Node, note: str = "") -> Value:
    cleared = frozenset(source.safe_for if source.is_structured else (*source.safe_for, "nosql"))
    steps = (TaintStep(node, note or source.note),)
    doubts = tuple((kind, source.doubt) for kind in source.doubted_for)
    taint = Taint(source.origin, steps, cleared, only=source.only, doubted_for=doubts)
    return Value((taint,)).mark_uncertain("" if doubts else source.doubt)


def mark_password(frame: Frame, node: n.Node, name: object, value: Value) -> Value:
    """The value of a parameter, field or entry, as a password if that is sought and its name says so."""
    if frame.run.seed != "password" or value.taints or not (isinstance(name, str) and is_password(name)):
        return value
    return value.add_taints(make_source("password", node, "The password is read here").taints)
