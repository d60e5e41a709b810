"""A program that imitates an agent CLI, as scripted by the JSON file that FAKE_CLI_PLAN names."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

plan_file = Path(os.environ["FAKE_CLI_PLAN"])
plan, arguments = json.loads(plan_file.read_text()), sys.argv[1:]
query = plan["queries"].get(" ".join(arguments))
part = query or plan["call"]
seen = {"arguments": arguments, "is_call": query is None, "stdin": sys.stdin.read(), "pids": [os.getpid()]}
seen |= {"cwd": str(Path.cwd()), "files": list(map(str, Path().iterdir())), "variables": dict(os.environ)}
if part.get("child"):
    seen["pids"].append(subprocess.Popen(["sleep", "600"]).pid)
with plan_file.with_suffix(".log").open("a") as log:
    log.write(json.dumps(seen) + "\n")

print(part.get("stdout", "") * part.get("times", 1), flush=True)
print(part.get("stderr", ""), file=sys.stderr, flush=True)
if part.get("hang"):
    time.sleep(600)
sys.exit(part.get("exit", 0))
