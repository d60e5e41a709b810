"""The build systems. To add one, implement `BuildSystem` in a module of its own and list it here."""

from collections.abc import Collection, Mapping

from reviewlab.builds.jvm.gradle import Gradle
from reviewlab.builds.jvm.maven import Maven
from reviewlab.builds.python.pytest_system import Pytest
from reviewlab.builds.system import BuildSystem, to_argv

# Python comes last, since projects in any language keep a few Python scripts.
BUILD_SYSTEMS: Mapping[str, BuildSystem] = {"maven": Maven(), "gradle": Gradle(), "pytest": Pytest()}


def detect(files: Collection[str]) -> list[BuildSystem]:
    """The systems that a project with these paths uses, the likeliest first."""
    return [system for system in BUILD_SYSTEMS.values() if system.detects(files)]


def suggest_command(files: Collection[str]) -> str | None:
    return next((system.suggest_command(files) for system in detect(files)), None)


def choose_system(command: str, files: Collection[str]) -> BuildSystem | None:
    """The system that the command names; for a script, the project's likeliest."""
    argv = to_argv(command)
    named = [system for system in BUILD_SYSTEMS.values() if system.recognises(argv)]
    return next(iter(named or detect(files)), None)
