"""What a language's code runs on, and the oldest release of it that a project supports."""

from collections.abc import Callable
from typing import NamedTuple

from reviewlab.analysis.languages.platform import Minimum, Read, load_platform
from reviewlab.analysis.syntax.language import Language


class Runtime(NamedTuple):
    """The start of a `Platform`, for a language that has no table of what each release brought."""

    name: str
    find_minimum: Callable[[str, str, Read], Minimum | None]  # from a source file's path and text


def load_runtime(language: Language) -> Runtime:
    if platform := load_platform(language):
        return Runtime(platform.name, platform.find_minimum)
    runtime: Runtime = language.load("runtime")
    return runtime
