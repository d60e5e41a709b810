"""Node's test runners, each with a reporter from `hooks/` that is added as the runner starts."""

import json
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.resources import files as package_files
from pathlib import Path
from posixpath import basename

from reviewlab.builds.javascript import selection
from reviewlab.builds.javascript.coverage import read_coverage
from reviewlab.builds.javascript.errors import drop_test_output, find_compile_errors, read_message, tidy_trace
from reviewlab.builds.javascript.modules import link_modules
from reviewlab.builds.reports import ReportSet
from reviewlab.builds.results import CodeKind, FileCoverage, LoadError, TestOutcome, TestResult
from reviewlab.builds.system import Launch, TestRequest
from reviewlab.builds.toolchains import find_toolchain, intercept
from reviewlab.sandbox.scratch import Scratch
from reviewlab.sandbox.untrusted import UntrustedFolder

_HOOKS = ".reviewlab/node"
_OUTPUT = f"{_HOOKS}/out"
_TOOLS = ("node", "npm", "npx", "pnpm", "yarn", "corepack")
_RUNNERS = ("jest", "vitest", "mocha", "tsx", "c8", "nyc")
_FIRST_PROGRAM = re.compile(rf"\s*((\w+=\S*|env|cd \S+ *&&) +)*(\S*/)?({'|'.join(_TOOLS + _RUNNERS)})( |$)")
_LOCK_FILES = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn"}
_SOURCE = re.compile(rf"(?<!\.d){selection.SCRIPT}$")
# Package managers must not reach for the network, or reinstall what they take for stale.
_OFFLINE = {
    "COREPACK_ENABLE_NETWORK": "0",
    "COREPACK_ENABLE_AUTO_PIN": "0",
    "SKIP_YARN_COREPACK_CHECK": "1",
    "npm_config_update_notifier": "false",
    "npm_config_offline": "true",
    "pnpm_config_verify_deps_before_run": "false",
}
# In a file, since pnpm empties such variables for the scripts that it starts.
_PNPM_SETTINGS = b"manage-package-manager-versions=false\nverify-deps-before-run=false\n"


def starts_node(command: str) -> bool:
    """Whether the command's first program, after any variables and `cd`, is one of Node's."""
    return bool(_FIRST_PROGRAM.match(command))


class Node:
    """Jest, Vitest, Mocha and `node --test` as a `BuildSystem`. A test's id is `file::suite > title`."""

    name = "node"
    suffixes: tuple[str, ...] = ("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts")

    def detects(self, files: Collection[str]) -> bool:
        return "package.json" in files or (
            any(basename(path) == "package.json" for path in files) and any(map(selection.is_test_module, files))
        )

    def suggest_command(self, files: Collection[str]) -> str:
        return next((f"{tool} test" for name, tool in _LOCK_FILES.items() if name in files), "npm test")

    def recognises(self, argv: Sequence[str]) -> bool:
        """A package's script may start anything, so `npm test` is prepared for as any other script is."""
        program = basename(argv[1] if argv[0] == "npx" and len(argv) > 1 else argv[0])
        return program in ("jest", "vitest", "mocha") or (program in ("node", "tsx") and "--test" in argv)

    def is_test(self, path: str) -> bool:
        return selection.is_test(path)

    def reproduction_path(self, files: Collection[str], source_path: str, label: str) -> str:
        return selection.choose_reproduction_path(files, source_path, label)

    def prepare(self, request: TestRequest) -> Launch:
        scratch = request.scratch
        toolchains = [found for name in _TOOLS if (found := find_toolchain(name, request))]
        shown = [*link_modules(scratch, request.files), *(path for each in toolchains for path in each.read_only)]
        variables = _install_hooks(request)
        if not (request.own_dependencies or request.sandbox.options.network):
            variables |= _OFFLINE
            scratch.home.write(".config/pnpm/rc", _PNPM_SETTINGS)
            if toolchains and (corepack := _find_corepack_home()).is_dir():
                variables["COREPACK_HOME"] = str(corepack)
                shown.append(corepack)
        shim = Path(variables["REVIEWLAB_NODE_SHIM"]).parent
        folders = [shim, *dict.fromkeys(each.program.parent for each in toolchains)]
        program, *arguments = request.argv
        is_missing = program in (*_RUNNERS, *_TOOLS) and all(each.program.name != program for each in toolchains)
        if is_missing and os.path.lexists(scratch.project.path / "node_modules/.bin" / program):
            program = f"node_modules/.bin/{program}"
        return Launch([program, *arguments], variables, shown, folders)

    def remove_reports(self, scratch: Scratch) -> None:
        for name in scratch.home.files():
            if name.startswith(f"{_OUTPUT}/"):
                scratch.home.remove(name)

    def read_results(self, request: TestRequest, output: str, reports: ReportSet) -> None:
        files, root = set(request.files), str(request.scratch.project.path)
        for text in reports.load_texts(request.scratch.home, f"{_OUTPUT}/results-"):
            reports.reports_read += 1
            results = [result for line in text.split("\n") if (result := _parse_result(line, files, root))]
            for result in (*results, *_charge_stray_errors(results)):
                reports.add(result)

    def read_coverage(self, request: TestRequest) -> Mapping[str, FileCoverage] | None:
        home = request.scratch.home.path
        if not (paths := _list_covered(request)) or (home / _OUTPUT).resolve() != home / _OUTPUT:
            return None
        return read_coverage(request, UntrustedFolder(home / _OUTPUT), paths) or None

    def failed_to_compile(self, output: str) -> CodeKind | None:
        """A runner reports a file that does not load. This is for the steps around it, such as `tsc &&`."""
        if not (errors := self.load_errors(output)):
            return None
        paths = (error.path.rpartition("/project/")[2] for error in errors)
        return CodeKind.TEST if all(map(self.is_test, paths)) else CodeKind.MAIN

    def load_errors(self, output: str) -> list[LoadError]:
        return find_compile_errors(tidy_trace(drop_test_output(output).replace("file://", "")))

    def configures_tests(self, path: str) -> bool:
        return selection.configures_tests(path)

    def restore_test_selection(self, path: str, old: str | None, new: str | None) -> str | None:
        return selection.restore_selection(path, old, new)


def _install_hooks(request: TestRequest) -> dict[str, str]:
    scratch, hooks = request.scratch, package_files(__package__).joinpath("hooks")
    for hook in hooks.iterdir():
        scratch.home.write(f"{_HOOKS}/{hook.name}", hook.read_bytes())
    plan = {
        "project": str(scratch.project.path),
        # Tests in one file share its state, so files are run whole.
        "files": None if request.only is None else sorted({choice.partition("::")[0] for choice in request.only}),
        "cover": _list_covered(request),
        "stopEarly": request.stop_early,
    }
    scratch.home.write(f"{_HOOKS}/plan.json", json.dumps(plan).encode())
    scratch.home.write(f"{_OUTPUT}/.keep", b"")
    folder = scratch.home.path / _HOOKS
    shim = intercept(scratch, "node", hooks.joinpath("node.sh").read_text()) / "node"
    return {
        "NODE_OPTIONS": f'--require "{folder}/preload.cjs"',
        "REVIEWLAB_NODE": str(folder),
        "REVIEWLAB_NODE_SHIM": str(shim),
    }


def _list_covered(request: TestRequest) -> list[str]:
    return sorted(filter(_SOURCE.search, request.cover))


def _find_corepack_home() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("COREPACK_HOME") or cache / "node/corepack")


def _parse_result(line: str, files: Collection[str], root: str) -> TestResult | None:
    """One line of a report. A runner that was killed may have left half of one."""
    try:
        record = json.loads(line)
        file, titles, outcome = str(record["file"]), " > ".join(record["titles"]), TestOutcome(record["outcome"])
        trace = _make_encodable(tidy_trace(record["output"]))
        seconds = float(record["milliseconds"] or 0) / 1000
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    id_ = _make_encodable(f"{file}::{titles}" if record["titles"] else file).replace(root, "<project>")
    return TestResult(id_, file if file in files else None, outcome, read_message(trace), trace, seconds)


def _charge_stray_errors(results: Sequence[TestResult]) -> Iterator[TestResult]:
    """An error outside any test, such as an unhandled rejection, fails the last test of a file in which none failed."""
    tests = [result for result in results if "::" in result.id]
    last_passed = {test.id.partition("::")[0]: test for test in tests if test.outcome is TestOutcome.PASSED}
    failing = {test.id.partition("::")[0] for test in tests if test.outcome in (TestOutcome.FAILED, TestOutcome.ERROR)}
    for error in results:
        if error.outcome is TestOutcome.ERROR and error.id in last_passed and error.id not in failing:
            yield replace(error, id=last_passed[error.id].id)


def _make_encodable(text: str) -> str:
    """Escapes the lone surrogates that JavaScript's strings allow."""
    return text.encode(errors="backslashreplace").decode()
