"""The names of the files through which a model without an API is asked: a prompt, and the reply saved beside it."""

import re

PROMPT_SUFFIX = ".md"
REPLY_SUFFIX = ".reply.json"
_NAME = r"prompt-[0-9a-f]{16}(\.md|\.reply\.json)"


def name_prompt(digest: str) -> str:
    """The name, without a suffix, of the prompt whose text has this digest."""
    return f"prompt-{digest[:16]}"


def is_prompt_or_reply(path: str) -> bool:
    return path.endswith((PROMPT_SUFFIX, REPLY_SUFFIX)) and bool(re.fullmatch(_NAME, path.rpartition("/")[2]))
