"""`reviewlab fix`."""

import sys
from contextlib import suppress
from pathlib import Path

import click

from reviewlab.cli.options import config_option, format_option
from reviewlab.cli.output import escape_commands, log, show, show_json
from reviewlab.cli.prove_flags import run_request, test_flags
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Finding
from reviewlab.core.text import count, one_line
from reviewlab.engine.fix.offer import FixOffer, apply_offer, offer_fixes
from reviewlab.engine.fix.patch import format_binary_patch, format_exact_patch, format_masked_patch
from reviewlab.engine.fix.undo import undo_fixes
from reviewlab.engine.tracing import record_trace


@click.command("fix", short_help="Show the last review's fixes as a patch, or apply them.")
@click.argument("fingerprints", nargs=-1)
@click.option("--apply", is_flag=True, help="Write the fixes to the working tree.")
@click.option("--undo", is_flag=True, help="Revert the fixes that were applied last.")
@format_option()
@test_flags
@config_option
def command(
    fingerprints: tuple[str, ...],
    apply: bool,
    undo: bool,
    form: str,
    test_command: str | None,
    no_sandbox: bool,
    config: Path | None,
) -> int:
    """Show the fixes of the last review as a patch: all of them, or those with these FINGERPRINTS (or prefixes).

    With a test command, a fix must keep the tests passing. Exit code 1 means that a named fix was not offered, or that
    a file could not be written.
    """
    if undo:
        if apply or fingerprints:
            raise ReviewlabError("--undo reverts all that the last --apply wrote", "Give it by itself.")
        return _undo(form)
    with record_trace("reviewlab fix", config) as root:
        offer = offer_fixes(Path.cwd(), fingerprints, run_request(test_command, no_sandbox), config)
        for finding, reason in offer.refused:
            log(f"Not offered: {_describe(finding, finding.start_line)}: {one_line(reason)}")
        if not offer.fixed_files:
            log("No fix can be offered." if offer.refused else "The last review has no fixes.")
        written = set()
        for file, obstacle in apply_offer(offer) if apply else ():
            if obstacle:
                log(f"Not written: {one_line(file.path)}: {obstacle}")
                continue
            written.add(file.path)
            if form == "text":
                show("".join(f"Fixed {_describe(edit.finding, file.locate(edit))}\n" for edit in file.edits))
        if form == "json":
            show_json(_serialize(offer, written))
        elif not apply:
            _show(offer)
        if (apply and len(written) < len(offer.fixed_files)) or (fingerprints and offer.refused):
            root.fail("incomplete")
            return 1
        return 0


def _undo(form: str) -> int:
    obstacles = undo_fixes(Path.cwd())
    for path, obstacle in obstacles.items():
        if obstacle:
            log(f"Not restored: {one_line(path)}: {obstacle}")
        elif form == "text":
            show(f"Restored {one_line(path)}\n")
    if form == "json":
        files = [{"path": path, "restored": not why, "reason": why or None} for path, why in obstacles.items()]
        show_json({"files": files})
    return int(any(obstacles.values()))


def _show(offer: FixOffer) -> None:
    patch = format_exact_patch(offer.fixed_files)
    if sys.stdout.isatty():
        show(format_masked_patch(offer.fixed_files))
    elif escape_commands(text := patch.decode(errors="replace")) != text:
        show(format_binary_patch(offer.fixed_files, offer.repository))
    else:
        with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as stream:
            stream.write(patch)
    if number := sum(len(file.edits) for file in offer.fixed_files):
        checked = "the tests still pass" if offer.is_tested else "no tests were run (see --test-command)"
        log(f"Fixes for {count(number, 'finding')}; {checked}. Add --apply to write them.")


def _serialize(offer: FixOffer, written: set[str]) -> dict[str, object]:
    def about(finding: Finding, line: int) -> dict[str, object]:
        return {"fingerprint": finding.fingerprint, "rule": finding.rule, "path": finding.path, "line": line}

    return {
        "fixes": [
            about(edit.finding, file.locate(edit)) | {"applied": file.path in written}
            for file in offer.fixed_files
            for edit in file.edits
        ],
        "refused": [about(finding, finding.start_line) | {"reason": reason} for finding, reason in offer.refused],
        "tested": offer.is_tested and bool(offer.fixed_files),
        "patch": format_masked_patch(offer.fixed_files),
    }


def _describe(finding: Finding, line: int) -> str:
    return one_line(f"{finding.rule} at {finding.path}:{line} ({finding.fingerprint})")
