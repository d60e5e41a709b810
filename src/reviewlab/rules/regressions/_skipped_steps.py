"""Finds calls that a value no longer goes through, such as an escape or a copy."""

import re
from collections.abc import Iterator

from reviewlab.analysis.compare.permissions import to_phrase
from reviewlab.analysis.compare.steps import find_skipped_steps
from reviewlab.rules.rule import FileContext, Hit, describe, quote, quote_start

# By the words in the call's name. The first match decides.
_KINDS = {
    "escape": r"\b(escape\w*|quote( plus)?|saniti[sz]e\w*|secure filename|encode (uri|for)\b.*|urlencode|safe join)\b",
    "copy": (
        r"\b(copy|deepcopy|cloned?|unmodifiable)\b|^((array|linked) list|(linked )?hash (map|set)|dict|list|set|tuple)$"
    ),
    "conversion": (
        r"\b(encode|decode|encoder|(to|as|ensure|force|smart) (native )?(bytes|str|text|unicode)|utf 8|native str)\b"
        r"|^(to )?(lower|upper)( case)?$|^(casefold|[lr]?strip|trim( space)?|abs|min|max|clip|clamp"
        r"|abspath|realpath|normpath|expanduser|astype|int|float|str)$"
        r"|\b(normali[sz]e|check not null|require non null)\b"
    ),
}


def find_skipped(context: FileContext, kind: str, consequence: str) -> Iterator[Hit]:
    """The skipped calls of one kind. `consequence` may hold `{value}`, and `{user}` for the code that receives it."""
    for step in find_skipped_steps(context):
        found = next((name for name, pattern in _KINDS.items() if re.search(pattern, to_phrase(step.call.name))), None)
        if found == kind and (kind == "escape" or not step.revision.is_workaround(step.call)):
            value, user = quote(step.value), quote_start(step.user)
            title = f"In {describe(step.revision)}, {value} no longer goes through {quote(step.call.name)}"
            yield Hit.at(context.old, step.call, title, consequence=consequence.format(value=value, user=user))
