"""YAML as plain values that know their lines."""

from collections.abc import Iterator
from typing import Any

import yaml

from reviewlab.analysis.syntax.data_files import MAX_DEPTH
from reviewlab.analysis.syntax.lowering import too_deep


class Yaml:
    """A value of a YAML document. One that is absent, or of another shape than is asked for, is empty."""

    def __init__(self, node: Any = None) -> None:
        self._node = node

    @classmethod
    def parse(cls, text: str) -> "Yaml":
        """Raises `yaml.YAMLError`. Nothing is constructed, so `on` stays a word and any tag will do."""
        loader, depth = getattr(yaml, "CBaseLoader", yaml.BaseLoader), 0
        for event in yaml.parse(text, loader):  # the composer recurses in C, with no limit
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise too_deep()
        return cls(next(yaml.compose_all(text, loader), None))

    def __bool__(self) -> bool:
        return self._node is not None

    def __getitem__(self, key: str) -> "Yaml":
        return self.entries.get(key, Yaml())

    @property
    def entries(self) -> dict[str, "Yaml"]:
        pairs = self._node.value if isinstance(self._node, yaml.MappingNode) else ()
        return {Yaml(key).text: Yaml(value) for key, value in pairs}

    @property
    def items(self) -> list["Yaml"]:
        return [Yaml(item) for item in self._node.value] if isinstance(self._node, yaml.SequenceNode) else []

    @property
    def text(self) -> str:
        return str(self._node.value) if isinstance(self._node, yaml.ScalarNode) else ""

    @property
    def names(self) -> list[str]:
        """A word, a list of words or a mapping's keys, where a format allows any of the three."""
        return [self.text] if self.text else [*self.entries, *(item.text for item in self.items)]

    @property
    def line(self) -> int:
        """Where its text starts, which for a block is below the `|`."""
        return int(self._node.start_mark.line) + 1 + (getattr(self._node, "style", "") in ("|", ">"))

    def walk(self) -> Iterator["Yaml"]:
        """This value and all below it, each once, however many aliases it has."""
        seen, pending = set(), [self]
        while pending:
            if id((value := pending.pop())._node) not in seen:
                seen.add(id(value._node))
                yield value
                pending += reversed([*value.entries.values(), *value.items])
