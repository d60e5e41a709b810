"""Which parts of the machine's file system a command sees."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from reviewlab.runtime.folders import cache_folder, data_folder, settings_folder

_MAX_LINKS = 40


@dataclass
class MountPlan:
    """The mounts and links to make. `mounts` lists parents first: True shows a path, and False hides one."""

    mounts: dict[Path, bool] = field(default_factory=dict)
    links: dict[Path, Path] = field(default_factory=dict)

    def shows(self, path: Path) -> bool:
        return next((self.mounts[place] for place in (path, *path.parents) if place in self.mounts), False)

    def select_replacements(self, replaced: Mapping[Path, Path]) -> dict[Path, Path]:
        """Those of paths that a command would see, and that no other replacement covers."""
        real = {Path(os.path.realpath(path)): source for path, source in replaced.items()}
        return {
            path: source for path, source in real.items() if self.shows(path) and real.keys().isdisjoint(path.parents)
        }


def plan_mounts(shown: Iterable[Path], hidden: Iterable[Path]) -> MountPlan:
    """Plans the mounts. The deeper path wins, so a virtualenv shows in a hidden checkout; on a tie, hiding wins."""
    links: dict[Path, Path] = {}
    private = [*_list_private_folders(), *hidden]
    requested = {_resolve(path.absolute(), links): True for path in shown if os.path.exists(path)}  # noqa: PTH110
    requested |= {Path(os.path.realpath(path)): False for path in private if os.path.isdir(path)}  # noqa: PTH112
    plan = MountPlan()
    for path, is_shown in sorted(requested.items()):
        if is_shown != plan.shows(path):
            plan.mounts[path] = is_shown
    plan.links = {link: target for link, target in links.items() if not plan.shows(link)}
    return plan


def _list_private_folders() -> list[Path]:
    import pwd

    folders = [Path("/"), Path.home(), Path(tempfile.gettempdir()), settings_folder(), cache_folder(), data_folder()]
    with suppress(KeyError):
        # System accounts have homes such as /usr/sbin and /bin.
        if (account := pwd.getpwuid(os.geteuid())).pw_uid == 0 or account.pw_uid >= 500:
            folders.append(Path(account.pw_dir))
    return folders


def _resolve(path: Path, links: dict[Path, Path], depth: int = 0) -> Path:
    """Resolves a path and records each link on the way, since programs will use the unresolved name."""
    current = Path("/")
    for part in path.parts[1:]:
        current = current.parent if part == ".." else current / part
        if depth < _MAX_LINKS and current.is_symlink():
            links[current] = current.readlink()
            current = _resolve(current.parent / links[current], links, depth + 1)
    return current
