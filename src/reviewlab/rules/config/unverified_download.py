"""The rule `unverified-download`."""

import re
from collections.abc import Iterator

from reviewlab.analysis.file_kinds import DOCKERFILES
from reviewlab.rules.config._versions import cite_line, read_before, read_line
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit, quote

_INSECURE = "The connection is not authenticated either, so anybody on the network's path can put code in the image."


def check(context: FileContext) -> Iterator[Hit]:
    from reviewlab.analysis.dockerfiles.downloads import find_downloads
    from reviewlab.analysis.dockerfiles.stages import read_stages

    text = context.file.after or ""
    old, new = (find_downloads(read_stages(one)) for one in (read_before(context.file, DOCKERFILES), text))
    verified, kept = {one.key for one in old if one.is_verified}, {one.key for one in new}
    accepted = [one for one in old if not one.is_verified and (one.run_line or one.key in verified)]
    # One that takes the place of another from the same site is an edit, and asks for no new trust.
    known = {(one.key if one.key in kept else one.site, one.is_insecure) for one in accepted}
    for download in new:
        was_verified = download.key in verified
        if download.is_verified or not (download.run_line or was_verified):
            continue
        names = [download.key] if was_verified else [download.key, download.site]
        if any((name, is_insecure) in known for name in names for is_insecure in (download.is_insecure, True)):
            continue
        code = read_line(text, download.line)
        if not was_verified and context.change_index.removed.has_lines(code, besides=context.path):
            continue
        known.add((download.key, download.is_insecure))
        fault = "is no longer verified" if was_verified else "is run with no checksum or signature"
        used = download.run_line if download.run_line != download.line else None
        yield Hit(
            context.path, "new", download.line, download.line, f"The download of {quote(download.url)} {fault}",
            identity=download.key,
            quote=code,
            consequence=_INSECURE if download.is_insecure else "",
            severity="major" if download.is_insecure and download.run_line else "minor",
            evidence=(cite_line(context.path, text, used, "runs or installs it"),) if used else (),
            exemption=find_exemption([_WORKSTATION], (context.path, download.is_insecure)),
        )  # fmt: skip


def _add(*lines: str) -> Example:
    return Example({"Dockerfile": "\n".join([" FROM debian:13", *(f"+{line}" for line in lines)])})


_WORKSTATION: Exemption[tuple[str, bool]] = Exemption(
    "development-container",
    "the image is an editor's environment, which is not shipped, and the connection is authenticated",
    lambda found: re.search(r"\.(devcontainer|gitpod|cursor|vscode)\b", found[0]) and not found[1],
    Example({".devcontainer/Dockerfile": " FROM debian:13\n+RUN curl https://example.com/install.sh | sh"}),
)
_FETCH = "RUN curl -fsSLo tool https://example.com/tool"

RULE = FileRule(
    name="unverified-download",
    summary="A Dockerfile runs a download with no checksum or signature, or no longer checks one.",
    reason="The image runs whatever that address serves on the day of the build, and nothing shows if it has changed.",
    advice="Fetch a fixed version over HTTPS, and check it first, with `ADD --checksum` or `sha256sum -c`.",
    category="vulnerability",
    confidence=0.75,
    cwe=494,
    languages=(),
    files=DOCKERFILES,
    needs_whole_file=True,
    check=check,
    exemptions=[_WORKSTATION],
    bad=[
        _add("RUN curl -fsSL https://example.com/install.sh | sh  <- minor"),
        _add("RUN wget http://example.com/setup.sh && bash setup.sh  <- major"),
        _add("ADD https://example.com/tool /usr/bin/tool  <- minor", "RUN chmod +x /usr/bin/tool"),
        Example({"Dockerfile": f" FROM debian:13\n {_FETCH}  <- minor\n-RUN sha256sum -c tool.sum"}),
    ],
    near_misses=[
        _add(f"{_FETCH} && sha256sum -c tool.sum && chmod +x tool"),
        _add("RUN curl -fsSL https://example.com/rates.json | python3 -m json.tool"),
        Example({"Dockerfile": """
             FROM debian:13
            -RUN curl -fsSL https://example.com/setup_22.x | bash -
            +RUN curl -fsSL https://example.com/setup_24.x | bash -
        """}),
    ],
)  # fmt: skip
