"""Applies a patch as leniently as SWE-bench's harness does: as it is, by a three-way merge, and then with fuzz."""

import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.tasks.patches import BadPatch, apply_patch, make_patch
from reviewlab.evals.tasks.snapshots import File, Snapshot, list_changed, read_commit
from reviewlab.git.overlay import Overlay, PatchError, encode_patch, open_overlay
from reviewlab.git.repository import MAX_SECONDS, Repository

# `--unified` keeps it from taking the text for an ed script, and `--get=0` from running a version control system.
_PATCH = ("patch", "--batch", "--forward", "--fuzz=5", "-p1", "--unified", "--get=0", "--no-backup-if-mismatch")


def normalise_patch(clone: Path, commit: str, files: Snapshot, patch: str) -> str:
    """A patch that makes the same change to `files` and fits them exactly. Raises `PatchError` if none can be made."""
    with suppress(BadPatch):
        if apply_patch(files, patch) != files:
            return patch
    with open_overlay(Repository.containing(clone)) as overlay:
        tree = store_tree(overlay, clone, commit, files)
        changes = overlay.read_changes(tree, _apply_leniently(overlay, tree, patch))
    old = {path: files[path] for path in changes if path in files}
    return make_patch(old, {path: File(*file) for path, file in changes.items() if file})


def store_tree(overlay: Overlay, clone: Path, commit: str, files: Snapshot) -> str:
    """Writes files as a git tree. Only those that differ from the commit's need new objects."""
    changed = list_changed(read_commit(clone, commit), files)
    return overlay.replace(overlay.line("rev-parse", f"{commit}^{{tree}}") or "", {at: files.get(at) for at in changed})


def _apply_leniently(overlay: Overlay, tree: str, patch: str) -> str:
    try:
        patch.encode(errors="surrogateescape")
        return overlay.apply(tree, patch)
    except UnicodeError as error:
        raise PatchError("it is not valid Unicode") from error
    except PatchError:
        with suppress(PatchError):
            return overlay.apply(tree, patch, "--3way")
        if fuzzed := _apply_with_fuzz(overlay, tree, patch):
            return fuzzed
        with suppress(PatchError):  # what it asks for is already so
            overlay.apply(tree, patch, "--reverse")
            return tree
        raise


def _apply_with_fuzz(overlay: Overlay, tree: str, patch: str) -> str | None:
    if not shutil.which(_PATCH[0]):
        raise ReviewlabError("git cannot apply the patch, and the `patch` program is not installed", "Install it.")
    shutil.rmtree(overlay.root)
    overlay.root.mkdir()
    overlay.run("config", "core.symlinks", "false")  # so that no link of the tree leads out of it
    overlay.run("read-tree", tree)
    overlay.run("checkout-index", "--all", "--index")
    try:
        subprocess.run(
            _PATCH, input=encode_patch(patch), cwd=overlay.root, capture_output=True, timeout=MAX_SECONDS, check=True
        )
    except subprocess.SubprocessError:
        return None
    return None if overlay.attempt("add", "--all", "--force").returncode else overlay.write_tree()
