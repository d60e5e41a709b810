"""Detects a prompt that the server truncated without saying so, as Ollama does.

Such a server reports the same token count for every prompt past its limit. So a doubtful count is put to the test,
which needs no knowledge of the tokenizer: is a longer prompt counted any higher?
"""

from collections.abc import Callable

from reviewlab.llm import estimate_tokens

_PADDING = "\n" + " ".join(map(str, range(100)))
_SLACK = 8  # in tokens
_SMALLEST_LIMIT = 250
_SMALLEST_ROUND_LIMIT = 1020


def is_truncated(system: str, prompt: str, counted: int, count_tokens: Callable[[str, str], int | None]) -> bool:
    """`count_tokens` sends a system text and a prompt, and gives the server's count. It is seldom called."""

    def is_counted_alike(system: str, prompt: str) -> bool:
        return abs((count_tokens(system, prompt) or 0) - counted) <= _SLACK

    # A server that gives even one word this count does not count at all.
    return (
        _is_doubtful(system + prompt, counted)
        and is_counted_alike(system, prompt + _PADDING)
        and not is_counted_alike("", "Hello")
    )


def _is_doubtful(text: str, counted: int) -> bool:
    """Whether the count is low for the text, or is a round number, as a context size or half of one is."""
    fewest = min(0.6 * estimate_tokens(text), len(text.encode(errors="replace")) / 4.5)
    is_round = any((counted + 4) % step <= 8 for step in (500, 512))
    return _SMALLEST_LIMIT <= counted < fewest or (is_round and counted >= _SMALLEST_ROUND_LIMIT)
