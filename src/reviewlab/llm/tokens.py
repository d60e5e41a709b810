"""Estimating tokens with no tokenizer. It errs high, since a batch that does not fit costs a call."""

import math

# Letters and spaces merge into long tokens. Digits often stand alone, and break up the words around them.
_TOKENS_PER_BYTE = (
    (b"0123456789", 1.5),
    (b"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~\n\t", 0.8),
    (bytes(range(128, 256)), 0.7),
)
_TOKENS_PER_PLAIN_BYTE = 0.24


def estimate_tokens(text: str) -> int:
    rest, tokens = text.encode(errors="replace"), 0.0
    for members, weight in _TOKENS_PER_BYTE:
        without = rest.translate(None, members)
        tokens += weight * (len(rest) - len(without))
        rest = without
    return math.ceil(tokens + _TOKENS_PER_PLAIN_BYTE * len(rest))
