"""C#'s standard library."""

from reviewlab.analysis.languages.library import Library
from reviewlab.core.patterns import Pattern

LIBRARY = Library(
    lengths=("Length", "Count"),
    widening_casts=("long", "double", "decimal", "float"),
    steps={
        "escape": Pattern(r"\.(Html|HtmlAttribute|Url|UrlPath|JavaScriptString)Encode"),
        "case": Pattern(r"\.To(Lower|Upper)Invariant"),
        "form": Pattern(r"\.GetFullPath"),
    },
    substitutes={
        ("ConcurrentDictionary", "Dictionary"): "threads",
        ("ConcurrentQueue", "Queue"): "threads",
        ("ConcurrentBag", "List"): "threads",
        ("SortedDictionary", "Dictionary"): "order",
        ("SortedSet", "HashSet"): "order",
        ("ToInt64", "ToInt32"): "range",
    },
)
