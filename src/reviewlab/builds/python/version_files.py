"""The one kind of git-ignored file that is copied in: a version module that the build backend generated."""

import re
from collections.abc import Sequence
from posixpath import dirname, join

from reviewlab.sandbox import Scratch, UntrustedFolder

_NAMES = ("_version.py", "version.py", "__version__.py", "_scm_version.py")
_MAX_BYTES = 8000
_GENERATED = re.compile(rb"#.*(generated|don't track)", re.I)


def copy_version_files(scratch: Scratch, files: Sequence[str], site_folders: Sequence[UntrustedFolder]) -> None:
    """The header keeps a hand-written module that the change deleted from coming back."""
    checkout, present = UntrustedFolder(scratch.checkout) if scratch.checkout else None, set(files)
    for package in [dirname(path) for path in files if path.endswith("/__init__.py")]:
        for path in {join(package, name) for name in _NAMES} - present:
            copies = [checkout.read(path, _MAX_BYTES)] if checkout else []
            copies += [site.read(path.removeprefix("src/"), _MAX_BYTES) for site in site_folders]
            if data := next((copy for copy in copies if copy and _GENERATED.search(copy[:300])), None):
                scratch.project.write(path, data)
