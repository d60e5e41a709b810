"""The rule `runs-as-root`."""

import posixpath
from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewlab.analysis.file_kinds import DOCKERFILES
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.core.patterns import Pattern
from reviewlab.rules.config._versions import read_before, read_line
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit, quote

if TYPE_CHECKING:
    from reviewlab.analysis.dockerfiles.stages import Stage

_FOR_DEVELOPMENT = Pattern(r"(?i)(^|[/._ -])(dev|develop(ment)?|devcontainer|tests?|testing|e2e|ci|gitpod)($|[/._ -])")


def check(context: FileContext) -> Iterator[Hit]:
    from reviewlab.analysis.dockerfiles.stages import read_stages
    from reviewlab.analysis.dockerfiles.users import find_lost_user

    file = context.file
    old, new = read_stages(read_before(file, DOCKERFILES)), read_stages(file.after or "")
    if not (old and new):
        return
    # A build may name its target, so the stage that was last is still an image, wherever it now stands.
    same = [stage for stage in new if stage.name and stage.name == old[-1].name]
    stage = same[-1] if same and _FOR_DEVELOPMENT.search(new[-1].name) else new[-1]
    if not (users := find_lost_user(old[-1], stage)):
        return
    before, after = users
    was = quote(before.name) if before.name else f"the user of {quote(before.image)}"
    is_removed = not after.name and before.name and before.line in file.removed
    line = after.line if after.name else stage.line
    if is_removed or (after.name and line not in file.added and before.line in file.removed):
        # The place where the line was, which is in the diff and in the file that will be edited.
        line = min(file.new_line_at(before.line), len(file.lines("new")))
    yield Hit(
        context.path, "new", line, line, f"The container now runs as root, and no longer as {was}",
        identity="final stage",
        quote=read_line(file.after or "", line),
        exemption=find_exemption(_EXEMPTIONS, (stage, context)),
    )  # fmt: skip


def _drops_privileges(candidate: tuple["Stage", FileContext]) -> bool:
    from reviewlab.analysis.dockerfiles.users import drops_privileges

    stage, context = candidate
    layout = context.sources.symbols("new").layout
    by_name = group_by(layout.paths, posixpath.basename)
    return drops_privileges(stage, lambda name: [layout.read(path) or "" for path in by_name.get(name, ())])


_DROPPED = " FROM python:3.13\n RUN useradd app\n-USER app\n"
_EXEMPTIONS: list[Exemption[tuple["Stage", FileContext]]] = [
    Exemption(
        "development-image",
        "the file or the stage is named for development or tests",
        lambda found: _FOR_DEVELOPMENT.search(f"{found[1].path} {found[0].name}"),
        Example({"Dockerfile.dev": f'{_DROPPED} CMD ["pytest"]'}),
    ),
    Exemption(
        "entry-point-drops-root",
        "the entry point hands over to another user, as with `gosu` or `su-exec`",
        _drops_privileges,
        Example({"Dockerfile": f'{_DROPPED}+ENTRYPOINT ["/start.sh"]', "start.sh": '+exec gosu app "$@"'}),
    ),
]

RULE = FileRule(
    name="runs-as-root",
    summary="A Dockerfile's final stage ran as an unprivileged user, and now runs as root.",
    reason="Whoever breaks into the program is root in the container, and on every volume that it mounts.",
    advice="End the final stage with `USER` and an unprivileged user, after the steps that need root.",
    category="vulnerability",
    confidence=0.8,
    cwe=250,
    languages=(),
    files=DOCKERFILES,
    needs_whole_file=True,
    check=check,
    exemptions=_EXEMPTIONS,
    bad=[
        Example({"Dockerfile": f'{_DROPPED} CMD ["python", "app.py"]  <- minor'}),
        Example({"Dockerfile": " FROM node:24\n USER node\n+USER root  <- minor\n+RUN apt-get install -y git"}),
        Example({"Dockerfile": "-FROM gcr.io/distroless/static:nonroot\n+FROM alpine:3.22  <- minor\n COPY app /"}),
    ],
    near_misses=[
        Example({"Dockerfile": " FROM node:24\n+USER root\n+RUN apt-get install -y git\n USER node"}),
        Example({"Dockerfile": "-FROM alpine:3.22\n-USER nobody\n+FROM gcr.io/distroless/static:nonroot"}),
        Example({"Dockerfile": " FROM golang:1.25 AS build\n-USER nobody\n FROM alpine:3.22\n USER nobody"}),
    ],
)
