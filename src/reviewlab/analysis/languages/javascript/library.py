"""JavaScript's standard library."""

from reviewlab.analysis.languages.library import Library
from reviewlab.core.patterns import Pattern

LIBRARY = Library(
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
)
