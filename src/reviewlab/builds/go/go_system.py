"""`go test`, started through the script `go.sh`."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from importlib.resources import files as package_files
from pathlib import Path
from posixpath import basename, dirname, join

from reviewlab.builds.go.events import read_events
from reviewlab.builds.go.packages import Packages
from reviewlab.builds.go.profiles import read_profiles
from reviewlab.builds.reports import ReportSet, StreamReader
from reviewlab.builds.results import FileCoverage
from reviewlab.builds.system import MAX_SELECTION, Launch, TestRequest, find_unused_path, split_label
from reviewlab.builds.toolchains import ask, find_toolchain, intercept, write_variables

_FOLDER = ".reviewlab/go"
_TEST = re.compile(r"_test\.go$|(^|/)testdata/|(^|/)(tests?|fixtures|__snapshots__)/(?!.*\.go$)")


class Go(StreamReader):
    """`go test` as a `BuildSystem`."""

    name = "go"
    suffixes: tuple[str, ...] = ("go",)
    report_prefixes = (f"{_FOLDER}/report-", f"{_FOLDER}/profile-")

    def detects(self, files: Collection[str]) -> bool:
        return any(basename(path) == "go.mod" for path in files) and any(path.endswith("_test.go") for path in files)

    def suggest_command(self, files: Collection[str]) -> str:
        module = min((dirname(path) for path in files if basename(path) == "go.mod"), key=len, default="")
        return f"go -C {module} test ./..." if module else "go test ./..."

    def recognises(self, argv: Sequence[str]) -> bool:
        return basename(argv[0]) == "go" and "test" in argv[1:4]

    def is_test(self, path: str) -> bool:
        return _TEST.search(path) is not None

    def reproduction_path(self, files: Collection[str], source_path: str, label: str) -> str:
        stem = join(dirname(source_path), "_".join(["repro", *split_label(label)]))
        # A last word such as `windows` would be a build constraint.
        return find_unused_path(files, lambda number: f"{stem}_{number or 1}_test.go")

    def prepare(self, request: TestRequest) -> Launch:
        scratch, is_direct = request.scratch, self.recognises(request.argv)
        _write_plan(request)
        script = intercept(scratch, "go", package_files(__package__).joinpath("go.sh").read_text())
        env = {"GOCACHE": str(scratch.cache / "go-build")}
        if not request.sandbox.options.network:
            env["GOPROXY"] = "off"
        launch = Launch(["go", *request.argv[1:]] if is_direct else request.argv, env, (), [script])
        if not (go := find_toolchain(request.argv[0] if is_direct else "go", request)):
            return launch
        answer = ask([go.program, "env", "GOROOT", "GOMODCACHE"], env={"GOTOOLCHAIN": "local"}).split("\n")
        if len(answer) != 2:
            return launch
        root, modules = map(Path, answer)
        # `cache/vcs` holds whole clones, with their remotes' addresses.
        shown = [root, modules / "cache/download", *(path for path in modules.glob("*") if path.name != "cache")]
        return replace(
            launch,
            env={**env, "GOMODCACHE": str(modules)} if modules.is_dir() else env,
            read_only=[*go.read_only, *shown],
            tools=[script, go.program.parent],
        )

    def read_results(self, request: TestRequest, output: str, reports: ReportSet) -> None:
        project = request.scratch.project
        packages = Packages(project, request.files)
        for report in reports.load_texts(request.scratch.home, f"{_FOLDER}/report-"):
            read_events(report, str(project.path), packages, reports)

    def read_coverage(self, request: TestRequest) -> Mapping[str, FileCoverage] | None:
        packages = Packages(request.scratch.project, request.files)
        profiles = ReportSet().load_texts(request.scratch.home, f"{_FOLDER}/profile-")
        return read_profiles(profiles, _name_covered(request, packages), request.scratch.project) or None

    def configures_tests(self, path: str) -> bool:
        return False

    def restore_test_selection(self, path: str, old: str | None, new: str | None) -> str | None:
        """Skips and build constraints are in the test files, which are put back whole."""
        return new


def _name_covered(request: TestRequest, packages: Packages) -> dict[str, str]:
    """The Go files to cover, by the names that a profile gives them."""
    paths = (path for path in request.cover if path.endswith(".go") and path in packages.files)
    return {join(name, basename(path)): path for path in paths if (name := packages.get_import_path(dirname(path)))}


def _write_plan(request: TestRequest) -> None:
    scratch, packages = request.scratch, Packages(request.scratch.project, request.files)
    chosen = [choice for choice in request.only or () if choice.partition("::")[0].endswith("_test.go")]
    names = [name for choice in chosen for name in _name_functions(choice, packages)]
    pattern = "" if request.only is None else _match_exactly(names)
    crashing = [name for id_ in request.skip for name in _name_functions(id_, packages)]
    write_variables(
        scratch,
        f"{_FOLDER}/plan.sh",
        run=pattern if len(pattern.encode()) < MAX_SELECTION else "",
        skip=_match_exactly(crashing) if crashing else "",
        failfast=str(request.stop_early).lower(),
        cover=",".join(sorted(set(map(dirname, _name_covered(request, packages))))),
    )
    folders = sorted({dirname(choice.partition("::")[0]) for choice in request.skip or chosen})
    lines = (
        f"{scratch.project.path / path}\n" for folder in folders for path in (packages.find_module(folder), folder)
    )
    scratch.home.write(f"{_FOLDER}/packages", "".join(lines).encode(errors="surrogateescape"))


def _name_functions(choice: str, packages: Packages) -> list[str]:
    """A subtest runs with its whole test, since it may need the earlier ones."""
    path, _, name = choice.partition("::")
    return re.findall(r"^\w+", name) if name else packages.list_tests_in(path)


def _match_exactly(names: Collection[str]) -> str:
    return f"^({'|'.join(sorted(set(names)))})$"
