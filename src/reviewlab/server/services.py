"""What the routes share for as long as the server runs."""

from typing import Annotated

from fastapi import Depends, Request

from reviewlab.envs.debug import DebugEnvironment, DebugTasks
from reviewlab.envs.review import ReviewEnvironment, ReviewTasks
from reviewlab.runtime.folders import cache_folder
from reviewlab.server.options import ServerOptions
from reviewlab.server.reviewing import ReviewPool
from reviewlab.server.sessions import SessionPool
from reviewlab.server.uploads import Uploads


class Services:
    """The tasks, sessions, reviews and uploads of one server."""

    def __init__(self, options: ServerOptions) -> None:
        self.options = options
        self.review_tasks = ReviewTasks(options.cases) if options.cases else ReviewTasks.bundled()
        self._debug_tasks = DebugTasks(options.debug_tasks) if options.debug_tasks else None
        self.review_pool, self.debug_pool = SessionPool("review", options), SessionPool("debug", options)
        self.reviews = ReviewPool(options)
        # A demonstration must not show what was uploaded in private.
        folder = cache_folder() / ("public-uploads" if options.public else "uploads")
        self.uploads = Uploads(folder, options.max_uploads, options.upload_seconds)

    def review_environment(self) -> ReviewEnvironment:
        return ReviewEnvironment(self.review_tasks)

    def debug_environment(self) -> DebugEnvironment:
        return DebugEnvironment(self._debug_tasks, no_sandbox=self.options.no_sandbox)

    def expire(self) -> None:
        self.review_pool.sessions.expire()
        self.debug_pool.sessions.expire()
        self.uploads.expire()


async def _get_services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


ServicesDep = Annotated[Services, Depends(_get_services)]
