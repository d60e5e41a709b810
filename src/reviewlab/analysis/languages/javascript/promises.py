"""JavaScript's awaitable values."""

from reviewlab.analysis.languages.promises import Promises
from reviewlab.core.patterns import Pattern

PROMISES = Promises(
    noun="promise",
    is_lazy=False,
    members=Pattern(r"then|catch|finally|constructor"),
    producers=Pattern(
        r"fetch|fetch\(\)\.(json|text)|Promise\.(all|allSettled|any|race)"
        r"|fs[./]promises\.(readFile|readdir|stat|lstat|access|writeFile|mkdir|rm|unlink|rename)"
    ),
    consumers=Pattern(r"JSON\.(parse|stringify)|Object\.(keys|values|entries)|Number|Boolean|parseInt|parseFloat"),
    senders=("json",),
    declared_type="Promise",
    predicate_takers=("filter", "some", "every", "find", "findIndex", "findLast", "findLastIndex"),
    visitor="forEach",
)
