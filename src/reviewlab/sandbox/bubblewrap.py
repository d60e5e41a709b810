"""Isolation by Linux namespaces, through bubblewrap."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from reviewlab.sandbox.job import NOBODY, RunResult, SandboxJob, chown_scratch, get_account_ids
from reviewlab.sandbox.mounts import MountPlan, plan_mounts
from reviewlab.sandbox.supervisor import supervise, wrap_in_shell

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store", "/sys/devices/system/cpu")
# The rest of /etc is left out: it holds keys, and package managers' settings with tokens in them.
_ETC = (
    "alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "localtime", "timezone", "os-release", "services",
    "protocols", "mime.types", "fonts", "terminfo", "ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "pki/ca-trust",
    "pki/java", "pki/tls/certs", "ca-certificates", "crypto-policies", "java*", "python3*",
)  # fmt: skip
_ETC_FOR_NETWORK = ("resolv.conf", "hosts", "nsswitch.conf")
_HOSTNAME = "sandbox"
_NAMESPACE_FLAGS = (
    "--new-session", "--cap-drop", "ALL", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try",
    "--hostname", _HOSTNAME,
)  # fmt: skip
# The kernel's limit sits above ours, so that a command which reaches it is seen to be over.
_PROCESS_MARGIN = 8


class Bubblewrap:
    """The default backend on Linux."""

    name = "bubblewrap"

    def __init__(self, program: Path) -> None:
        self._program = program.resolve()
        self._can_forbid_namespaces = "--disable-userns" in self._query("--help")

    def describe(self) -> str:
        return self._query("--version").strip()

    def run(self, job: SandboxJob) -> RunResult:
        chown_scratch(job)
        env = {"PATH": job.search_path, "TMPDIR": "/tmp", **job.env}
        launcher = [
            str(self._program),
            *("--die-with-parent", *_NAMESPACE_FLAGS),
            *(() if job.options.network else ("--unshare-net",)),
            *self._mount_file_system(job),
            *self._drop_root(),
            *self._unshare_user(),
            *(word for name, value in env.items() for word in ("--setenv", name, value)),
            *("--chdir", str(job.scratch.project.path), "--"),
            *wrap_in_shell(job, before=_limit_processes(job)),
        ]
        return supervise(job, launcher, {})

    def read_only_launcher(self, shown: Iterable[Path], hidden: Iterable[Path]) -> list[str]:
        """Returns the command prefix for a long-lived process that may write nowhere, and exits when its input ends.

        --die-with-parent is left out, since it would also fire when the thread that started the process ends.
        """
        plan = plan_mounts([*map(Path, _SYSTEM), Path("/etc/ld.so.cache"), self._program, *shown], hidden)
        return [
            *(str(self._program), *_NAMESPACE_FLAGS, "--unshare-net"),
            *("--proc", "/proc", "--dev", "/dev", "--dir", "/tmp"),
            *_make_mount_flags(plan),
            *_remount_read_only(plan),
            *self._drop_root(),
            *self._unshare_user(),
            *("--chdir", "/", "--"),
        ]

    def _unshare_user(self) -> list[str]:
        return ["--unshare-user", *(("--disable-userns",) if self._can_forbid_namespaces else ())]

    def _drop_root(self) -> list[str]:
        """Under root, starts a second, unprivileged bubblewrap. Only root can mount its own files, so it does that."""
        if os.geteuid() != 0:
            return []
        return [
            *("--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID", "--chdir", "/", "--"),
            *("setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", "--inh-caps=-all"),
            *(str(self._program), "--dev-bind", "/", "/"),
        ]

    def _mount_file_system(self, job: SandboxJob) -> Iterator[str]:
        patterns = _ETC + (_ETC_FOR_NETWORK if job.options.network else ())
        etc = [path for pattern in patterns for path in Path("/etc").glob(pattern)]
        plan = plan_mounts([*map(Path, _SYSTEM), *etc, self._program, *job.read_only], job.scratch.hidden)
        yield from ("--proc", "/proc", "--dev", "/dev")
        yield from ("--bind", str(job.folder / "tmp"), "/tmp", "--bind", str(job.folder / "shm"), "/dev/shm")
        yield from _make_mount_flags(plan)
        for path, source in plan.select_replacements(job.scratch.replaced).items():
            yield from ("--ro-bind", str(source), str(path))
        for file in _write_etc(job):
            yield from ("--ro-bind", str(file), f"/etc/{file.name}")
        for folder in job.scratch.writable:
            yield from ("--dir", str(folder.parent), "--bind", str(folder), str(folder))
        yield from _remount_read_only(plan)

    def _query(self, option: str) -> str:
        return subprocess.run([self._program, option], capture_output=True, text=True, errors="replace").stdout


def _make_mount_flags(plan: MountPlan) -> Iterator[str]:
    for path, is_shown in plan.mounts.items():
        # Without --dir, the folders on the way are made for their owner alone.
        yield from ("--dir", str(path.parent))
        yield from ("--ro-bind", str(path), str(path)) if is_shown else ("--tmpfs", str(path))
    for link, target in plan.links.items():
        yield from ("--dir", str(link.parent), "--symlink", str(target), str(link))


def _remount_read_only(plan: MountPlan) -> Iterator[str]:
    """Makes the tmpfs mounts read-only, since the disk limit would not see what is written to them."""
    for mount in ("/", "/dev", *(str(path) for path, is_shown in plan.mounts.items() if not is_shown)):
        yield from ("--remount-ro", mount)


def _write_etc(job: SandboxJob) -> Iterator[Path]:
    """Writes passwd, group and hosts. A JVM reads its home from passwd, and Gradle resolves the host name."""
    user, group = get_account_ids()
    texts = {"passwd": f"sandbox:x:{user}:{group}::{job.scratch.home.path}:/bin/sh\n", "group": f"sandbox:x:{group}:\n"}
    if not job.options.network:
        texts["hosts"] = f"127.0.0.1 localhost {_HOSTNAME}\n::1 localhost\n"
    for name, text in texts.items():
        (file := job.folder / name).write_text(text)
        file.chmod(0o644)
        yield file


def _limit_processes(job: SandboxJob) -> str:
    """Returns the `ulimit` command. Before Linux 5.14 it would count the user's processes outside the sandbox too."""
    if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) < (5, 14):
        return ""
    limit = job.options.processes + _PROCESS_MARGIN
    return f"ulimit -u {limit} 2>/dev/null || ulimit -p {limit}"  # bash's spelling, then dash's
