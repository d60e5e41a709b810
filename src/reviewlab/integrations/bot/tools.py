"""The six tools, in the order in which the deterministic planner calls them."""

from collections.abc import Callable
from dataclasses import dataclass

from reviewlab.integrations.bot import publishing, reviewing
from reviewlab.integrations.bot.job import BotRun


@dataclass(frozen=True)
class BotTool:
    """`act` returns what it observed. `failure` opens the sentence that says it raised.

    `is_due`: the job is not finished without it. An `is_optional` one is given up when the steps run out.
    """

    name: str
    former_name: str
    purpose: str
    act: Callable[[BotRun], str]
    failure: str
    is_due: Callable[[BotRun], bool] = lambda job: True
    is_optional: bool = False
    publishes: bool = False


TOOLS = (
    BotTool(
        "inspect_diff",
        "InspectDiff",
        "read which files and lines have changed",
        reviewing.inspect_diff,
        "the pull request could not be read",
        is_due=lambda job: not job.is_superseded,
    ),
    BotTool(
        "analyse",
        "TDAnalyzeFile",
        "find the bugs, vulnerabilities and code smells in the whole change",
        reviewing.analyse,
        "the review failed",
        is_due=lambda job: job.subject is not None,
    ),
    BotTool(
        "suggest_refactors",
        "TDRefactorFile",
        "write a suggestion for each finding",
        reviewing.suggest_refactors,
        "no suggestions were written",
        is_due=lambda job: bool(job.options.suggester and job.review.findings),
        is_optional=True,
    ),
    BotTool(
        "run_tests",
        "RunTests",
        "run the project's tests",
        reviewing.run_tests,
        "the tests were not run",
        is_due=lambda job: bool(job.options.tests.test_command and job.review.files),
        is_optional=True,
    ),
    BotTool(
        "post_comment",
        "PostPRComment",
        "publish the review as the one comment",
        publishing.post_comment,
        "the comment was not posted",
        publishes=True,
    ),
    BotTool(
        "update_check",
        "CreateOrUpdateCheck",
        "create or update the check run",
        publishing.update_check,
        "the check run was not written",
        publishes=True,
    ),
)


def due(job: BotRun) -> list[BotTool]:
    return [tool for tool in TOOLS if tool.name not in job.done and tool.is_due(job)]


def objection(tool: BotTool, job: BotRun) -> str:
    """Why the tool may not be called now; empty if it may."""
    if tool.name in job.done:
        return f"it repeated {tool.name}"
    earlier = [each for each in due(job) if TOOLS.index(each) < TOOLS.index(tool)]
    # The optional tools may go in either order, and so may the two that publish.
    missed = [x for x in earlier if not (x.is_optional and tool.is_optional) and not (x.publishes and tool.publishes)]
    if missed:
        return f"it chose {tool.name} before {missed[0].name}"
    return f"it chose {tool.name} with no diff to work on" if not (tool.is_due(job) or job.subject) else ""
