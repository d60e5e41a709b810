"""What a review by models sends and costs, on real commits, with a fake model that finds nothing."""

import argparse
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

SLOW_REPLY_SECONDS = 5
ONE_MODEL = ("--with", "builtin,openai:a", "--no-cache")
THREE_MODELS = ("--with", "builtin,openai:a,openai:b,openai:c", "--no-cache")


class FakeModel(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests: list[dict[str, Any]] = []
        self.delay = 0


class Handler(BaseHTTPRequestHandler):
    server: FakeModel

    def do_POST(self) -> None:
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        time.sleep(self.server.delay)
        body = json.dumps({"choices": [{"message": {"content": '{"findings": []}'}}]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Run(NamedTuple):
    """`prompts` has all that each call sent: the system text, the message and the schema."""

    review: dict[str, Any]
    prompts: list[str]
    cpu: float
    wall: float


class Bench:
    def __init__(self, repository: Path, scratch: Path, count_tokens: Callable[[str], int]) -> None:
        self.count_tokens = count_tokens
        self.clone = scratch / "clone"
        subprocess.run(["git", "clone", "-q", repository, self.clone], check=True)
        self.model = FakeModel()
        threading.Thread(target=self.model.serve_forever, daemon=True).start()
        self.environment = {
            "PATH": os.environ["PATH"],
            "REVIEWLAB_HOME": str(scratch / "home"),
            "OPENAI_BASE_URL": f"http://127.0.0.1:{self.model.server_port}/v1",
        }

    def git(self, *arguments: str) -> str:
        run = subprocess.run(["git", *arguments], cwd=self.clone, capture_output=True, check=True)
        return run.stdout.decode(errors="replace")

    def review(self, *flags: str) -> Run:
        self.model.requests.clear()
        command = [sys.executable, "-P", "-m", "reviewlab", "review", "--format", "json", *flags]
        cpu, wall = children_cpu(), time.perf_counter()
        run = subprocess.run(command, cwd=self.clone, env=self.environment, capture_output=True, text=True)
        cpu, wall = children_cpu() - cpu, time.perf_counter() - wall
        if run.returncode not in (0, 1, 3):
            sys.exit(run.stderr)
        prompts = [
            "\n".join([*(message["content"] for message in each["messages"]), json.dumps(each["response_format"])])
            for each in self.model.requests
        ]
        return Run(json.loads(run.stdout), prompts, cpu, wall)

    def tokens(self, commit: str, *flags: str) -> tuple[int, int]:
        """Of one reviewer's prompts, and of the diff."""
        prompts = self.review("--commit", commit, *ONE_MODEL, *flags).prompts
        return sum(map(self.count_tokens, prompts)), self.count_tokens(self.git("diff", f"{commit}^", commit))


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def lines_sent(bench: Bench, base: str, head: str) -> None:
    bench.git("checkout", "-q", head)
    run = bench.review("--base", base, *ONE_MODEL)
    changed = {
        (file["new_path"] or file["old_path"], mark, str(number))
        for file in run.review["files"]
        for mark, side in (("+", "added_lines"), ("-", "removed_lines"))
        for number in file[side]
    }
    sent = {
        (section.partition('"')[0], *found)
        for prompt in run.prompts
        for section in prompt.split('\n# File "')[1:]
        for found in re.findall(r"^([+-])(\d+)\|", section, re.MULTILINE)
    }
    print(f"large change, as git counts it:{bench.git('diff', '--shortstat', base, head).rstrip()}")
    tokens = sum(map(bench.count_tokens, run.prompts)) / bench.count_tokens(bench.git("diff", base, head))
    print(f"  {len(changed & sent):,} of {len(changed):,} changed lines sent, in {len(run.prompts)} calls")
    print(f"  {tokens:.2f} prompt tokens per diff token")


def prompt_tokens(bench: Bench, commit: str, sample: int) -> None:
    for effort in ("quick", "standard", "deep"):
        prompt, diff = bench.tokens(commit, "--effort", effort)
        print(f"tokens at {effort}: {prompt:,} for a diff of {diff:,}, ratio {prompt / diff:.2f}")
    earlier = bench.git("rev-list", "--no-merges", "--min-parents=1", f"-{sample}", f"{commit}^").split()
    pairs = [pair for pair in map(bench.tokens, earlier) if all(pair)]
    if pairs:
        print(f"  {len(pairs)} earlier diffs in total: ratio {sum(x for x, _ in pairs) / sum(x for _, x in pairs):.2f}")
    for label, some in (("under", [x for x in pairs if x[1] < 1000]), ("at least", [x for x in pairs if x[1] >= 1000])):
        if some:
            ratios = [prompt / diff for prompt, diff in some]
            sizes = f"median ratio {median(ratios):.2f}, highest {max(ratios):.2f}"
            print(f"  {len(some)} earlier diffs of {label} 1,000: {sizes}, median prompt {median(x for x, _ in some)}")


def cpu_time(bench: Bench, commit: str, rounds: int) -> None:
    bench.review("--commit", commit, *ONE_MODEL)  # warms the index
    pairs = [[bench.review("--commit", commit, *flags).cpu for flags in ((), ONE_MODEL)] for _ in range(rounds)]
    compare("CPU time, builtin against builtin and a model", pairs)


def panel_time(bench: Bench, commit: str, rounds: int) -> None:
    bench.model.delay = SLOW_REPLY_SECONDS
    panels = (ONE_MODEL, THREE_MODELS)
    pairs = [[bench.review("--commit", commit, "--no-debate", *x).wall for x in panels] for _ in range(rounds)]
    compare(f"wall time with {SLOW_REPLY_SECONDS} s replies, one model against three", pairs)


def compare(label: str, pairs: list[list[float]]) -> None:
    first, second = map(median, zip(*pairs, strict=True))
    ratio = median(after / before for before, after in pairs)
    print(f"{label}: {first:.2f} s and {second:.2f} s, ratio {ratio:.2f} (medians of {len(pairs)})")


def token_counter(name: str | None) -> Callable[[str], int]:
    if name is None:
        from reviewlab.llm.tokens import estimate_tokens

        return estimate_tokens
    tokenizer = import_module("tokenizers").Tokenizer.from_pretrained(name).compile()
    return lambda text: len(tokenizer.encode(text).ids)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("typical", help="a commit")
    parser.add_argument("large", help="a range, as BASE..HEAD")
    parser.add_argument("--only", choices=["tokens", "times"], help="by default, both")
    parser.add_argument("--tokenizer", help="a Hugging Face model's name; needs tokenizers 1.0. Default: an estimate")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--sample", type=int, default=40, help="how many earlier commits to count tokens on")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(given.repository, Path(scratch), token_counter(given.tokenizer))
        if given.only != "times":
            prompt_tokens(bench, given.typical, given.sample)
            lines_sent(bench, *given.large.split(".."))
        if given.only != "tokens":
            cpu_time(bench, given.typical, given.rounds)
            panel_time(bench, given.typical, given.rounds)


if __name__ == "__main__":
    main()
