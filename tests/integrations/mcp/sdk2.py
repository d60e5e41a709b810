"""Version 2 of the MCP SDK, in a folder that goes ahead of the environment's own on PYTHONPATH."""

import sys

from tests.support.tools import installed, run_installer

REQUIREMENT = "mcp==2.4.1"


def install_sdk2():
    def install(folder):
        run_installer(sys.executable, "-m", "pip", "install", "-q", "--target", folder, REQUIREMENT)

    return installed("mcp2", REQUIREMENT, install)
