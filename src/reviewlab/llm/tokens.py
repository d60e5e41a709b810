"""Counting tokens with no tokenizer: an estimate, and a check for silent truncation."""

import math
from collections.abc import Callable

# Letters and spaces merge into long tokens. Digits often stand alone, and break up the words around them.
_TOKENS_PER_BYTE = (
    (b"0123456789", 1.5),
    (b"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~\n\t", 0.8),
    (bytes(range(128, 256)), 0.7),
)
_TOKENS_PER_PLAIN_BYTE = 0.24
_PADDING = "\n" + " ".join(map(str, range(100)))
_SLACK = 8  # in tokens
_SMALLEST_LIMIT = 250
_SMALLEST_ROUND_LIMIT = 1020


def estimate_tokens(text: str) -> int:
    """Estimates the tokens in a text. It errs high, since a batch that does not fit costs a call."""
    rest, tokens = text.encode(errors="replace"), 0.0
    for members, weight in _TOKENS_PER_BYTE:
        without = rest.translate(None, members)
        tokens += weight * (len(rest) - len(without))
        rest = without
    return math.ceil(tokens + _TOKENS_PER_PLAIN_BYTE * len(rest))


def is_truncated(system: str, prompt: str, counted: int, count_tokens: Callable[[str, str], int | None]) -> bool:
    """Whether the server truncated the prompt without saying so, as Ollama does.

    Such a server reports the same count for every prompt past its limit, so a suspicious count is tested with a longer
    prompt. `count_tokens` sends a system text and a prompt, and returns the server's count.
    """

    def is_counted_alike(system: str, prompt: str) -> bool:
        return abs((count_tokens(system, prompt) or 0) - counted) <= _SLACK

    # Suspicious is a count that is low for the text, or a round number, as a context size or half of one is.
    text = system + prompt
    is_low = _SMALLEST_LIMIT <= counted < min(0.6 * estimate_tokens(text), len(text.encode(errors="replace")) / 4.5)
    is_round = counted >= _SMALLEST_ROUND_LIMIT and any((counted + 4) % step <= 8 for step in (500, 512))
    # A server that gives even one word this count does not count at all.
    return (is_low or is_round) and is_counted_alike(system, prompt + _PADDING) and not is_counted_alike("", "Hello")
