"""The standard layout of a JVM project: `[module/]src/SET/LANGUAGE/package/Class.java`."""

import re
from collections.abc import Collection, Sequence
from posixpath import join

from reviewlab.builds.junit import ReportedTest
from reviewlab.builds.jvm.toolchain import BuildTool
from reviewlab.builds.naming import unused_path, words_of
from reviewlab.sandbox import Scratch, UntrustedFolder

_LANGUAGES = ("java", "kt", "groovy", "scala")
_TEST_SOURCES = re.compile(r"(^|/)src/(test\w*|it|\w+Test)/")
_SOURCE = re.compile(r"(?P<module>(.*/)?)src/\w+/(java|kotlin|groovy|scala)/(?P<package>(.*/)?)(?P<name>[^/]+)\.\w+")


class StandardLayout:
    tool: BuildTool
    reports: re.Pattern[str]  # the paths of JUnit XML files
    output_folder: str  # what follows the module in such a path

    def recognises(self, argv: Sequence[str]) -> bool:
        return self.tool.is_named_by(argv[0])

    def is_test(self, path: str) -> bool:
        return _TEST_SOURCES.search(path) is not None

    def reproduction_path(self, files: Collection[str], subject: str, label: str) -> str:
        """In the subject's own package, so that the test can reach what is not public."""
        source = _SOURCE.fullmatch(subject)
        folder = f"{source['module']}src/test/java/{source['package']}" if source else "src/test/java/"
        stem = "".join(word.capitalize() for word in words_of(label))
        return unused_path(files, lambda number: f"{folder}Repro{stem}{number}Test.java")

    def report_folder(self, scratch: Scratch) -> UntrustedFolder:
        return scratch.project

    def is_report(self, path: str) -> bool:
        return self.reports.fullmatch(path) is not None

    def identify(self, test: ReportedTest, report: str, files: Sequence[str]) -> tuple[str, str | None]:
        """Two modules may each have a class of one name, so the module is part of the id."""
        module = report.rpartition(self.output_folder)[0].rstrip("/")
        stem = test.class_name.partition("$")[0].replace(".", "/")
        endings, sources = tuple(f"/{stem}.{language}" for language in _LANGUAGES), join(module, "src/")
        file = next((path for path in files if path.endswith(endings) and path.startswith(sources)), None)
        # JUnit 4 and Gradle give a failure of the whole class a made-up name.
        name = "" if test.name in ("initializationError", "classMethod", test.class_name) else test.name
        return f"{module}{':' if module else ''}{test.class_name}#{name}", file


def chosen_classes(only: Sequence[str]) -> list[str]:
    """Reports name parameterised and renamed tests in ways that no filter accepts, so whole classes are run."""
    classes = (_class_of(choice) for choice in only)
    return sorted({name for name in classes if re.fullmatch(r"[\w.]+", name)}) or ["NoSuchTest"]


def _class_of(choice: str) -> str:
    if "#" in choice:
        return choice.partition("#")[0].rpartition(":")[2].partition("$")[0]
    source = _SOURCE.fullmatch(choice)
    return (source["package"] + source["name"]).replace("/", ".") if source else ""
