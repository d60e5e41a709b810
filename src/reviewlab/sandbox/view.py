"""Which parts of the machine's file system a command sees."""

import os
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from reviewlab.runtime.folders import cache_folder, data_folder, settings_folder

_MAX_LINKS = 40


@dataclass
class View:
    """`mounts` has parents before children: True shows a path, and False covers a folder inside a shown one."""

    mounts: dict[Path, bool] = field(default_factory=dict)
    links: dict[Path, Path] = field(default_factory=dict)

    def shows(self, path: Path) -> bool:
        return next((self.mounts[each] for each in (path, *path.parents) if each in self.mounts), False)


def plan_view(shown: Iterable[Path], hidden: Iterable[Path]) -> View:
    """The deeper path wins, so a virtual environment shows within a hidden checkout. On a tie, hiding wins."""
    links: dict[Path, Path] = {}
    private = [*_private_folders(), *hidden]
    wishes = {_resolve(path.absolute(), links): True for path in shown if os.path.exists(path)}  # noqa: PTH110
    wishes |= {Path(os.path.realpath(path)): False for path in private if os.path.isdir(path)}  # noqa: PTH112
    view = View()
    for path, is_shown in sorted(wishes.items()):
        if is_shown != view.shows(path):
            view.mounts[path] = is_shown
    view.links = {link: target for link, target in links.items() if not view.shows(link)}
    return view


def _private_folders() -> list[Path]:
    import pwd

    folders = [Path("/"), Path.home(), Path(tempfile.gettempdir()), settings_folder(), cache_folder(), data_folder()]
    with suppress(KeyError):
        # System accounts have homes such as /usr/sbin and /bin.
        if (account := pwd.getpwuid(os.geteuid())).pw_uid == 0 or account.pw_uid >= 500:
            folders.append(Path(account.pw_dir))
    return folders


def _resolve(path: Path, links: dict[Path, Path], depth: int = 0) -> Path:
    """Notes each link on the way, since programs will ask for the path by the name that they know."""
    current = Path("/")
    for part in path.parts[1:]:
        current = current.parent if part == ".." else current / part
        if depth < _MAX_LINKS and current.is_symlink():
            links[current] = current.readlink()
            current = _resolve(current.parent / links[current], links, depth + 1)
    return current
