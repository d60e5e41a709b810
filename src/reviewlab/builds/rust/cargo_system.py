"""`cargo test`, started through the script `cargo.sh`."""

import json
import os
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from importlib.resources import files as package_files
from pathlib import Path
from posixpath import basename, dirname, join

from reviewlab.builds.reports import ReportSet, StreamReader
from reviewlab.builds.results import FileCoverage
from reviewlab.builds.rust.inline import restore_test_modules
from reviewlab.builds.rust.output import read_output
from reviewlab.builds.system import MAX_SELECTION, Launch, TestRequest, find_unused_path, split_label
from reviewlab.builds.toolchains import find_toolchain, intercept, write_variables
from reviewlab.sandbox.untrusted import UntrustedFolder

_FOLDER = ".reviewlab/cargo"
# A module under `src` is declared by the code around it, so it can only be put back along with that.
_TEST = re.compile(r"^(?!(.*/)?src/)(.*/)?(tests|testdata)/|(^|/)snapshots/.*\.snap$")
_TEST_MODULE = re.compile(r"(^|/)tests?(\.rs$|/)|_tests?\.rs$")
_CACHES = ("registry/index", "registry/cache", "registry/src", "git/db", "git/checkouts")
_SOURCE_KEYS = ("replace-with", "registry", "index")
_SWITCHED_OFF = re.compile(r"^[ \t]*(test|doctest|autotests)[ \t]*=[ \t]*false\b.*\n?", re.M)


class Cargo(StreamReader):
    """`cargo test` as a `BuildSystem`."""

    name = "cargo"
    suffixes: tuple[str, ...] = ("rs",)
    report_prefixes = (f"{_FOLDER}/report-",)

    def detects(self, files: Collection[str]) -> bool:
        return any(basename(path) == "Cargo.toml" for path in files)

    def suggest_command(self, files: Collection[str]) -> str:
        manifests = sorted((path for path in files if basename(path) == "Cargo.toml"), key=len)
        place = [f"--manifest-path {path}" for path in manifests[:1] if dirname(path)]
        return " ".join(["cargo test", *["--workspace"] * (len(manifests) > 1), *place])

    def recognises(self, argv: Sequence[str]) -> bool:
        return basename(argv[0]) == "cargo" and not {"test", "t"}.isdisjoint(argv[1:3])

    def is_test(self, path: str) -> bool:
        return _TEST.search(path) is not None

    def reproduction_path(self, files: Collection[str], source_path: str, label: str) -> str:
        """An integration test of the source file's package, which can reach only what is public."""
        package = dirname(source_path)
        while package and join(package, "Cargo.toml") not in files:
            package = dirname(package)
        stem = join(package, "tests", "_".join(["repro", *split_label(label)]))
        return find_unused_path(files, lambda number: f"{stem}{number}.rs")

    def prepare(self, request: TestRequest) -> Launch:
        scratch, is_direct = request.scratch, self.recognises(request.argv)
        _write_plan(request)
        script = intercept(scratch, "cargo", package_files(__package__).joinpath("cargo.sh").read_text())
        argv = ["cargo", *request.argv[1:]] if is_direct else request.argv
        env = {
            # Cargo goes by times of change, so runs that overlap cannot share this.
            "CARGO_TARGET_DIR": str(scratch.cache / f"cargo-{scratch.path.name}"),
            "CARGO_NET_OFFLINE": "true",
            "CARGO_TERM_QUIET": "false",
            "CARGO_TERM_VERBOSE": "false",
            "CARGO_TERM_COLOR": "never",
        }
        named = re.search(r"\bcargo \+([\w.-]+)", " ".join(request.argv))
        choice = {"RUSTUP_TOOLCHAIN": named[1]} if named else {}
        if not (cargo := find_toolchain(request.argv[0] if is_direct else "cargo", request, choice)):
            return Launch(argv, env, (), [script])
        home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo").absolute()
        caches = [name for name in _CACHES if (home / name).is_dir()]
        for name in caches:
            scratch.home.link(f".cargo/{name}", str(home / name))
        scratch.home.write(".cargo/config.toml", "".join(_copy_sources(home)).encode())
        return Launch(argv, env, [*cargo.read_only, *(home / name for name in caches)], [script, cargo.program.parent])

    def read_results(self, request: TestRequest, output: str, reports: ReportSet) -> None:
        for report in reports.load_texts(request.scratch.home, f"{_FOLDER}/report-"):
            read_output(report, str(request.scratch.project.path), set(request.files), reports)

    def read_coverage(self, request: TestRequest) -> Mapping[str, FileCoverage] | None:
        return None

    def configures_tests(self, path: str) -> bool:
        return (path.endswith(".rs") or basename(path) == "Cargo.toml") and not self.is_test(path)

    def restore_test_selection(self, path: str, old: str | None, new: str | None) -> str | None:
        """Puts back the tests that are part of a source file, and targets that the change stops testing."""
        if old is None or new is None:
            return new
        if path.endswith(".rs"):
            return old if _TEST_MODULE.search(path) else restore_test_modules(old, new)
        was_off = set(_SWITCHED_OFF.findall(old))
        has_new_target = new.count("[[") > old.count("[[")
        return new if has_new_target else _SWITCHED_OFF.sub(lambda line: line[0] * (line[1] in was_off), new)


def _write_plan(request: TestRequest) -> None:
    """Doc tests and whole files have no name to filter by, so choosing one runs everything."""
    names = [choice.partition("::")[2] for choice in request.only or ()]
    is_short = len(" ".join(names).encode()) < MAX_SELECTION
    chosen = names if is_short and all(re.fullmatch(r"[\w:#]+", name) for name in names) else []
    skipped = [f"--skip={name}" for id_ in request.skip if re.fullmatch(r"[\w:#]+", name := id_.partition("::")[2])]
    write_variables(
        request.scratch,
        f"{_FOLDER}/plan.sh",
        keep_going="" if request.stop_early else "--no-fail-fast",
        exact="--exact" if chosen else "",
        filters=" ".join([*chosen, *skipped]),
    )


def _copy_sources(home: Path) -> Iterator[str]:
    """The user's mirrors and registries, whose addresses name the folders of the cache. Tokens are left behind."""
    try:
        config = tomllib.loads(UntrustedFolder(home).read_text("config.toml"))
    except tomllib.TOMLDecodeError:
        return
    for table in ("source", "registries"):
        for name, entry in config[table].items() if isinstance(config.get(table), dict) else ():
            for key in _SOURCE_KEYS:
                if isinstance(entry, dict) and isinstance(value := entry.get(key), str):
                    address = re.sub(r"(?<=://)(?!git@)[^/]*@", "", value)
                    yield f"{table}.{json.dumps(name)}.{key} = {json.dumps(address)}\n"
