"""Leaving out the parts of a comment that say the code is fine."""

import re

_CLAUSE_END = re.compile(r"[.!?]\s|\n|\b(?:but|however|although|though|yet|except that|whereas)\b", re.IGNORECASE)
_FINE = r"(?:fine|good|ok|okay|correct|right|safe|harmless|acceptable|intentional|sound)"
_HARM = (
    r"(?:problem|issue|bug|concern|risk|danger|vulnerabilit|race|leak|injection|overflow|deadlock|xss|typo)(?:s|y|ies)?"
)
_WELL = r"(?:correctly|properly|safely)"
_TAKES_CARE = (
    r"(?<!never\ )(?<!longer\ )(?<!nothing\ )(?:handles|checks|guards|closes|escapes|validates|avoids|prevents)"
)
_REASSURANCE = re.compile(
    rf"""\b(?:
        lgtm | false\ positive | nothing\ (?:is\ )?(?:wrong|to\ (?:fix|change|worry))
      | (?:looks?|seems?|appears?|is|are|it's|that's|works?)\ (?:(?:all|perfectly|totally|to\ be|thread)[ -])?{_FINE}
        (?=\W*$|[,;:]|\ (?:here|to\ me|as|and|because|since|now|from|against)\b)
      | (?:no|not\ an?|free\ of|not\ see\ any)\ (?:\w+\ ){{0,2}}{_HARM}
        (?=\W*$|[,;:]|\ (?:here|there|with|in|on|at|for|from|about|around|or|and|because|since|as|found|possible)\b)
      | no\ (?:changes?|action|fix)\ (?:is\ |are\ )?(?:needed|required)
      | (?:is|are)\ (?:already\ )?(?:{_WELL}\ \w+ed|\w+ed\ {_WELL})
      | {_WELL}\ {_TAKES_CARE} | {_TAKES_CARE}\ (?:(?!not\b|never\b|no\b)\S+\ ){{1,6}}{_WELL}(?=\W*$)
      | (?:is\ never|can\ never\ be|can\ ?not\ be)\ (?:null|nil|none|undefined)
        (?!.*\b(?:redundant|unnecessary|unreachable|dead|fails|throws|raises)\b)
      | not\ vulnerable | works\ as\ (?:expected|intended)
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
# These make a reassuring phrase a wish, a doubt, or praise for other code.
_NOT_A_VERDICT = re.compile(
    r"\b(?:if|whether|unless|only|ensur\w+|sure|so that|assum\w+|verify|otherwise|the rest|elsewhere)\b", re.IGNORECASE
)
_RETRACTION = re.compile(
    r"\W*(?:so |overall\W+)?(?:this|that|it|all|everything|no|nothing|lgtm|looks)\b", re.IGNORECASE
)
_LONGEST_RETRACTION = 6


def drop_reassurance(comment: str) -> str:
    """`comment` without its reassuring clauses; nothing at all where it ends by taking the complaint back."""
    clauses = [clause for clause in _CLAUSE_END.split(comment) if clause.strip()]
    last = clauses[-1] if clauses else ""
    if len(last.split()) <= _LONGEST_RETRACTION and _RETRACTION.match(last) and _reassures(last):
        return ""
    return " . ".join(clause for clause in clauses if not _reassures(clause))


def _reassures(clause: str) -> bool:
    found = _REASSURANCE.search(clause)
    return found is not None and not _NOT_A_VERDICT.search(clause, 0, found.start())
