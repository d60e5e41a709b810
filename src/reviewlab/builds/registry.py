"""The build systems. To add one, implement `BuildSystem` in a module of its own and list it here."""

import re
from collections.abc import Collection, Mapping

from reviewlab.builds.go.go_system import Go
from reviewlab.builds.javascript.node import Node, starts_node
from reviewlab.builds.jvm.gradle import Gradle
from reviewlab.builds.jvm.maven import Maven
from reviewlab.builds.python.pytest_system import Pytest
from reviewlab.builds.rust.cargo_system import Cargo
from reviewlab.builds.system import BuildSystem, to_argv
from reviewlab.core.paths import suffix

# Python and Node come last, since projects in any language keep a few Python scripts, or a package.json.
BUILD_SYSTEMS: Mapping[str, BuildSystem] = {
    "maven": Maven(),
    "gradle": Gradle(),
    "go": Go(),
    "cargo": Cargo(),
    "pytest": Pytest(),
    "node": Node(),
}


def detect(files: Collection[str]) -> list[BuildSystem]:
    """The systems that a project with these paths uses, the likeliest first."""
    found = [system for system in BUILD_SYSTEMS.values() if system.detects(files)]
    # A project may have a few files in another language, such as an extension in Rust.
    sizes = {system: sum(suffix(path) in system.suffixes for path in files) for system in found}
    return sorted(found, key=lambda system: system.name in ("go", "cargo") and sizes[system] < max(sizes.values()))


def suggest_command(files: Collection[str]) -> str | None:
    return next((system.suggest_command(files) for system in detect(files)), None)


def is_known_runner(command: str) -> bool:
    """Whether the command starts a system directly, and so must give results per test."""
    return any(system.recognises(to_argv(command)) for system in BUILD_SYSTEMS.values())


def choose_system(command: str, files: Collection[str]) -> BuildSystem | None:
    """The system that the command names; for a script, the project's likeliest."""
    parts = (re.sub(r"^\s*(env\s+)?(\w+=\S*\s+)*", "", part).split() for part in re.split(r"[;&|()\n]", command))
    commands = [to_argv(command), *filter(None, parts)]
    named = [system for argv in commands for system in BUILD_SYSTEMS.values() if system.recognises(argv)]
    if not named and starts_node(command):
        return BUILD_SYSTEMS["node"]
    return next(iter(named or detect(files)), None)
