"""The forges that the bot runs on."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from reviewlab.integrations.bot.forge import Forge
from reviewlab.integrations.bot.github.forge import open_github
from reviewlab.integrations.bot.gitlab.forge import open_gitlab
from reviewlab.integrations.bot.job import JobLog
from reviewlab.integrations.bot.options import BotOptions, read_variable

# By a variable that the forge's CI sets. With none of them set, the first one says what is missing.
FORGES: dict[str, Callable[[BotOptions, JobLog], AbstractContextManager[Forge]]] = {
    "GITHUB_EVENT_NAME": open_github,
    "GITLAB_CI": open_gitlab,
    "CI_MERGE_REQUEST_IID": open_gitlab,
}


def open_forge(options: BotOptions, log: JobLog) -> AbstractContextManager[Forge]:
    return FORGES[next(filter(read_variable, FORGES), next(iter(FORGES)))](options, log)
