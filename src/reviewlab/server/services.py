"""What the routes share for as long as the server runs."""

import asyncio
from typing import Annotated, Any

from fastapi import Depends, Request

from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.debug import DebugEnvironment, DebugTasks
from reviewlab.envs.environment import Environment
from reviewlab.envs.registry import ENVIRONMENTS, load_environment
from reviewlab.envs.review import FixTests, ReviewEnvironment
from reviewlab.runtime.folders import cache_folder
from reviewlab.server.options import ServerOptions
from reviewlab.server.reviewing import ReviewPool
from reviewlab.server.sessions import SessionPool
from reviewlab.server.uploads import Uploads, is_upload

_SWEEP_SECONDS = 30


class Services:
    """The tasks, sessions, reviews and uploads of one server."""

    def __init__(self, options: ServerOptions) -> None:
        self.options = options
        self._debug_tasks = _load_debug_tasks(options)
        # --repo and --test-command are for whichever tasks have a repository.
        is_taken = not options.cases and self._debug_tasks and self._debug_tasks.has_repository_tasks
        clones, command = ((), None) if is_taken else (options.clones, options.test_command)
        tests = FixTests.choose(command, options.no_sandbox, options.config, clones)
        self.review_tasks = ReviewEnvironment.load_tasks(options.cases, clones, tests).since(options.since)
        self._judge = None
        if options.judge is not None:
            from reviewlab.grading.judge import Judge

            load_environment(options.only or "review").check_takes_judge()
            self._judge = Judge(options.judge, options.models, config=options.config, per_session=True)
        self.pools = {name: SessionPool(name, options) for name in ENVIRONMENTS}
        self.reviews = ReviewPool(options)
        # A demonstration must not show what was uploaded in private.
        folder = cache_folder() / ("public-uploads" if options.public else "uploads")
        self.uploads = Uploads(folder, options.max_uploads, options.upload_seconds)

    def make_environment(self, name: str, task_id: str | None = None) -> Environment[Any, Any]:
        """Creates a session of an environment, on the upload `task_id` if that is one."""
        if name == "debug":
            return self.make_debug_environment()
        tasks = self.uploads.get_tasks(task_id) if task_id and is_upload(task_id) else self.review_tasks
        return ReviewEnvironment(tasks, judge=self._judge)

    def make_debug_environment(self) -> DebugEnvironment:
        return DebugEnvironment(self._debug_tasks, no_sandbox=self.options.no_sandbox)

    async def keep_expiring(self) -> None:
        while True:
            for pool in self.pools.values():
                pool.sessions.expire()
            self.uploads.expire()
            await asyncio.sleep(min(_SWEEP_SECONDS, self.options.upload_seconds))


def _load_debug_tasks(options: ServerOptions) -> DebugTasks | None:
    if not (file := options.debug_tasks):
        return None
    tasks = DebugTasks(file, repo=options.clones, test_command=options.test_command, config=options.config)
    if options.public and tasks.has_repository_tasks:
        raise ReviewlabError(
            "--public serves no repository task, which would give anyone a shell", "Use a token instead."
        )
    # Where there is no sandbox, the solutions could not be checked on loading.
    return DebugEnvironment(tasks, no_sandbox=options.no_sandbox).tasks


async def _get_services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


ServicesDep = Annotated[Services, Depends(_get_services)]
