"""The common kinds of software fault, and the ways in which reviewers word each."""

import re
from functools import cache

_NOT = r"(?:not|never|no|nothing|without|missing|lacks?|forgets? to|fails? to)(?: \w+){0,2}"
_SECRET = r"(?:(?:secret|password|credential|api key|access token)s?|sensitive \w+)"
_ARGUMENTS = r"(?:arg|argument|param|parameter|operand)s?"
_SWAPPED = r"(?:swap(?:ped)?|reversed?|flip(?:ped)?|transposed|switched|backwards|wrong (?:order|way))"
# "On a slow day" says when a fault shows, and does not call the code slow.
_SURROUNDINGS = r"(?:day|night|network|connection|link|disk|machine|client|peer|upstream)s?"

# Where two wordings overlap, the earlier kind takes the words.
_WORDINGS = {
    "null value": r"null(?:able|ptr)?(?: pointer| reference)?|nil(?: pointer)?|none|undefined|npe|deref\w*|none type",
    "bad index": r"off by one|out of (?:bounds|range)|index error|(?:past|beyond) the (?:end|last)|bounds check\w*"
    r"|one (?:\w+ )?too (?:many|few|far)|(?:stops?|ends?) one (?:\w+ )?(?:short|early)",
    "missing key": r"key error|(?:missing|absent|unknown) key|key (?:is|may be) (?:missing|absent)",
    "division by zero": r"divi\w+ by (?:zero|0)|zero division|(?:divisor|denominator)(?: \w+){0,3} (?:zero|0)",
    "overflow": r"(?:over|under)flow\w*|wraps? around",
    "lost precision": r"precision|rounding|truncat\w+",
    "wrong type": r"type (?:mismatch|safe\w*|confusion)|class cast|(?:wrong|incompatible) type"
    r"|(?:unchecked|unsafe) cast",
    "undefined name": rf"name error|reference error|import error|{_NOT} (?:defined|declared|imported|initiali[sz]ed)"
    r"|non ?existent|undeclared|uninitiali[sz]ed|unbound|missing import",
    "swapped arguments": rf"{_SWAPPED} (?:\w+ ){{0,2}}{_ARGUMENTS}|{_ARGUMENTS} (?:\w+ ){{0,7}}{_SWAPPED}|wrong order",
    "inverted logic": r"inver(?:ted|ts?|sion)|reversed|backwards|opposite|flipped|swapped|negated"
    r"|wrong (?:way|direction)|upside down",
    "constant condition": r"always (?:\w+ ){0,2}(?:true|false|truthy|falsy)|never (?:be )?(?:true|false)|tautolog\w+",
    "race": r"races?(?: conditions?)?|racy|thread (?:un)?safe\w*|concurren\w+|simultaneous\w*|toctou"
    r"|(?:non ?)?atomic\w*"
    rf"|unsynchroni[sz]ed|{_NOT} (?:lock|locking|mutex|synchroni[sz]\w+)|(?:two|multiple|several|other) threads",
    "deadlock": r"dead ?lock\w*|lock order\w*",
    "not awaited": rf"{_NOT} await\w*|un ?awaited|fire and forget|(?:floating|unhandled) promises?",
    "endless run": r"(?:infinite|endless|unbounded) (?:loop|recurs)\w*|forever|indefinitely|hangs?"
    r"|never (?:ends|terminates|stops|exits)",
    "exposed secret": rf"plain ?text|clear ?text|{_SECRET} (?:\w+ ){{0,4}}(?:logged|logs?|exposed|leak\w*|printed)"
    rf"|(?:leak|expos|logs|logging|print)\w* (?:\w+ ){{0,2}}{_SECRET}",
    "resource leak": r"(?:resource|memory|handle|descriptor|connection) leaks?|leak\w*|unclosed"
    r"|(?:left|stays?|remains?) open"
    rf"|{_NOT} (?:clos(?:e|ed|es|ing)|releas\w+|freed|disposed|clean\w* ?up)|orphan\w*",
    "hidden error": r"swallow\w*|(?:bare|empty|broad) (?:except|catch)"
    r"|(?:ignor|discard|suppress|hid|mask)\w* (?:\w+ ){0,2}"
    r"(?:error|exception|failure)s?|(?:error|exception|failure)s? (?:\w+ ){0,4}(?:ignored|discarded|suppressed|hidden)",
    "stale data": r"stale|outdated|out of (?:date|sync)|invalidat\w+",
    "shared default": r"mutable default|default (?:\w+ ){0,3}shared"
    r"|shared (?:between|across) (?:all )?(?:calls|instances)",
    "case sensitivity": r"case (?:in)?sensitiv\w+|(?:lower|upper|mixed) ?cas\w+|casing",
    "time zone": r"time ?zones?|utc|naive datetime|daylight saving",
    "injection": r"(?:sql|command|shell|code) injection|injection|inject (?:\w+ )?(?:sql|commands?|code)|sqli"
    r"|(?:run|execut)\w* arbitrary"
    r"|(?:concatenat|interpolat|formatt)\w+ (?:\w+ )?into (?:\w+ ){0,2}(?:sql|query|command)",
    "cross-site scripting": rf"xss|cross site scripting|unescaped|{_NOT} escap\w+|inject (?:\w+ )?(?:scripts?|html)",
    "request forgery": r"[sc]srf|(?:server side |cross site )?request forgery",
    "path traversal": r"(?:path|directory) traversal|zip slip|outside (?:\w+ ){1,3}(?:directory|folder)",
    "access control": r"(?:un)?authori[sz]\w+|permissions?|privileges?|access control|idor|unauthenticated"
    r"|(?:(?<=admin )|(?<=role )|(?<=ownership ))(?:check|guard|decorator)s?",
    "weak cryptography": r"(?:weak|broken|insecure) (?:hash|cipher|crypto|random)\w*|md5|sha ?1|predictable|guessable",
    "timing attack": r"timing (?:attack|side channel)s?|constant time",
    "hard-coded value": r"hard ?cod\w+|magic (?:number|string|value|constant)s?",
    "dead code": rf"dead code|unreachable|unused|useless|no effect|no op|{_NOT} (?:used|reached|referenced)",
    "redundancy": r"redundan\w+|unnecessar\w+|superfluous|needless\w*|unneeded",
    "duplication": r"(?:de ?)?duplicat\w+|dedup\w*|twice|repeated|redefin\w+",
    "misspelling": r"typos?|mis ?spel\w+|spelling|spel(?:t|led)",
    "mismatch": r"mismatch\w*|inconsisten\w+|not match|contradict\w*|diverg\w+|disagree\w*|misleading",
    "slowness": rf"slow(?! {_SURROUNDINGS}\b)\w*|quadratic|n 1 quer\w+|inefficien\w+|expensive|performance",
    "no timeout": rf"{_NOT} (?:timeout|deadline)s?",
    "does not compile": r"compil(?:e|ation)(?: time)? (?:error|failure)s?|(?:not|fails? to) compile|syntax error"
    r"|invalid syntax|(?:file|code) does not parse",
    "no test": r"untested|test coverage|(?:no|missing|lacks?|without) (?:\w+ )?tests",
}

# One line can have these faults twice, each in a value of its own.
ABOUT_ONE_VALUE = frozenset(
    {"null value", "wrong type", "undefined name", "hard-coded value", "dead code", "redundancy", "duplication"}
    | {"misspelling", "mismatch", "stale data", "missing key"}
)
# What code goes on to do because of some other fault.
CONSEQUENCES = frozenset({"null value", "missing key", "division by zero", "endless run", "wrong type", "bad index"})


def take_faults(prose: str) -> tuple[frozenset[str], str]:
    """The kinds of fault that `prose` (lower-case words, single spaces) names, and the words that remain."""
    kinds = set()
    for kind, wording in _compile_wordings().items():
        prose, found = wording.subn(".", prose)
        if found:
            kinds.add(kind)
    return frozenset(kinds), prose


@cache
def _compile_wordings() -> dict[str, re.Pattern[str]]:
    return {kind: re.compile(rf"\b(?:{wording})\b") for kind, wording in _WORDINGS.items()}
