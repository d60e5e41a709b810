"""Reads commit messages: whether one fixes a bug, and which commit it says made that bug."""

import re

from reviewlab.core.finding import Category

_ISSUE = (
    r"\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?)\b:? +(?:(?:issue|bug|ticket) ?#?|[\w./-]*#|gh-|https?://\S+/)\d+\b"
)
_CLOSES_AN_ISSUE = re.compile(_ISSUE)
_FIX = re.compile(r"\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bug|regression|crash(?:e[sd]|ing)?|npe|cve-\d+)\b")
_FAILS = re.compile(
    r"\b(?:bugs?|regress\w+|crash\w*|br(?:eak|oke)\w*|fail\w*|errors?"
    r"|\w*exceptions?|npe|panic\w*|leak\w*|missing|wrong\w*|incorrect\w*|caus(?:e[sd]|ing))\b"
)
_TAGS = r"(?:\[[^\]]*\] *|\([^)]*\):? *|[\w./()-]+: +|\W|[a-z]+-\d+)*+"
_CORRECTS = re.compile(
    _TAGS + r"(?:handle|correct|prevent|avoid|do ?n.?t|guard|check|ensure|make sure|restore|reset|stop|escape|preserve)"
)
_BUILDS = re.compile(
    rf"(?:feat|docs?|style|tests?|ci|build|chore|refactor|perf)(?:\([^)]*\))?!?:|{_TAGS}"
    r"(?:add(?:s|ed)? (?!(?:an? )?(?:missing|fix|(?:\w+ )?(?:check|guard)))|implement|introduce|support|refactor"
    r"|rewr[io]te|rename|move|clean|simplif|upgrade|bump|merge|release|document|test)"
)
# What is fixed, where it is not the product's behaviour.
_CHORE = re.compile(
    r"\b(?:typos?|spelling|wording|grammar|docs?|documentation|docstrings?|javadocs?|readme|changelog|licen[sc]e"
    r"|lint\w*|pylint|pep ?8|(?:py)?flakes?8?|ruff|mypy|pyright|checkstyle|findbugs|spotbugs|pmd|sonar\w*|codeql"
    r"|(?:code|coding) (?:style|format\w*|comments?|smells?)|typing|type ?(?:hint|annotation|check)\w*|nits?|cosmetic"
    r"|warnings?|deprecat\w+|unused|redundant|ci|travis|tox|coverage|review"
    r"|(?:error|log|exception|help) (?:messages?|text)"
    r"|(?:py|python ?)[23][.\d]*|pypy|merge conflicts?|compil(?:e|ation|er) \w+)\b"
    r"|^(?:(?:some|a few|more|minor|small|misc|various) )+fix(?:es)?\W*$"
    r"|\bfix\w*:? (?:\w+ ){0,2}(?:tests?|build|annotations?)\b"
    r"|\bfix\w*:? (?:the |an? |some )?(?:style|formatting|indentation|whitespace|comments?|imports?|types)"
    r"(?:\W*\d*\W*$|,)"
)
# The code was right until something around it changed, or nobody had asked for more.
_ADAPTS = re.compile(
    r"\b(?:(?:in)?compat\w*|upgrad\w+|migrat(?:e|ing) to|no longer|any ?more|api changes?|breaking changes?|upstream"
    r"|(?:new|newer|latest|recent|changed|updated) (?:\w+ )?(?:versions?|releases?|api|urls?|domains?|site|format)"
    r"|(?:php|node(?:\.?js)?|java|jdk|go|\.net|django|typescript|ts|react) ?v?\d[\d.]*|work ?around"
    r"|(?:on|with|for|under) [a-z]+ v?\d+\.\d+|(?:removed|dropped) (?:from|by) .*\b(?:response|api))\b"
)
_EXTENDS = re.compile(
    _TAGS + r"(?:allow|support|enable|improve|update|change|increase|decrease|reduce|optimi[sz]e|speed|tweak|adjust"
    r"|enforce|better|show|hide|display|make(?! sure))|.*\b(?:perf(?:ormance)?|faster|slow\w*|duplicated? code"
    r"|styl(?:e|es|ing)|css|layout|padding|margin|colou?rs?|icons?|alignment|spacing|width|height|fonts?)\b"
)
_AND_ITS_TEST = re.compile(r"(?:\band|\bwith|[,;+&]) +(?:add\w* |updated? )?(?:an? )?(?:\w+ )?(?:tests?|docs?)\b.*")
_SUSPICIOUS = re.compile(r"fix|\bbug|revert|reappl|regress|crash|broke|\bwip\b|oops|workaround|\bcve-")
_RELEASE = re.compile(r"\b(?:bump\w*|releas\w+|(?:update|new|next|development) version|dev(?:elopment)? mode)\b")
_SECURITY = re.compile(r"\bcve-\d|\bghsa-|vulnerab|\b(?:xss|csrf|ssrf|xxe|redos)\b|(?:sql|command|header) injection")

_ID = r"(?:commits? )?\(?(?:https?://\S+/commit/)?([0-9a-f]{7,64})\b"
_REVERTS = re.compile(rf"\breverts? {_ID}")
_BLAMES = re.compile(
    r"(?:(?m:^)fixes:? +|\b(?:regress(?:ed|ion)|broken?|caused|(?:bug|regression|was) introduced)"
    rf"[ -](?:in|by|since|from|with):?\s+(?:the change in )?){_ID}"
)
_REVERTED_SUBJECT = re.compile(r'Revert "(.+)"')


def is_fix(subject: str, message: str) -> bool:
    """Whether a commit fixes a bug. "fixes #12" closes features too, so it counts only under a corrective subject."""
    own_words = _AND_ITS_TEST.sub("", _CLOSES_AN_ISSUE.sub("", subject := subject.lower()))
    says_so = (
        _FIX.search(own_words)
        or subject.startswith(("fix", "repair"))
        or (_CORRECTS.match(own_words) and _CLOSES_AN_ISSUE.search(message.lower()))
    )
    return bool(says_so) and not (_BUILDS.match(own_words) or _CHORE.search(own_words) or is_revert(subject))


def is_corrective(subject: str) -> bool:
    """Whether it reads like a fix without saying so. It counts as one only if it comes with a test."""
    lowered = _AND_ITS_TEST.sub("", subject.lower())
    return bool(_CORRECTS.match(lowered)) and not (_BUILDS.match(lowered) or _CHORE.search(lowered))


def names_a_failure(message: str) -> bool:
    """Whether it says, outside what it quotes, that something went wrong."""
    return bool(_FAILS.search(re.sub(r'"[^\n]*"', "", message.lower())))


def is_adaptation(message: str) -> bool:
    """Whether it says that it follows a change in a dependency, a platform or a service."""
    return bool(_ADAPTS.search(message.lower()))


def is_improvement(subject: str) -> bool:
    """Whether, though called a fix, it says that it extends, tunes or restyles something."""
    return bool(_EXTENDS.match(subject.lower()))


def takes_back(message: str) -> bool:
    return is_revert(message) or bool(_REVERTS.search(message.lower()))


def is_revert(subject: str) -> bool:
    return subject.lower().startswith(("revert", "reapply"))


def is_ordinary(message: str) -> bool:
    """Whether nothing in it hints at a fault. Most messages are, and need no closer look."""
    return not (_SUSPICIOUS.search(lowered := message.lower()) or _CORRECTS.match(lowered)) and not any(
        word in lowered for word in ("npe", "caused", "introduced", "close", "resolve")
    )


def is_release(subject: str) -> bool:
    return bool(_RELEASE.search(subject.lower()))


def find_blamed_ids(message: str) -> list[str]:
    """The commits that it reverts or names as a bug's cause, perhaps abbreviated."""
    lowered = message.lower()
    return _REVERTS.findall(lowered) + _BLAMES.findall(lowered)


def find_reverted_subject(subject: str) -> str | None:
    return found[1] if (found := _REVERTED_SUBJECT.match(subject)) else None


def categorise_fix(message: str) -> Category:
    return "vulnerability" if _SECURITY.search(message.lower()) else "bug"
