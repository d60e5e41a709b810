"""Runs zizmor offline, with no token, no settings and no ignore comments."""

import json
import re
import subprocess
import sysconfig
from collections.abc import Sequence
from contextlib import closing
from importlib.metadata import PackageNotFoundError, files
from typing import Any, NamedTuple

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import decode_line
from reviewlab.runtime.background import BackgroundRun

_TIMEOUT_SECONDS = 20
_OPTIONS = ("--offline", "--no-config", "--no-ignores", "--no-exit-codes", "--strict-collection", "--quiet")


class _Rejected(ReviewlabError):
    """zizmor ran and failed, perhaps because of a single file."""


class Expansion(NamedTuple):
    """A context that is expanded into a script. `route` holds the keys and indexes that lead to the script."""

    context: str
    line: int
    route: tuple[str | int, ...]


def find_expansions(texts: Sequence[tuple[bool, str]]) -> list[list[Expansion] | str]:
    """For each text, with whether it is an action: what zizmor's `template-injection` audit finds, or why it failed."""
    try:
        return list(_audit(texts)) if texts else []
    except _Rejected as error:
        half = len(texts) // 2
        return find_expansions(texts[:half]) + find_expansions(texts[half:]) if half else [error.cause]
    except subprocess.TimeoutExpired:
        return [f"zizmor needed over {_TIMEOUT_SECONDS} s; split the change"] * len(texts)
    except (OSError, PackageNotFoundError) as error:
        return [f"zizmor could not be run ({error}). Install reviewlab again."] * len(texts)


def find_program() -> str:
    """The copy that was installed with reviewlab. One on the PATH could be the reviewed tree's."""
    installed = (str(file.locate()) for file in files("zizmor") or () if file.stem == "zizmor" and ".." in file.parts)
    return next(installed, f"{sysconfig.get_path('scripts')}/zizmor")


def _audit(texts: Sequence[tuple[bool, str]]) -> list[list[Expansion]]:
    # zizmor skips an expression that holds an unusual space, which GitHub may accept.
    plain = (re.sub(r"[^\S\n\t]", " ", text.replace("\r\n", "\n")) for _, text in texts)
    sources = [text.encode(errors="replace") for text in plain]
    names = [f"{at}/action.yml" if is_action else f"{at}/workflow.yml" for at, (is_action, _) in enumerate(texts)]
    with closing(BackgroundRun()) as run:
        for name, source in zip(names, sources, strict=True):
            (run.folder / name).parent.mkdir()
            (run.folder / name).write_bytes(source)
        run.start([find_program(), *_OPTIONS, "--format=json-v1", "--cache-dir=cache", *names], {})
        result = run.wait(_TIMEOUT_SECONDS)
    if result.returncode != 0 or not result.stdout.lstrip().startswith(b"["):
        said = decode_line(result.stderr).rpartition("Caused by:")[2]
        raise _Rejected(f"zizmor could not read it: {' '.join(said.split())[:200] or f'exit {result.returncode}'}")
    found: list[list[Expansion]] = [[] for _ in texts]
    for finding in json.loads(result.stdout):
        for place in finding["locations"] if finding["ident"] == "template-injection" else ():
            if place["symbolic"]["kind"] == "Primary":
                number = int(re.findall(r"(\d+)[/\\]+\w+\.yml", json.dumps(place["symbolic"]["key"]))[-1])
                found[number].append(_read_place(place, sources[number]))
    return found


def _read_place(place: dict[str, Any], source: bytes) -> Expansion:
    location = place["concrete"]["location"]
    context = source[location["offset_span"]["start"] : location["offset_span"]["end"]].decode(errors="replace")
    route = tuple(part for step in place["symbolic"]["route"]["route"] for part in step.values())
    return Expansion(context, location["start_point"]["row"] + 1, route)
