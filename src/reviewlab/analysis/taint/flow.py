"""The result of taint analysis: a path from a source to a sink."""

from typing import NamedTuple

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint.values import Presumption, Taint


class TemplateOutput(NamedTuple):
    """A place where a template writes a value unescaped."""

    path: str
    line: int
    end_line: int
    text: str


class Flow(NamedTuple):
    """A source that reaches the sink at `node`. `sink` names it in a way that survives edits around it.

    `fault` is where to mend it: the sink, or the call of another file's function that only hands its argument to one.
    `site` is in the analysed file: the sink, the call that leads to it, or else the last step there. `argument` is the
    code that brings the input to `fault`. For a template, `node` is the call that renders it.
    """

    kind: str
    node: n.Node
    fault: n.Node
    argument: n.Node | None
    site: n.Node
    sink: str
    taint: Taint
    blocks: bool = True
    may_be_an_object: bool = False  # what unknown code made of the input is not known to be text
    output: TemplateOutput | None = None

    @property
    def presumption(self) -> Presumption | None:
        """The call that was not understood, but suggests that this flow is harmless."""
        kind = "path" if self.kind == "archive" else self.kind
        covering = (one for one in self.taint.presumptions if one.covers(kind))
        return min(covering, key=lambda one: (one.role != "lookup", one.name), default=None)

    @property
    def strength(self) -> int:
        """2 if every step is known, 1 if one is not, and 0 if there is a reason to think it harmless."""
        return 0 if self.presumption or self.may_be_an_object or self.doubts > 1 else 2 if self.is_certain else 1

    @property
    def doubts(self) -> int:
        return self.taint.doubts + (not self.blocks) if self.taint.is_input else 0

    @property
    def is_certain(self) -> bool:
        return self.blocks and not self.taint.uncertainty and not self.presumption
