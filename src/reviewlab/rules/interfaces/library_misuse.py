"""The rule `library-misuse`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import Example, new_file
from reviewlab.rules.repeats import merge_repeats
from reviewlab.rules.rule import FileRule, Hit, quote


def _find(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    from reviewlab.analysis.languages.python.misuses import find_misuses

    for node, problem, is_certain in find_misuses(function, version):
        yield Hit.at(version, node, f"{quote(node)} {problem}", severity="major" if is_certain else "minor")


def _new(*body: str) -> Example:
    head = ["import json, os, re, subprocess, threading", "def run(job, name, sizes: dict[str, int]):"]
    return new_file("app.py", *head, *(f"    {line}" for line in body))


RULE = FileRule(
    name="library-misuse",
    summary="A built-in type or the standard library is given what it rejects, or takes for something else.",
    reason="The line fails when it runs, or does not do what it appears to.",
    advice="Pass what the library expects.",
    confidence=0.85,
    cwe=628,
    languages=("Python",),
    defers_to=("wrong-arguments", "method-not-called", "misplaced-comma"),
    check=lambda context: merge_repeats(context.find_new(_find)),
    bad=[
        _new('re.compile("(a|b")  <- major', 're.sub("a", "", name, re.I)  <- minor'),
        _new('word = re.compile("a")', "word.search(name, re.I)  <- minor"),
        _new("with open(name) as file:", "    json.dump(job, file)  <- major"),
        _new('with open(name, "wb") as file:', "    json.dump(job, file)  <- major"),
        _new('open(name, "rb", encoding="utf-8").close()  <- major'),
        _new('os.path.join(name, "/logs")  <- minor', 'return job.home / "/logs"  <- minor'),
        _new('json.dumps({"tags": {name}})  <- major', "next(job.steps.values())  <- minor"),
        _new("isinstance(str, name)  <- minor", 'name.endswith(".gz", ".xz")  <- minor'),
        _new('job.path.with_suffix("log")  <- minor', 'os.getenv("DEBUG", False).lower()  <- minor'),
        _new('subprocess.run("git status")  <- minor', 'return ["ls", *((f"-w{name}") if name else ())]  <- minor'),
        _new("threading.Thread(target=print, args=(name))  <- minor", 'job.execute("SELECT ?", (job))  <- minor'),
        _new("isinstance(name, Ellipsis)  <- minor", "text = job.read()", "json.load(text)  <- minor"),
        _new('job.add_argument("-q", "quiet")  <- minor', "top = job[:3]", "if top > 0: print(1)  <- minor"),
        _new("if isinstance(job, dict):", "    for step, size in job:  <- minor", "        print(step)"),
        _new('return name.lower() == "UTF-8"  <- minor'),
        _new("old = {key: 0 for key in job}", "for key, value in old:  <- minor", "    print(key)"),
        _new("for key, size in sizes:  <- minor", "    print(key)"),
    ],
    near_misses=[
        _new("if isinstance(job, dict):", "    job = job.items()", "    for step, size in job: print(step)"),
        _new("json.load(job.open())", 'job.add_argument("size", "small")', "return job[1:] > 0"),
        _new('re.compile("a # (", re.X)', 're.sub("a", "", name, 0, re.I)', 're.search("a", name, re.I)'),
        _new('with open(name, "r+") as file:', "    json.dump({name}, file, default=list)"),
        _new('subprocess.run("git status", shell=True)', 'job.execute("SELECT ?", (job.values))'),
        _new('return name.lower() in "yY", os.getenv("SIZE", 3), next(iter(sizes.values()))'),
    ],
)
