"""A real, tiny chat model behind llama.cpp's server. It proves the protocol; its answers are worthless.

A conftest.py offers it with `from tests.support.small_model import small_model`.
"""

import http.client
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support.tools import installed, run_installer

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LLAMA_CPP = "llama.cpp=9222=cpu*"
CONTEXT_TOKENS = 8192


class SmallModel(NamedTuple):
    name: str
    environment: dict[str, str]
    context_tokens: int


def install_server(folder):
    if not shutil.which("micromamba"):
        pytest.skip("llama.cpp is installed with micromamba, which is not on PATH")
    run_installer("micromamba", "create", "-y", "-q", "-p", folder / "env", "-c", "conda-forge", LLAMA_CPP)


def install_weights(folder):
    python = folder / "converter/bin/python"
    run_installer(sys.executable, "-m", "venv", folder / "converter")
    run_installer(python, "-m", "pip", "install", "-q", "gguf", "huggingface_hub", "numpy", "safetensors")
    run_installer(python, "-I", Path(__file__).with_name("make_gguf.py"), MODEL, folder / "model.gguf")
    shutil.rmtree(folder / "converter")


@pytest.fixture(scope="module")
def small_model(tmp_path_factory):
    program = installed("llama.cpp", LLAMA_CPP, install_server) / "env/bin/llama-server"
    weights = installed("small-model", MODEL, install_weights) / "model.gguf"
    folder, port = tmp_path_factory.mktemp("llama"), _free_port()
    command = [program, "-m", weights, "--host", "127.0.0.1", "--port", port, "-c", CONTEXT_TOKENS]
    command += ["--alias", "smollm2", "--parallel", 1, "--threads", 1, "--seed", 1]
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(list(map(str, command)), env={"HOME": str(folder)}, stdout=log, stderr=log)
    try:
        while not _is_ready(port):
            assert server.poll() is None, (folder / "log").read_text()
            time.sleep(0.1)
        yield SmallModel("openai:smollm2", {"OPENAI_BASE_URL": f"http://127.0.0.1:{port}/v1"}, CONTEXT_TOKENS)
    finally:
        server.kill()
        server.wait()


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _is_ready(port):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except ConnectionError:
        return False
    finally:
        connection.close()
