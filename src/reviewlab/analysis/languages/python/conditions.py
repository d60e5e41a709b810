"""How Python writes its tests of a value."""

from reviewlab.analysis.languages.conditions import Conditions
from reviewlab.core.patterns import Pattern

CONDITIONS = Conditions(
    size_functions=("len",),
    truth_functions=("bool",),
    empty_is_false=True,
    platform=Pattern(r"(sys\.)?version_info(\.\w+)?|sys\.(hex)?version|(six\.)?PY\d+|(typing\.)?TYPE_CHECKING|.*\.__version__"),
    lookup_errors=("KeyError", "IndexError", "LookupError", "AttributeError", "StopIteration", "ZeroDivisionError"),
    defaults={"get": 2, "pop": 2, "getattr": 3, "next": 2, "getenv": 2},
    promises_non_null=Pattern(r"(?s)(?!(\w+\.)?(Any|object)$).+"),
    inert_calls=Pattern(r"print|repr|str|id|type"),
    testing_calls=("min", "max", "any", "all", "filter", "get", "getattr", "pop", "setdefault", "discard", "next",
                   "partition", "rpartition", "removeprefix", "removesuffix"),
    traversals=("sum", "list", "set", "sorted", "any"),
)  # fmt: skip
