"""How each language loads modules.

Imports are read from the text here, since a cycle's search may cross hundreds of files and parsing is far slower.
Only those that always run when the module loads are read.
"""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple


class Statement(NamedTuple):
    """An import at `offset`, which takes `names` from the module at once. A hoisted one runs before all other code."""

    offset: int
    module: str
    names: tuple[str, ...] = ()
    is_hoisted: bool = False


class Loading(NamedTuple):
    """A language's rules for loading. `early_name` is what taking a name gives before its module has defined it."""

    list_statements: Callable[[str, str], Iterator[Statement]]  # from a file's path and text
    is_program: Callable[[str, str], object] = lambda path, code: False
    forbids_cycles: bool = False
    package_file: str = ""  # runs before any other module in its folder
    early_name: Literal["error", "undefined"] = "error"
    fallback_hook: str = ""  # a function that supplies any name that a module lacks
    runs_class_bodies: bool = False
