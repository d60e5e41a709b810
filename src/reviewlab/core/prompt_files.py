"""The names by which a model without an API is asked: its prompts, the replies beside them, and the reviewer."""

import re

REPLIES, CALLER = "replies", "caller"  # as reviewers
PROMPT_SUFFIX = ".md"
REPLY_SUFFIX = ".reply.json"
_NAME = r"prompt-[0-9a-f]{16}(\.md|\.reply\.json)"


def name_prompt(digest: str) -> str:
    """The name, without a suffix, of the prompt whose text has this digest."""
    return f"prompt-{digest[:16]}"


def is_prompt_or_reply(path: str) -> bool:
    return path.endswith((PROMPT_SUFFIX, REPLY_SUFFIX)) and bool(re.fullmatch(_NAME, path.rpartition("/")[2]))


def is_saved(reviewer: str) -> bool:
    """Whether this reviewer's replies are made beforehand, so that no model is called."""
    return reviewer == CALLER or reviewer.partition(":")[0] == REPLIES


def describe_source(reviewer: str) -> str:
    """What a report says of a reviewer whose replies were made beforehand."""
    if reviewer == CALLER:
        return "the caller, which is the assistant that asked for this review and may have written the change"
    return f"a model that reviewlab did not call, from the replies saved in {reviewer.partition(':')[2]}"
