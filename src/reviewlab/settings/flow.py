"""A project's own sources, sinks and sanitisers for taint analysis. The builtin ones have the same form.

A name matches the end of a dotted path, once imports and declared types are resolved and with calls left out:
`Runtime.getRuntime.exec`. Its last part may list alternatives: `os.remove|unlink`.
"""

from typing import Literal

from reviewlab.core.records import frozen

Danger = Literal[
    "sql", "nosql", "shell", "path", "archive", "code", "deserialisation", "xpath", "xml", "ldap", "redirect", "url",
    "html", "jwt", "password",
]  # fmt: skip
SinkKind = Literal[Danger, "program", "response", "session", "secret"]


@frozen
class Sink:
    """Places that tainted data must not reach: `calls`, assignments to `fields`, and `keys` of a map's literal.

    `arguments` are positions from 0, keywords, `self` for the receiver, or `*` for all as one list (`1*` from the
    second on). With `containing`, the argument's fixed text must hold one of those. Another argument's code must hold
    one of `when`, and none of `unless`. With `given`, the first argument must be one of those.
    """

    kind: SinkKind
    calls: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    arguments: tuple[str | int, ...] = (0,)
    containing: tuple[str, ...] = ()
    when: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    given: tuple[str, ...] = ()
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
