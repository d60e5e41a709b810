"""Building a project that was never built here: its dependencies with the network, then its tests without.

build = FreshBuild(sandbox, scratch, system, "owner/name")
build.fetch()
tested = build.test(measured="src/main/java/shop/Cart.java")
"""

from reviewlab.builds.fresh.build import FreshBuild, Tested
from reviewlab.builds.fresh.site import CannotFetch, NoTool

__all__ = ["CannotFetch", "FreshBuild", "NoTool", "Tested"]
