"""The code that a comment quotes, and whether it proposes or rejects each piece."""

import re
from collections.abc import Collection
from typing import Literal, NamedTuple

from reviewlab.core.matching.payloads import find_attacks

Tokens = tuple[str, ...]
Role = Literal["proposed", "rejected", "mentioned"]

_OPERATOR = r"[=!]==?|<=?|>=?|&&|\|\||\?\?|\?\.|\+\+|--|[-+*/|]=|//|[-+*/%=!&|]"
# Brackets, dots and quotes are left out: people rarely reproduce them faithfully.
_CODE_TOKEN = re.compile(rf"\bis\s+not\b|\bnot\s+in\b|\"\"|''|\[\]|\d+\.\d+|\w+|=>|->|{_OPERATOR}")
_SPELLINGS = {"''": '""', "&&": "and", "||": "or", "!": "not", "null": "none", "nil": "none"} | {
    word: word for word in ("none", "true", "false", "and", "or", "not")
}
_IN_WORDS = {
    "less than or equal to": "<=", "greater than or equal to": ">=", "less than or equal": "<=",
    "greater than or equal": ">=", "less than": "<", "greater than": ">", "plus": "+", "minus": "-", "add": "+",
    "added": "+", "subtract": "-", "subtracted": "-", "increment": "+=", "decrement": "-=", "zero": "0",
    "negation": "not", "negated": "not",
}  # fmt: skip
_WORD = re.compile(rf"\b(?:{'|'.join(_IN_WORDS)}|[a-z]+)\b(?![.(\[]\w)(?<!\.)", re.IGNORECASE)
_CONSTANTS = frozenset({"true", "false", "break", "continue"})
_AS_ENGLISH = frozenset({"and", "or", "not", "is", "in", "if", "else", "a"})

_BACKTICKS = re.compile(r"```\w*\n(.*?)```|``(.+?)``|`([^`]+)`", re.DOTALL)
_SIGN = r"(?:[=!]==?|[<>]=?|&&|\|\||\?\?|[-+|]=)"
_OPERAND = r"!?\w+(?:\.\w+|\([^()\n]*\)|\[[^\[\]\n]*\])*"
# Code without backticks: an expression, an operator, a value, or a name that is no English word.
_BARE_CODE = re.compile(
    rf"""(?<![\w.])(
        (?!(?:[Bb]e|[Uu]se|not|of|than|to|with|needs?|an?|the|or|and)\ ){_OPERAND}
        (?:\ ?{_SIGN}\ ?(?!(?:should|instead|rather|not|here|to|with|is|or|and)\b){_OPERAND}
          |\ [-+*]\ \d+|=\w+|\+\+|--(?!\w))+
      | \(\w+(?:,\ \w+)+\)
      | (?<=be\ )(?:{_OPERAND}\ )?is\ (?:not\ )?(?:None|True|False)
      | (?<![-=]){_SIGN}(?!>)(?:\ ?\d+)? | (?<=\ )[-+](?=[.,]|$|\ (?:instead|not)) | \[-?\d+\] | -?\d+L?(?![\w-])
      | (?=\w*(?:_|[a-z][A-Z]|\w\.[a-zA-Z]\w|\w[(\[])){_OPERAND} | (?:None|True|False|AND|OR|NOT)\b
      | (?<=['"])(?:and|or|not)(?=['"])
      | (?:(?<=be\ )|(?<=[Uu]se\ )|(?<=of\ )|(?<=not\ )|(?<=issing\ )|(?<=the\ ))
        (?:and|or|not)(?=[.,]|$|\ (?:instead|rather|not|here))
    )""",
    re.VERBOSE,
)
# These bound the work on a comment that is all code.
_MOST_QUOTES = 40
_REACH = 120
_SUBSTITUTION = re.compile(r"`?\bs/([^/\n]+)/([^/\n]+)/g?`?")
_MARK = "\0"
_ARROW = re.compile(r"=>|\u2192")
_CLAUSE_END = re.compile(r"[.;:!?](?: |$)|\n| [-\u2013\u2014] |\b(?:but|so|because|since|when|while|which)\b")

_OUGHT = r"(?:should|must|ought to|needs? to|has to|have to|meant to|supposed to)"
_ORDER = r"(?:^|, |\b(?:please|just|and|or) )"
_CHANGE = rf"(?:{_ORDER}|{_OUGHT} )(?:change|replace|swap|switch|flip)"
_GAP = rf"(?: (?!not\b|never\b)[^\s{_MARK},]+)"
# A first word that is no pronoun, link, participle or verb in the third person.
_IMPERATIVE = (
    r"(?!(?:if|in|on|at|for|with|without|after|before|once|now|then|and|or|from|to|by|all|both|here|not|that)\b)"
    r"[a-z]+(?<!ing)(?<!ed)(?<![^s]s)(?<!ly)"
)
_PROPOSES = re.compile(
    rf"(?:\b{_OUGHT}{_GAP}{{0,4}}|\b(?:needs?|wants?|missing|forgot|meant?|expected|used to be|changed from|back to)"
    rf"{_GAP}{{0,2}}|{_ORDER}(?:re-?)?(?:use|try|add|restore|keep|put|make|write|call|pass|return|wrap|compare|revert)"
    rf"{_GAP}{{0,4}}|^{_IMPERATIVE} (?:to|it|this|the|an?|with|if){_GAP}{{0,3}},?"
    rf"|{_CHANGE}\b.* (?:to|with|for|by)|{_MARK} ->) $"
)
_REJECTS = re.compile(
    rf"(?:{_CHANGE}|{_ORDER}(?:drop|remove|delete)|\b(?:stray|extra|spurious))(?: the| this| that)? $"
)
_REJECTED_AFTER = re.compile(rf" (?:here )?(?:{_OUGHT} (?:be|read|become|have been) (?:an? )?|-> ){_MARK}")
_PROPOSED_AFTER = re.compile(r" (?:is|was|got) (?:missing|needed|lost|dropped|meant|intended)\b")
_CONTRAST = re.compile(rf"{_MARK}(?: here)?,? (?:and )?(?:not|instead of|rather than|in place of)(?: an?| the)? $")
_DESCRIBES = re.compile(
    rf"\b(?:is|are|uses|calls|passes|returns|reads|has|gets|takes){_GAP}{{0,2}} {_MARK}[^{_MARK}]*$"
)
_OPPOSITE: dict[Role, Role] = {"proposed": "rejected", "rejected": "proposed", "mentioned": "mentioned"}


class Quote(NamedTuple):
    """A piece of code in a comment, as it was written and as tokens."""

    text: str
    tokens: Tokens
    role: Role


def tokenize(code: str) -> Tokens:
    """The names, values and operators of some code, spelled alike in every language."""
    return tuple(_SPELLINGS.get(token.lower()) or "-".join(token.split()) for token in _CODE_TOKEN.findall(code))


def list_spelled_tokens(comment: str) -> frozenset[str]:
    """The operators and constants that a comment names in words."""
    words = (_IN_WORDS.get(word, word) for word in _WORD.findall(comment.lower()))
    return frozenset(word for word in words if word in _CONSTANTS or word in _IN_WORDS.values())


def read_quotes(comment: str, at_stake: Collection[str] = ()) -> list[Quote]:
    """The code in a comment. A plain word counts as code only where it spells one of the tokens `at_stake`."""
    outline, texts = _take_code(_SUBSTITUTION.sub(r"`\1` -> `\2`", comment.replace(_MARK, " ")), at_stake)
    roles: list[Role] = []
    for clause in _CLAUSE_END.split(_ARROW.sub("->", outline.lower())):
        words = " ".join(re.sub(r"['\"()]", "", clause).split())
        for mark in re.finditer(_MARK, words):
            if len(roles) == _MOST_QUOTES:
                break
            before, after = words[: mark.start()], words[mark.end() :]
            before = before if len(before) <= _REACH else f"~{before[-_REACH:]}"
            if _CONTRAST.search(before):
                if roles[-1] == "mentioned" and _DESCRIBES.search(before):
                    roles[-1] = "rejected"
                roles.append(_OPPOSITE[roles[-1]])
            else:
                roles.append(roles[-1] if before.endswith(f"{_MARK} or ") else _find_role(before, after))
    pairs = zip(texts, roles, strict=False)
    # A payload shows the fault, and is no fix even after "try".
    quotes = (Quote(text, tokenize(text), "mentioned" if find_attacks(text) else role) for text, role in pairs)
    return [quote for quote in quotes if quote.tokens]


def _find_role(before: str, after: str) -> Role:
    if _REJECTS.search(before) or _REJECTED_AFTER.match(after):
        return "rejected"
    is_alone = before in ("", "just ") and after in ("", " instead", ", please")
    return "proposed" if is_alone or _PROPOSES.search(before) or _PROPOSED_AFTER.match(after) else "mentioned"


def _take_code(comment: str, at_stake: Collection[str]) -> tuple[str, list[str]]:
    """The comment with a mark in place of each piece of code, and those pieces."""

    def quote_word(word: re.Match[str]) -> str:
        code = _IN_WORDS.get(word[0].lower(), word[0].lower())
        return f"`{code}`" if code in at_stake and word[0].lower() not in _AS_ENGLISH else word[0]

    def split(text: str) -> list[str]:
        """Prose and code by turns."""
        return _BACKTICKS.sub(lambda found: f"{_MARK}{found[found.lastindex or 0]}{_MARK}", text).split(_MARK)

    parts = split(comment)
    for pattern, replacement in ((_BARE_CODE, r"`\1`"), (_WORD, quote_word)):
        found = [
            [part] if index % 2 else split(pattern.sub(replacement, part.replace("`", " ")))
            for index, part in enumerate(parts)
        ]
        parts = [piece for pieces in found for piece in pieces]
    return _MARK.join(parts[::2]), parts[1::2]
