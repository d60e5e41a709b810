"""Go's standard library."""

from reviewlab.analysis.languages.library import Library
from reviewlab.core.patterns import Pattern

LIBRARY = Library(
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
)
