"""Java's standard library."""

from reviewlab.analysis.languages.library import Library
from reviewlab.core.patterns import Pattern

LIBRARY = Library(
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
)
