"""What the analysis needs to know about a programming language. The instances are in `analysis.languages`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, NamedTuple

from reviewlab.analysis import languages
from reviewlab.analysis.syntax.lexing import Lexicon
from reviewlab.analysis.syntax.lowering import Builder, Source
from reviewlab.analysis.syntax.nodes import Node


class OutlineEntry(NamedTuple):
    """What a top-level or class-level node is. A class or group has `members`; `owner` is the type of a Go method."""

    kind: Literal["function", "class", "statement", "group"]
    name: str = ""
    members: Iterable[Source] = ()
    owner: str = ""


class Import(NamedTuple):
    """One imported name, known in the file as `alias`. `name` is empty for the module itself and `*` for all of it."""

    module: str
    name: str
    alias: str
    line: int


class Semantics(NamedTuple):
    """A language's rules for modules, names, calls and values."""

    package_file: str = ""  # the stem of the file that stands for its folder and may re-export names
    package_of: Callable[[str], str] | None = None  # a file's package, if its files see each other with no import
    imports_folders: bool = False  # an import names a folder, never a file
    imports_members: bool = False  # an import may name a member of a class

    builtins: frozenset[str] = frozenset()
    declares_variables: bool = True  # otherwise an assignment makes a local variable
    implicit_this: bool = False  # a bare name may be a member of an enclosing class
    explicit_self: bool = False  # a method's first parameter is its receiver
    methods_outside_classes: bool = False  # any file of the package may add a method to a type
    first_class_functions: bool = True  # functions and variables share one namespace
    capitalises_members: bool = False  # a name with a capital may be a property, and not only a type or a constant
    ignores_case: bool = False  # in the names of functions and classes
    files_are_scripts: bool = False  # a file's top-level statements are the body of a program, such as a page

    constructor: str = ""  # empty if a constructor has its class's name
    callable_classes: bool = False  # calling a class constructs it, with no `new`
    overloads: bool = False
    checks_arity: bool = True  # a call with too few or too many arguments fails
    surplus_reader: str = ""  # if surplus arguments are allowed, the word with which a function reads them
    library_reference: str = ""  # a pattern for a library's name in a manifest, if it may add types with no import
    decorators_wrap: bool = False  # a decorator may change a function's signature
    spreads_results: bool = False  # `f(g())` passes all of `g`'s results

    static_types: bool = False
    has_checkers: bool = False  # ruff and ty report its undefined names and wrong calls
    null: str = "null"
    null_is_empty: bool = False  # the length of null is zero
    not_operator: str = "!"
    truncating_division: bool = False  # `/` on integers rounds toward zero
    break_leaves_switch: bool = True


class TaintSupport(NamedTuple):
    """What taint analysis needs to know about a language. Its libraries are in its `flow.toml`."""

    request_signs: tuple[str, ...] = ()  # a file that holds none of these has no builtin source
    server_words: tuple[str, ...] = ()  # a project whose manifests, or else whose code, hold none takes no requests
    manifests: tuple[str, ...] = ()
    map_literals: tuple[str, ...] = ()  # the grammar's types for them
    # The pattern of a parameter that has one in place of a name.
    find_pattern: Callable[[Source], Source | None] = lambda _: None
    # For a part of a pattern: its key (None for a position, empty for all the rest), its target and its default.
    read_pattern: Callable[[Node], tuple[str | None, Node, Node | None]] = lambda part: (None, part, None)
    erases_types: bool = False  # a value need not have its declared type
    ranges_over_pairs: bool = False  # a loop's variables are a key and a value
    replaces_once: bool = False  # `replace` stops after one match, unless its pattern is global
    slash_joins_paths: bool = False
    resolve_joins_paths: bool = False  # `path.resolve(other)` appends, and does not normalise
    tuple_responses: bool = False  # a response may be `(body, status)`, or a collection that is sent as JSON
    sniffs_responses: bool = False  # a response with no type is HTML only if it starts like it
    redirect_prefix: str = ""  # a handler redirects by returning a string that starts with this
    splits_commands: bool = False  # a command given as one string is split into arguments, even with no shell


@dataclass(eq=False, repr=False, kw_only=True)
class Language:
    """A language that reviewlab parses. Code elsewhere reads these fields and never tests the name or a suffix."""

    name: str
    family: str  # its folder, which languages whose files can import each other share
    grammar: str  # the function that returns the tree-sitter grammar, as `module:name`
    builders: Mapping[str, Builder]  # by the grammar's node type; a type with none becomes `Other`
    classify: Callable[[Source], OutlineEntry]
    imports: Callable[[Source], Iterable[Import]]
    complete: Callable[[str], str]  # closes what a diff's hunks leave open, without moving any line
    lexicon: Lexicon
    semantics: Semantics
    taint: TaintSupport = TaintSupport()  # noqa: RUF009

    def load(self, table: str) -> Any:
        """One of its tables, such as `LIBRARY` in `library.py`; None if it leaves that out."""
        return load_table(self.family, table)


@cache
def list_tables(family: str) -> frozenset[str]:
    """The stems of the files in a language's folder."""
    return frozenset(path.stem for path in Path(languages.__path__[0], family).iterdir())


@cache
def load_table(family: str, table: str) -> Any:
    return load_constant(family, table, table.upper()) if table in list_tables(family) else None


@cache
def load_constant(family: str, module: str, name: str) -> Any:
    return getattr(import_module(f"{languages.__name__}.{family}.{module}"), name)
