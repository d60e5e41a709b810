"""The tool `apply_fix`."""

from dataclasses import dataclass

from pydantic import Field

from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.fix.offer import apply_offer, offer_fixes
from reviewlab.engine.fix.patch import readable_patch
from reviewlab.engine.prove.request import RunRequest
from reviewlab.integrations.mcp.tool import Arguments, McpTool, Result, ToolContext


class FixArguments(Arguments):
    fingerprint: str = Field(description="Of a finding in the last review that has a fix.")


@dataclass(frozen=True)
class Fixed(Result):
    """`is_tested` says whether the user's test command was run on the fix."""

    patch: str
    is_tested: bool


def _fix(asked: FixArguments, call: ToolContext) -> Fixed:
    offer = offer_fixes(call.root, [asked.fingerprint], RunRequest(), call.config)
    if call.stop.is_asked:
        raise ReviewlabError("the fix was not applied: the call was cancelled")
    for _, obstacle in (*offer.refused, *apply_offer(offer)):
        if obstacle:
            raise ReviewlabError(f"the fix was not applied: {obstacle}")
    return Fixed(readable_patch(offer.drafts), offer.is_tested)


APPLY_FIX = McpTool(
    "apply_fix",
    "Write a finding's fix to the working tree, after the checks that `reviewlab fix` makes.",
    FixArguments,
    Fixed,
    _fix,
    side_effects=True,
)
