"""The calls that acquire a resource or a lock, and those that release or only borrow it."""

from typing import NamedTuple

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Language
from reviewlab.core.patterns import NOTHING, Pattern


class Resources(NamedTuple):
    """A language's resources. `openers` and `borrowers` match a callee's dotted name, and the rest its last part."""

    openers: Pattern = NOTHING
    constructors: Pattern = NOTHING  # open when used with `new`. A constructor around an opener wraps it
    typed_openers: Pattern = NOTHING  # matches `TYPE receiver.name`, for calls whose name alone says too little
    releases: Pattern = NOTHING
    borrowers: Pattern = NOTHING  # use an argument, and neither keep nor close it
    locks: Pattern = NOTHING
    unlocks: Pattern = NOTHING
    handle: str = ""  # the member through which a resource is read and closed
    exhausting_call: str = ""  # closes the resource when it gives false
    drainers: Pattern = NOTHING  # read the handle to its end, which releases what is behind it
    self_closing_declarations: tuple[str, ...] = ()


def resources_of(language: Language) -> Resources:
    return language.load("resources") or Resources()


def opens(call: n.Call, resources: Resources, declared_type: str = "") -> bool:
    """Whether a call gives a resource that its caller must close."""
    if call.is_new and resources.constructors.fullmatch(call.name):
        return True
    if call.is_new:
        return any(isinstance(inner, n.Call) and opens(inner, resources) for inner in call.args[:1])
    if call.receiver and resources.typed_openers.fullmatch(f"{declared_type} {n.last_name(call.receiver)}.{call.name}"):
        return True
    return bool(resources.openers.fullmatch(n.dotted(call.callee) or f"_.{call.name}"))
