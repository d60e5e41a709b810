"""Node projects, and the real runners and package managers to test them with."""

import json
import os
import shutil

from tests.support.tools import installed, run_installer, skip_outside_ci

PACKAGES = (
    "jest@30.5.2", "vitest@4.1.12", "mocha@12.0.3", "typescript@5", "ts-jest@29", "tsx@4", "nyc@17", "c8@10",
    "cross-env@7", "pnpm@10.34.10", "yarn@1.22.22",
)  # fmt: skip
OLDER_PACKAGES = ("jest@29.7.0", "vitest@2.1.9", "@vitest/coverage-v8@2.1.9", "mocha@10.8.2")


def require_node():
    if not (shutil.which("node") and shutil.which("npm")):
        skip_outside_ci("Node.js is not installed")


def install_runners(packages=PACKAGES):
    """A folder whose `node_modules` holds these packages."""
    require_node()

    def install(folder):
        run_installer("npm", "install", "--prefix", folder, "--no-package-lock", "--no-audit", "--no-fund", *packages)

    return installed("node-runners" if packages == PACKAGES else "older-node-runners", " ".join(packages), install)


def put_managers_on_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{install_runners()}/node_modules/.bin{os.pathsep}{os.environ['PATH']}")


def manifest(test, **fields):
    return json.dumps({"name": "app", "version": "1.0.0", "scripts": {"test": test}, **fields}, indent=2)
