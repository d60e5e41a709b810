"""Building a project that was never built here: its dependencies with the network, then its tests without.

build = FreshBuild(sandbox, scratch, system, "owner/name")
build.fetch()
tested = build.test(measured="src/main/java/shop/Cart.java")
"""

from reviewlab.evals.crab.builds.build import FreshBuild, Tested
from reviewlab.evals.crab.builds.site import CannotFetch, NoTool

__all__ = ["CannotFetch", "FreshBuild", "NoTool", "Tested"]
