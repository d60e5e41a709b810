"""Which tests an agent means. A build system takes only whole ids and files, not folders or classes."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from reviewlab.builds import TestResult, TestRun
from reviewlab.builds.results import list_containers
from reviewlab.core.paths import is_source
from reviewlab.core.project import select_under
from reviewlab.envs.debug.repository.browsing import ROOT, normalize_path
from reviewlab.envs.environment import BadActionError


def widen_choice(names: Sequence[str], files: Collection[str], known: Collection[str]) -> list[str]:
    """Returns ids and files that cover these names. `known` are whole ids."""
    only: list[str] = []
    for name in names:
        file = name.partition("::")[0]
        if name in known or (file not in files and ("::" in name or "#" in name)):
            only.append(name)
        elif file in files:
            only.append(file)
        elif inside := [path for path in select_under(name, files) if is_source(path)]:
            only += inside
        else:
            remedy = "Name a file or a folder, or a test as results show it."
            raise BadActionError(f"there is no test file {name!r:.200}", remedy)
    return list(dict.fromkeys(only))


def normalize_names(names: Sequence[str], files: Collection[str]) -> list[str]:
    """Returns the names without `./` or a final slash, and a Java class as its file. Empty means every test."""
    normal = [name.removeprefix("./") if "::" in name or "#" in name else normalize_path(name) for name in names]
    return [] if ROOT in normal else [_find_class_file(name, files) or name for name in normal]


def _find_class_file(name: str, files: Collection[str]) -> str | None:
    ending = f"/{name.replace('.', '/')}.java"
    return next((file for file in files if file.endswith(ending)), None)


def narrow_run(run: TestRun, names: Sequence[str]) -> TestRun:
    """Keeps the results of what was named, and the failure of a file or class around it."""
    around = {container for name in names for container in list_containers(name)}
    starts = tuple(name + mark for name in names for mark in ("::", "[", "(", "/", " > "))

    def is_chosen(result: TestResult) -> bool:
        return result.id in around or any(
            name in names or name.startswith(starts) for name in (result.id, result.file or "")
        )

    return replace(run, results={id_: result for id_, result in run.results.items() if is_chosen(result)})
