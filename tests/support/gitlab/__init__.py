"""A fake GitLab on loopback, over real git repositories. It follows GitLab's docs on tokens, roles, paging, rate
limits, diff limits and positions, and its source on quick actions.

    with FakeGitLab(tmp_path) as gitlab:
        project = gitlab.create("acme/web/shop", {"a.py": "x = 1\\n"})
        request = project.open_request({"a.py": "x = 2\\n"})
        request.say(gitlab.add_user("maria", MAINTAINER), "Why two?")
"""

from tests.support.gitlab.hosting import DEVELOPER, GUEST, MAINTAINER, REPORTER
from tests.support.gitlab.server import FakeGitLab

__all__ = ["DEVELOPER", "GUEST", "MAINTAINER", "REPORTER", "FakeGitLab"]
