"""English words as terms to compare: stemmed, with synonyms folded and the empty ones left out."""

from collections.abc import Iterable
from functools import cache, lru_cache

_GRAMMAR = """
a about above across after again against all almost along already also although am among an and another any anything
are around as at back be because been before being below between both but by can cannot could did do does doing done
down due during each eg either else elsewhere etc even ever every for from further had has have having he hence here
how however i ie if in inside instead into is it its itself just later let like may me might more most much must my
need neither never no nor not nothing now of off on once one only onto or other otherwise our out over own per rather
same shall she should since so some something somewhere still such than that the their them then there therefore these
they this those though through thus to too under unless until up upon us very via vs was we well were what when
whenever where whether which while who whose why will with within would yet you your
"""
# What a review can say of any code at all.
_REVIEW_TALK = """
actual add address affect allow appear apply appropriate area attention audit avoid bad behave behavior behaviour best
better break broken bug buggy care careful case cause certain change check clear close code comment concern confirm
confuse consider correct correctness could critical current danger dangerous defect deserve detail different direct
double doubt edge effect ensure error examine example exist expect fail failure fault faulty fine fix flaw follow get
give go good handle happen help high impact implement implementation important improper improve improvement incorrect
inspect intend intent introduce investigate involve issue keep lead likely line logic look low made main maintain
maintainability major make maybe mean medium mention merge minor mistake new nit note notice occur odd ok okay part
perhaps place please point possible possibly potential pr practice prevent probably problem problematic produce
production proper properly quality question real recommend regard regression relate relevant reliable require result
review revisit right risk risky robust run runtime safe scenario second see seem serious several severity situation
specific subtle suggest sure suspect suspicious take thing think thorough todo try unexpected unintended unsafe usage
use used various verify want warn way work worth wrong
"""
# Said of most code, so sharing one shows little.
_COMMONPLACE = """
access always argument array block branch call caller class condition contain create data declare default define field
file first function include input instance key list method missing module name number object operation option output
parameter pass path perform process property provide read request response return security set state statement string
system test throw time type update user validate value variable vulnerability write
"""
_SYNONYMS = (
    "argument arg parameter param",
    "array list slice",
    "authenticate authentication auth login",
    "branch arm ternary",
    "bypass circumvent evade",
    "calculate compute computation",
    "call invoke invocation",
    "compare comparison equality",
    "config configuration configure",
    "create construct instantiate",
    "database db",
    "define definition declare declaration",
    "delete remove removal erase",
    "deserialize deserializer deserialiser",
    "dictionary dict",
    "directory folder dir",
    "document documentation doc docstring javadoc",
    "element item",
    "empty blank",
    "expire expiry expiration",
    "fetch retrieve load",
    "field property attribute",
    "function method func",
    "ignore discard drop",
    "initialize init",
    "last final",
    "limit cap maximum max",
    "loop iterate iteration",
    "missing lack omit absent forget without",
    "mutate modify modification",
    "overwrite override overridden overwritten clobber",
    "store save persist",
    "throw raise crash panic exception thrown blow die explode",
    "variable var",
    "write written wrote",
    "zero 0",
)


def to_term(word: str) -> str | None:
    """What a lower-case word is compared as, or None for one that says nothing."""
    stem = _stem(word)
    if stem in _index_synonyms():
        return _index_synonyms()[stem]
    is_stop_word = stem in _stem_list(_GRAMMAR) or stem in _stem_list(_REVIEW_TALK)
    return None if is_stop_word or (len(word) < 2 and not word.isdigit()) else stem


def is_grammar(word: str) -> bool:
    return _stem(word) in _stem_list(_GRAMMAR)


def stem_words(words: Iterable[str]) -> frozenset[str]:
    """The stems of the words, with no synonym folded and only stop words left out."""
    return frozenset(map(_stem, words)) - _stem_list(_GRAMMAR)


def is_commonplace(stem: str) -> bool:
    return stem in _stem_list(_COMMONPLACE)


@lru_cache(maxsize=2048)
def _stem(word: str) -> str:
    import snowballstemmer

    return str(snowballstemmer.stemmer("english").stemWord(word))  # a stemmer has state, so threads cannot share one


@cache
def _stem_list(words: str) -> frozenset[str]:
    return frozenset(map(_stem, words.split()))


@cache
def _index_synonyms() -> dict[str, str]:
    return {_stem(word): _stem(group.split()[0]) for group in _SYNONYMS for word in group.split()}
