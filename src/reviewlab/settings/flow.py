"""A project's own sources, sinks and sanitisers for taint analysis. The builtin ones have the same form.

A name matches the end of a dotted path, once imports and declared types are resolved and with calls left out:
`Runtime.getRuntime.exec`. Its last part may list alternatives: `os.remove|unlink`.
"""

from typing import Literal

from reviewlab.core.records import frozen

Danger = Literal["sql", "shell", "path", "code", "deserialisation", "xpath", "xml", "ldap", "redirect", "html"]
SinkKind = Literal[Danger, "program", "session", "secret"]


@frozen
class Sink:
    """Calls that tainted data must not reach.

    `arguments` are positions from 0, keywords, `self` for the receiver, or `*` for all as one list.
    With `containing`, the argument's fixed text must hold one of those; with `unless`, no other argument may.
    """

    kind: SinkKind
    calls: tuple[str, ...]
    arguments: tuple[str | int, ...] = (0,)
    containing: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    blocks: bool = True


@frozen
class Sanitiser:
    """Calls whose result is safe for these `kinds` of sink; with none, for every kind."""

    calls: tuple[str, ...]
    kinds: tuple[Danger, ...] = ()


@frozen
class FlowSettings:
    """The `[flow]` table. `passes` are propagators, which keep taint; `predictable` are weak random generators."""

    sources: tuple[str, ...] = ()
    sinks: tuple[Sink, ...] = ()
    sanitisers: tuple[Sanitiser, ...] = ()
    passes: tuple[str, ...] = ()
    predictable: tuple[str, ...] = ()
