"""How the time of a step grows when its input is ten times the size. Linear is about 10; quadratic is about 100.

python benchmarks/growth.py [NAME ...]
"""

import gc
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import reviewlab
from reviewlab.core.finding import Finding
from reviewlab.core.project import Project
from reviewlab.core.review import FileOutcome, Review
from reviewlab.core.usage import Usage
from reviewlab.engine.dismissals.applying import apply_dismissals
from reviewlab.engine.finishing import Scrubber, finalize_findings
from reviewlab.engine.panel.merging import merge
from reviewlab.engine.pipeline import ReviewOptions, run_review
from reviewlab.engine.sources.target import ChangeSelection, open_target
from reviewlab.reports.registry import FORMATS, Screen, load_report
from reviewlab.settings.nested import PolicyTree
from reviewlab.settings.schema import Policy

GROWTH = 10
MOST_TIME = 20.0

Step = Callable[[], object]


def review(files: Mapping[str, tuple[str | None, str | None]]) -> Step:
    def run() -> None:
        if failed := [file.reason for file in reviewlab.review(change).files if file.coverage == "failed"]:
            sys.exit(failed[0])

    change = reviewlab.Change.from_texts(files)
    return run


def flag_lines(size: int) -> tuple[reviewlab.Change, list[Finding]]:
    """One file that is rewritten, and a finding on each of its lines: on the old side and the new in turn."""
    change = reviewlab.Change.from_texts({"a.py": (repeat("old# = #\n", size), repeat("new# = #\n", size))})
    said = Finding("a.py", "new", 1, 1, "bug", "minor", "rule", "It is wrong", "It fails.", reviewers=("builtin",))
    lines = range(1, size + 1)
    return change, [replace(said, side="new" if n % 2 else "old", start_line=n, end_line=n) for n in lines]


def report(form: str, size: int) -> Step:
    change, findings = flag_lines(size)
    result = Review((), (FileOutcome(change.files[0].masked, "reviewed"),), tuple(findings), (), ("builtin",), Usage())
    return lambda: load_report(form)(result, Screen())


def finish_findings(size: int) -> Step:
    """What follows the reviewers, when two of them agree on every line."""
    change, findings = flag_lines(size)
    findings += [replace(finding, reviewers=("sarif",)) for finding in findings]
    project = Project.of(change)
    return lambda: apply_dismissals(
        finalize_findings(merge(findings, change, ()), Scrubber(change, project)), change, project, PolicyTree(Policy())
    )


def move_package(size: int) -> Step:
    """A review of a repository in which a package of `size` modules moves, and each leaves a caller behind."""

    def git(*arguments: str) -> None:
        identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid"]
        subprocess.run(["git", *identity, *arguments], cwd=folder.name, check=True, capture_output=True)

    def run() -> None:
        with open_target(ChangeSelection(Path(folder.name), staged=True)) as subject:
            if len(run_review(subject, ReviewOptions()).findings) != 2 * size:
                sys.exit("the callers were not all found")

    folder = tempfile.TemporaryDirectory()
    for number in range(size):
        module = "def main():\n    pass\n" + repeat(f"def step_{number}_#(x):\n    return x + #\n", 10)
        caller = f"from old.part{number} import main, step_{number}_0\n" + repeat("print(main(), #)\n", 20)
        for path, text in ((f"old/part{number}.py", module), (f"app/use{number}.py", caller)):
            Path(folder.name, path).parent.mkdir(exist_ok=True)
            Path(folder.name, path).write_text(text)
    for command in ("init", "add .", "commit -m Start", "mv old new"):
        git(*command.split())
    return run


def repeat(template: str, size: int) -> str:
    return "".join(template.replace("#", str(number)) for number in range(size))


def edit(path: str, frame: str, before: str, after: str, size: int) -> Step:
    """A review of one file, in whose `frame` the `@` stands for `size` numbered copies of `before`, then of `after`."""
    return review({path: (frame.replace("@", repeat(before, size)), frame.replace("@", repeat(after, size)))})


def rename(path: str, frame: str, template: str, size: int) -> Step:
    return edit(path, frame, template.replace("X", "row"), template.replace("X", "record"), size)


def move_files(size: int) -> Step:
    text = "import os\ndef find#(a):\n    if a is None:\n        return 0\n    return os.path.join(a, '#')\n"
    texts = {f"m{number}.py": text.replace("#", str(number)) for number in range(size)}
    gone = {f"old/{name}": (text, None) for name, text in texts.items()}
    return review({**gone, **{f"new/{name}": (None, text) for name, text in texts.items()}})


GUARD = "    if X.a# is None:\n        return #\n    use(X.a#.b)\n"
LOCAL = "String X# = a.get(#);\nif (X# == null) { return; }\ntry { use(X#.b()); } catch (E e) { log(X#); }\n"
MINIFIED = "var X#=function(X,t){if(X&&t.x#){return X.y||b#(t)}try{X.close()}catch(n){throw n}return null};"
ADMIN = "def f#(user):\n    if not user.is_admin:\n        raise PermissionError\n    use(user, #)\n"
FAULTS = "def f#(a, b=[]):\n    try:\n        b.append(absent#)\n    except Exception:\n        pass\n"
NULLS = "    x# = None\n    if a.b#:\n        x# = open(a)\n    x#.read()\n"
SLIPS = "    if a.field# == a.field#:\n        a.total# = '{a}' % (a[len(a)], a.feild#)\n        a.run#\n"
CALLEE = "async def g(low, high):\n    return low\nasync def f(low, high):\n    pass\n@"
LEAK = "FileReader r# = new FileReader(a);\nif (r#.read() < #) { return; }\nr#.close();\n"
HANDLER = "import os\nfrom flask import request\ndef f():\n    pass\n@"
INJECTION = "    a# = request.args['#']\n    if a#:\n        os.system('ls ' + a#)\n"

# By name: what builds the step for a size, and the smaller size. Only the step is timed.
CASES: dict[str, tuple[Callable[[int], Step], int]] = {
    "moved-package": (move_package, 300),
    "renamed-variable": (partial(rename, "a.py", "def f():\n@", GUARD), 70),
    "renamed-java-locals": (partial(rename, "A.java", "class A { void f(B a) {\n@}}", LOCAL), 60),
    "renamed-functions": (partial(rename, "a.py", "@", "def X#(a):\n    return X#(a.b)\n"), 100),
    "bundle": (partial(rename, "a.js", "(()=>{\n@})();", f"{MINIFIED}\n"), 50),
    "minified-bundle": (partial(rename, "a.js", "(()=>{@})();", MINIFIED), 60),
    "many-functions": (partial(rename, "a.ts", "@", "function f#(X: A) {\n  if (X) return X.g(#);\n}\n"), 100),
    "many-lost-guards": (partial(edit, "a.py", "def f(X):\n@", GUARD, "    use(X.a#.b)\n"), 100),
    "many-lost-permissions": (partial(edit, "a.py", "@", ADMIN, "def f#(user):\n    use(user, #)\n"), 100),
    "many-findings": (partial(edit, "a.py", "import os\n@", "", FAULTS), 150),
    "many-nulls": (partial(edit, "a.py", "def f(a):\n    pass\n@", "", NULLS), 70),
    "many-slips": (partial(edit, "a.py", "def f(a):\n    pass\n@", "", SLIPS), 50),
    "many-calls": (partial(edit, "a.py", CALLEE, "", "    x# = g(high, low)\n    if x#.ready:\n        g(#)\n"), 50),
    "many-leaks": (partial(edit, "A.java", "class A { void f(String a) {\n@}}", "", LEAK), 50),
    "many-injections": (partial(edit, "a.py", HANDLER, "", INJECTION), 100),
    "many-assertions": (partial(rename, "test_a.py", "def test_a():\n@", "    assert X.a == #\n"), 200),
    "elif-chain": (partial(rename, "a.py", "def f(a):\n    if a: pass\n@", "    elif X == #:\n        g(#)\n"), 12),
    "switch": (partial(rename, "a.go", "package a\nfunc f() {\nswitch a {\n@}}\n", "case X#:\n  g(X, #)\n"), 150),
    "huge-literal": (partial(rename, "a.py", "T = {\n@}\n", "    'k#': [#, 'X', g(1, X)],\n"), 200),
    "many-secrets": (partial(edit, "a.yml", "a: 1\n@", "", "db#_password: #k7Qw2mZp9Lx4Vb8Rt3Ny\n"), 300),
    "secrets-on-one-line": (partial(edit, "a.txt", "a\n@\n", "", 'set("token", "#x"); password="#-tulip"; '), 2000),
    "moved-files": (move_files, 50),
    "after-reviewers": (finish_findings, 1000),
    **{f"report-{form}": (partial(report, form), 3000) for form in FORMATS},
}


def measure(step: Step) -> float:
    """Processor time, with that of child processes."""
    gc.collect()
    began = time.process_time() + sum(os.times()[2:4])
    step()
    return time.process_time() + sum(os.times()[2:4]) - began


def main() -> int:
    gc.set_threshold(200_000)  # as the command line does
    if hasattr(os, "sched_setaffinity"):  # so that neither size pays for starting workers
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    ratios = []
    for name in sys.argv[1:] or CASES:
        build, size = CASES[name]
        small, large = min(measure(build(size)) for _ in range(2)), measure(build(size * GROWTH))
        ratios.append(large / small)
        print(f"{name:24} {size:6,}: {small:5.2f} s {size * GROWTH:7,}: {large:5.2f} s  x{ratios[-1]:.1f}", flush=True)
    return int(max(ratios) > MOST_TIME)


if __name__ == "__main__":
    sys.exit(main())
