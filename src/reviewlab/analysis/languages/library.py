"""What the commonest calls of each language's standard library do."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Language
from reviewlab.core.patterns import Pattern

Guarantee = Literal["order", "threads", "depth", "range", "case", "anchoring", "reentry", "exclusion"]


class Library(NamedTuple):
    """Names of functions and methods, by what they do. A method is listed by its own name, a function by its path."""

    lengths: tuple[str, ...]  # the function, method or property that gives a sequence's length
    sequence_type: Pattern  # a declared type whose indexes run from 0 to below its length
    pure_functions: Pattern  # they only return a value
    pure_methods: Pattern  # the same, on whichever built-in type has them
    error_makers: Pattern  # they build an exception or an error
    value_methods: tuple[str, ...] = ()  # pure on a string, number or time, but perhaps not on other types
    getters: tuple[str, ...] = ()  # methods that take an index
    searches: tuple[str, ...] = ()  # methods that give an index, or -1
    mutators: tuple[str, ...] = ()  # methods that change their receiver and return nothing
    resizers: tuple[str, ...] = ()  # methods that a collection must not undergo while it is iterated over
    counter: str = ""  # the function that gives a range of numbers
    enumerator: str = ""  # the function that pairs each item with its index
    iterates_indexes: bool = False  # a loop over a sequence gives the index first
    index_error: str = ""  # what an index past the end causes; empty if it only gives a missing value
    charset_arguments: bool = False  # an overload with no charset uses the machine's
    widening_casts: tuple[str, ...] = ()
    substitutes: Mapping[tuple[str, str], Guarantee] = {}  # what the first of two calls gives and the second does not


_LIBRARIES = {
    "python": Library(
        lengths=("len",),
        sequence_type=Pattern(r"(typing\.)?([Ll]ist|[Tt]uple|Sequence|str|bytes)\b[^|]*"),
        pure_functions=Pattern(
            r"sorted|reversed|abs|round|min|max|re\.(sub|escape)|(copy\.)?deepcopy|textwrap\.(dedent|indent)"
            r"|os\.path\.(join|abspath|normpath|realpath|expanduser|dirname|basename)|dataclasses\.replace"
        ),
        pure_methods=Pattern(
            r"[lr]?strip|lower|upper|casefold|capitalize|remove(pre|suf)fix|zfill|[lr]just|splitlines|(starts|ends)with"
            r"|astimezone|expanduser|with_(suffix|name|stem)|_replace"
        ),
        error_makers=Pattern(r"([\w.]+\.)?[A-Z]\w*(Error|Exception)"),
        value_methods=("replace", "format", "join", "split", "title"),
        searches=("find", "rfind"),
        mutators=("append", "extend", "insert", "sort", "reverse"),
        resizers=("remove", "pop", "discard", "insert"),
        counter="range",
        enumerator="enumerate",
        index_error="raises `IndexError`",
        substitutes={("deepcopy", "copy"): "depth", ("fullmatch", "match"): "anchoring", ("RLock", "Lock"): "reentry"},
    ),
    "java": Library(
        lengths=("length", "size"),
        sequence_type=Pattern(r".*\[\]|(Array|Linked)?List\b.*|String(Builder)?|CharSequence"),
        pure_functions=Pattern(
            r"String\.(format|valueOf|join)|Math\.(abs|min|max|round|floor|ceil|pow)|Arrays\.(copyOf|asList)"
            r"|Objects\.(equals|isNull|nonNull)|Optional\.(ofNullable|empty)"
        ),
        pure_methods=Pattern(
            r"trim|strip(Leading|Trailing)?|to(Lower|Upper)Case|substring|replaceFirst|equals(IgnoreCase)?|setScale"
            r"|(starts|ends)With|(plus|minus)(Year|Month|Week|Day|Hour|Minute|Second|Milli|Nano)s|truncatedTo"
        ),
        error_makers=Pattern(r"([\w.]+\.)?([A-Z]\w*)?(Error|Exception)"),
        value_methods=("replace", "replaceAll", "concat", "add", "subtract", "multiply", "divide", "negate", "abs"),
        getters=("get", "charAt"),
        resizers=("remove", "add", "addAll", "removeAll", "clear"),
        index_error="throws `IndexOutOfBoundsException`",
        charset_arguments=True,
        widening_casts=("long", "double"),
        substitutes={
            ("LinkedHashMap", "HashMap"): "order",
            ("LinkedHashSet", "HashSet"): "order",
            ("TreeMap", "HashMap"): "order",
            ("TreeSet", "HashSet"): "order",
            ("ConcurrentHashMap", "HashMap"): "threads",
            ("CopyOnWriteArrayList", "ArrayList"): "threads",
            ("parseLong", "parseInt"): "range",
            ("equalsIgnoreCase", "equals"): "case",
        },
    ),
    "javascript": Library(
        lengths=("length",),
        sequence_type=Pattern(r".*\[\]|(Readonly)?Array<.*|string"),
        pure_functions=Pattern(r"Math\.(abs|min|max|round|floor|ceil|pow)|encodeURI(Component)?|parse(Int|Float)"),
        pure_methods=Pattern(
            r"trim(Start|End)|to(Locale)?(Lower|Upper)Case|substring|substr|slice|concat|pad(Start|End)|toFixed"
            r"|(starts|ends)With|includes|to(Sorted|Reversed|Spliced)"
        ),
        error_makers=Pattern(r"([\w.]+\.)?([A-Z]\w*)?(Error|Exception)"),
        value_methods=("replace", "replaceAll", "trim", "split"),
        searches=("indexOf", "lastIndexOf", "findIndex", "findLastIndex"),
        mutators=("forEach",),
    ),
    "go": Library(
        lengths=("len",),
        sequence_type=Pattern(r"\[\w*\].*|string"),
        pure_functions=Pattern(
            r"strings\.(Trim\w*|To\w+|Replace\w*|Join|Split\w*|Repeat)|bytes\.(Trim\w*|To\w+|Replace\w*)|fmt\.Sprint\w*"
            r"|(file)?path\.(Join|Clean|Base|Dir)|slices\.(Delete\w*|Compact\w*|Insert)|context\.WithValue"
        ),
        pure_methods=Pattern(r"AddDate|UTC"),
        error_makers=Pattern(r"errors\.(New|Wrapf?|Errorf|Join)|fmt\.Errorf|status\.Errorf?"),
        value_methods=("Add", "Truncate", "Round", "In", "Local"),
        iterates_indexes=True,
        index_error="panics",
        substitutes={("Lock", "RLock"): "exclusion"},
    ),
}


def library_of(language: Language) -> Library:
    return _LIBRARIES[language.family]


def measured_by(node: n.Node, library: Library) -> n.Node | None:
    """`x`, for an expression that is its length: `len(x)`, `x.length` or `x.size()`."""
    if n.last_name(node) not in library.lengths:
        return None
    if isinstance(node, n.Call):
        given = [node.receiver, *node.args] if node.receiver else node.args
        return given[0] if len(given) == 1 else None
    return node.owner if isinstance(node, n.Attribute) else None
