import os

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.sandbox.job import Termination
from reviewlab.sandbox.options import SandboxOptions
from reviewlab.sandbox.runner import open_sandbox
from reviewlab.sandbox.scratch import scratch_folder

ENGINE = """#!/bin/sh
printf '%s\\n' "$@" >>"$0.log"
case $1 in
run) while [ "$1" != an-image ]; do shift; done; shift; exec /bin/sh "$@";;
inspect) echo $OOM_KILLED;;
esac
"""


def install(folder, name, script):
    (folder / name).write_text(script)
    (folder / name).chmod(0o755)


def test_without_isolation_it_refuses_and_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ReviewlabError, match=r"Install bubblewrap.*--no-sandbox"):
        open_sandbox(SandboxOptions())
    with pytest.raises(ReviewlabError, match="Install docker or podman"):
        open_sandbox(SandboxOptions(image="an-image"))
    install(tmp_path, "bwrap", "#!/bin/sh\necho 'no namespaces' >&2; exit 1")
    with pytest.raises(ReviewlabError, match=r"does not work here.*no namespaces"):
        open_sandbox(SandboxOptions())
    assert open_sandbox(SandboxOptions(), no_sandbox=True).describe().startswith("no sandbox")


def test_ubuntus_restriction_is_named_with_its_remedy(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("reviewlab.sandbox.runner._SYSCTL", tmp_path)
    install(tmp_path, "bwrap", "#!/bin/sh\necho 'setting up uid map: Permission denied' >&2; exit 1")
    (tmp_path / "kernel").mkdir()
    (tmp_path / "kernel/apparmor_restrict_unprivileged_userns").write_text("1\n")
    with pytest.raises(ReviewlabError, match=r"uid map.*sysctl -w kernel.apparmor_\w+=0.*AppArmor profile"):
        open_sandbox(SandboxOptions())


@pytest.mark.parametrize("options", [{"memory_mb": 0}, {"engine": "lxc"}, {"image": "--privileged"}])
def test_bad_options_are_refused(options):
    with pytest.raises(ReviewlabError):
        SandboxOptions(**options)


@pytest.mark.parametrize("engine", ["docker", "podman"])
@pytest.mark.parametrize(("oom_killed", "ending"), [("false", Termination.EXITED), ("true", Termination.MEMORY_LIMIT)])
def test_a_container_is_confined_and_removed(engine, oom_killed, ending, tmp_path, monkeypatch):
    # The stand-in runs the wrapper on the host, where it must not read this machine's own cgroup.
    monkeypatch.setattr("reviewlab.sandbox.container._RECORD_PID_LIMIT", "")
    install(tmp_path, engine, ENGINE)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("OOM_KILLED", oom_killed)
    (cache := tmp_path / "a,b").mkdir()
    sandbox = open_sandbox(SandboxOptions(image="an-image", engine=engine, memory_mb=99, processes=77))
    with scratch_folder() as scratch:
        result = sandbox.run(scratch, ["echo", "hello"], read_only=[cache])
    words = (tmp_path / f"{engine}.log").read_text().splitlines()
    assert (result.ending, result.output) == (ending, "hello\n")
    assert {"--network=none", "--cap-drop=ALL", "--read-only", "--memory=99m", "--pids-limit=77"} <= set(words)
    assert f'--mount=type=bind,"source={cache}","target={cache}",readonly' in words
    assert words[-4:] == ["rm", "--force", "--volumes", words[words.index("--name") + 1]]
