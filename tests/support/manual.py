"""Runs the examples in the docs, as they are written.

Commands stand in `sh` fences, with no prompt, and their output in a `text` fence after them. A `python` fence is a
whole program. A comment on the line above a fence changes how it is treated:

    <!-- not run: REASON -->   for what cannot run in a test, such as a container engine or a server that never ends
    <!-- slow -->              run only by `walk(..., slow=True)`, from a test marked heavy

Every `reviewlab` command in the docs, inline ones and those not run too, is also parsed by tests/docs/test_pages.py,
which fails as well when no test walks a page that has examples.
"""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}

FENCE = re.compile(r"^(?:<!-- (?P<note>[^\n]*?) -->\n)?```(?P<language>\w*)\n(?P<code>.*?)^```$", re.M | re.S)

# A review that finds something has worked. One that escalates may have lost a model, so it counts only when expected.
_SHELL_START = """\
set -eo pipefail
reviewlab() {{ command reviewlab "$@" && return; code=$?; case "$1 $code" in {fine}) ;; *) return $code ;; esac; }}
"""


@dataclass(frozen=True)
class Block:
    language: str
    code: str
    note: str

    @property
    def runs(self):
        return self.language in ("sh", "python") and not self.note.startswith("not run: ")


def blocks(page):
    return [Block(found["language"], found["code"], found["note"] or "") for found in FENCE.finditer(read(page))]


def read(page):
    return PAGES[page].read_text()


def walk(page, cwd, *, env=None, replace=None, escalates=False, slow=False):
    """Runs each example of a page, such as "bench.md", in order and in `cwd`, and returns all that they printed.

    Files last from one block to the next; variables do not. `replace` maps text in the examples to what stands for it
    here: a placeholder, `--with claude`, `localhost:8000`, or a large count. A value may be a function, called when
    its block is reached, for what an earlier block made.
    """
    chosen = [block for block in blocks(page) if block.runs and (slow or block.note != "slow")]
    assert chosen, f"{page} has no example to run"
    replace = replace or {}
    unused = [old for old in replace if not any(old in block.code for block in blocks(page))]
    assert not unused, f"no example in {page} holds {unused}"
    start = _SHELL_START.format(fine="'review 1' | 'review 3'" if escalates else "'review 1'")
    printed = ""
    for block in chosen:
        code = block.code
        for old, new in replace.items():
            if old in code:
                code = code.replace(old, str(new() if callable(new) else new))
        command = ["bash", "-c", start + code] if block.language == "sh" else [sys.executable, "-c", code]
        run = subprocess.run(
            command, cwd=cwd, env=os.environ | (env or {}), input="", capture_output=True, text=True, timeout=900
        )
        assert run.returncode == 0, f"{page}, exit {run.returncode}:\n{code}\n{run.stdout}{run.stderr}"
        printed += run.stdout + run.stderr
    return printed
