"""A Python with TRL and a CPU build of torch, which pip would replace with several gigabytes of CUDA."""

import shutil

import pytest

from tests.support.tools import TOOLS, installed, run_installer

TORCH, TRL = "pytorch-cpu=2.14", "trl==1.20.0"


def trainer_python():
    return installed("trl", f"{TORCH} {TRL}", _install) / "env/bin/python"


def _install(folder):
    if not shutil.which("micromamba"):
        pytest.skip("torch is installed with micromamba, which is not on PATH")
    run_installer("micromamba", "create", "-y", "-q", "-p", folder / "env", "-c", "conda-forge", "pip", TORCH)
    run_installer(folder / "env/bin/python", "-m", "pip", "install", "-q", TRL, "--editable", TOOLS.parent)
