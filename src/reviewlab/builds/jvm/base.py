"""What Maven and Gradle share: finding the tool and the JDK, and the standard source layout."""

import os
import re
import shutil
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from posixpath import join

from reviewlab.builds.junit import ReportedTest
from reviewlab.builds.jvm import jacoco
from reviewlab.builds.reports import JUnitReader
from reviewlab.builds.results import FileCoverage
from reviewlab.builds.system import MAX_SELECTION, Launch, TestRequest, find_unused_path, split_label
from reviewlab.sandbox.scratch import Scratch
from reviewlab.sandbox.untrusted import UntrustedFolder

_LANGUAGES = ("java", "kt", "groovy", "scala")
_TEST_SOURCES = re.compile(r"(^|/)src/(test\w*|it|\w+Test)/")
_SOURCE = re.compile(r"(?P<module>(.*/)?)src/\w+/(java|kotlin|groovy|scala)/(?P<package>(.*/)?)(?P<name>[^/]+)\.\w+")


@dataclass(frozen=True)
class BuildTool:
    """A JVM build tool. Only `parts` of its installation are shown, since the rest may hold passwords."""

    program: str
    wrapper_properties: str
    parts: tuple[str, ...]

    def launch(self, request: TestRequest, argv: Sequence[str], env: dict[str, str], user_folder: Path) -> Launch:
        """Prepares a command. A wrapper would download the tool, so an installed copy replaces it."""
        if not request.sandbox.uses_host_programs:
            is_stuck = self.is_wrapper(argv[0]) and not (request.sandbox.options.network or request.own_dependencies)
            return Launch([self.program, *argv[1:]] if is_stuck else argv, env)
        keeps_wrapper = request.own_dependencies and self.is_wrapper(argv[0])
        program, jdk = self._find(request, self.program if keeps_wrapper else argv[0], user_folder), _find_java_home()
        homes = [program.parent.parent] if program else []
        shown = [*(home / part for home in homes for part in self.parts), *([jdk] if jdk else [])]
        if program and self.is_named_by(argv[0]) and not keeps_wrapper:
            argv = [str(program), *argv[1:]]
        tools = [home / "bin" for home in [*homes, *([jdk] if jdk else [])]]
        return Launch(argv, env | ({"JAVA_HOME": str(jdk)} if jdk else {}), shown, tools)

    def find_downloader(self, request: TestRequest, user_folder: Path) -> Path | None:
        """The user's own copy of the tool, to run outside the sandbox. None if the command says to stay offline."""
        if self.is_named_by(request.argv[0]) and not {"-o", "--offline"}.isdisjoint(request.argv):
            return None
        word = request.argv[0] if self.is_named_by(request.argv[0]) else f"{self.program}w"
        program = self._find(request, word, user_folder) or self._find(request, self.program, user_folder)
        checkout = request.scratch.checkout
        return None if program and checkout and program.is_relative_to(checkout.resolve()) else program

    def is_wrapper(self, word: str) -> bool:
        return Path(word).name == f"{self.program}w"

    def is_named_by(self, word: str) -> bool:
        return Path(word).name == self.program or self.is_wrapper(word)

    def _find(self, request: TestRequest, word: str, user_folder: Path) -> Path | None:
        if self.is_wrapper(word):
            downloaded = self._find_downloaded(request, user_folder)
            if downloaded or request.sandbox.options.network:
                return downloaded
        is_exact = Path(word).is_absolute() and Path(word).name == self.program
        found = shutil.which(word if is_exact else self.program)
        if not found:
            return None
        program = Path(found).resolve()
        inner = program.parent.parent / "libexec/bin" / program.name  # where Homebrew keeps it, behind a script
        return inner if inner.exists() else program

    def _find_downloaded(self, request: TestRequest, user_folder: Path) -> Path | None:
        properties = request.scratch.project.read_text(self.wrapper_properties)
        if not (url := re.search(r"^distributionUrl\s*=.*/(\w[\w.-]*?)-(bin|all)\.zip", properties, re.M)):
            return None
        patterns = [
            f"{folder}/*/{inner}bin/{self.program}" for folder in (url[1], f"{url[1]}-{url[2]}") for inner in ("", "*/")
        ]
        return next((found for pattern in patterns for found in (user_folder / "wrapper/dists").glob(pattern)), None)


class JvmBuildSystem(JUnitReader):
    """The base of systems that use the layout `[module/]src/SET/LANGUAGE/package/Class.java`."""

    suffixes: tuple[str, ...] = _LANGUAGES
    tool: BuildTool
    reports: re.Pattern[str]  # the paths of JUnit XML files
    output_folder: str  # what follows the module in such a path

    def recognises(self, argv: Sequence[str]) -> bool:
        return self.tool.is_named_by(argv[0])

    def is_test(self, path: str) -> bool:
        return _TEST_SOURCES.search(path) is not None

    def reproduction_path(self, files: Collection[str], source_path: str, label: str) -> str:
        """A path in the source file's own package, so that the test can reach what is not public."""
        source = _SOURCE.fullmatch(source_path)
        folder = f"{source['module']}src/test/java/{source['package']}" if source else "src/test/java/"
        stem = "".join(word.capitalize() for word in split_label(label))
        return find_unused_path(files, lambda number: f"{folder}Repro{stem}{number}Test.java")

    def report_folder(self, scratch: Scratch) -> UntrustedFolder:
        return scratch.project

    def is_report(self, path: str) -> bool:
        return self.reports.fullmatch(path) is not None

    def read_coverage(self, request: TestRequest) -> Mapping[str, FileCoverage] | None:
        if not (paths := jacoco.list_sources(request)):
            return None
        jdk = _find_java_home() if request.sandbox.uses_host_programs else None
        run = partial(
            request.sandbox.run, request.scratch, read_only=[jdk] if jdk else [], tools=[jdk / "bin"] if jdk else []
        )
        return jacoco.read_coverage(request.scratch, paths, request.files, self.is_test, run)

    def identify(self, test: ReportedTest, report: str, files: Sequence[str]) -> tuple[str, str | None]:
        """A test's id and file. The id names the module, since two modules may have classes of the same name."""
        module = report.rpartition(self.output_folder)[0].rstrip("/")
        stem = test.class_name.partition("$")[0].replace(".", "/")
        endings, sources = tuple(f"/{stem}.{language}" for language in _LANGUAGES), join(module, "src/")
        file = next((path for path in files if path.endswith(endings) and path.startswith(sources)), None)
        # JUnit 4 and Gradle give a failure of the whole class a made-up name.
        name = "" if test.name in ("initializationError", "classMethod", test.class_name) else test.name
        return f"{module}{':' if module else ''}{test.class_name}#{name}", file


def select_classes(only: Sequence[str] | None) -> str:
    """The classes to run, with commas between them, or nothing to run all.

    No filter accepts the reported names of parameterised tests, so whole classes run.
    """
    if only is None:
        return ""
    classes = set()
    for choice in only:
        if "#" in choice:
            classes.add(choice.partition("#")[0].rpartition(":")[2].partition("$")[0])
        elif source := _SOURCE.fullmatch(choice):
            classes.add((source["package"] + source["name"]).replace("/", "."))
    names = ",".join(sorted(name for name in classes if re.fullmatch(r"[\w.]+", name))) or "NoSuchTest"
    return names if len(names.encode()) < MAX_SELECTION else ""


def _find_java_home() -> Path | None:
    named, java = os.environ.get("JAVA_HOME"), shutil.which("java")
    homes = [*([Path(named).resolve()] if named else []), *([Path(java).resolve().parent.parent] if java else [])]
    return next((home for home in homes if (home / "release").exists() or (home / "lib/tools.jar").exists()), None)
