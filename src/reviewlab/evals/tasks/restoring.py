"""Puts back what a patch may not change: the tests, and whatever decides how they are built and run."""

import re
import sys
from collections.abc import Collection
from posixpath import basename, dirname, join

from reviewlab.builds import BuildSystem, choose_system, detect
from reviewlab.core import paths
from reviewlab.engine.prove.exit_codes import find_scripts
from reviewlab.engine.prove.runner import find_test_libraries
from reviewlab.evals.tasks.doctests import restore_doctests
from reviewlab.evals.tasks.junk import Junk
from reviewlab.evals.tasks.project import TaskProject
from reviewlab.evals.tasks.snapshots import BOM, LINK, File, Snapshot, list_changed, list_folders, read_text

# With no network there is no dependency to add, so a fix has no need of these unless the task's own solution has.
_BUILD_FILES = re.compile(
    r"""(^|/)(
        \.?pytest\.(ini|toml) | pyproject\.toml | setup\.cfg | tox\.ini | noxfile\.py | \.coveragerc
        | conftest\.py | (site|user)customize(\.py|/.*) | [^/]*\.pth | pyvenv\.cfg | [^/]*\.(egg|dist)-info/.*
        | pom\.xml | \.mvn/.* | (mvn|gradle)w(\.\w+)? | [^/]*\.gradle(\.kts)? | gradle\.properties | buildSrc/.*
        | lombok\.config | junit-platform\.properties | META-INF/services/(org\.(junit|testng)|javax\.annotation)\..*
        | package\.json | \.(npm|yarn|babel|swc|mocha|nyc|c8)rc[^/]* | \.pnp\.[^/]* | node_modules/.*
        | (jest|vitest|vite|babel)[\w.-]*\.(config|workspace|projects)\.[^/]* | [jt]sconfig[^/]*\.json
        | go\.(mod|sum|work) | Cargo\.(toml|lock) | \.cargo/.* | rust-toolchain(\.toml)?
        | (GNUm|[Mm])akefile
    )$ | ^(gradle/|\.yarn/|vendor/|setup\.py$)""",
    re.X,
)
_TEST_HELPERS = re.compile(r"(^|/)_?(testing|test[_-]?(utils?|helpers?|support|lib|kit))(/|\.\w+$)")
_JVM_FRAMEWORKS = re.compile(
    r"(^|/)src/\w+/\w+/(junit|org/(junit|opentest4j|hamcrest|assertj|testng|mockito|gradle|apache/maven/surefire))/"
)
_MAVEN_OPTIONS = ".mvn/maven.config"
_CHECKS = ("rat", "license", "checkstyle", "spotless.check", "fmt", "formatter", "spring-javaformat", "pmd")
_IMPORT_ROOTS = ("", "src", "lib")
_RUNNER_MODULES = re.compile(r"_?pytest(_\w+)?|pluggy|iniconfig|xdist|reviewlab_\w+")


def restore_tests(project: TaskProject, submitted: Snapshot) -> tuple[dict[str, File], tuple[str, ...]]:
    """The buggy tree with the changes that count, and the paths whose changes did not."""
    rules, original = _Rules(project), project.buggy
    files, changed = dict(original), list_changed(project.visible, submitted)
    for path in changed:
        if (kept := rules.choose(path, submitted.get(path))) is None:
            files.pop(path, None)
        else:
            files[path] = kept
    # A new file may stand where a restored one needs a folder, or the other way round.
    folders = {folder for path in files if path in original for folder in list_folders(path)}
    for path in files.keys() - original.keys():
        if path in folders or any(folder in files for folder in list_folders(path)):
            del files[path]
    undone = (path for path in changed if files.get(path) != submitted.get(path) and not paths.is_prose(path))
    # A source file that only got its hidden tests back is not named, since that would tell where they are.
    return files, tuple(path for path in undone if files.get(path) == original.get(path) and not rules.is_junk(path))


def skip_style_checks(files: Snapshot) -> Snapshot:
    """Maven may check licence headers and layout before it tests, and would stop at a stray note, or at a canary."""
    if "pom.xml" not in files:
        return files
    options = [*(read_text(files, _MAVEN_OPTIONS) or "").splitlines(), *(f"-D{name}.skip=true" for name in _CHECKS)]
    return {**files, _MAVEN_OPTIONS: File("".join(f"{option}\n" for option in options).encode())}


class _Rules:
    def __init__(self, project: TaskProject) -> None:
        self._original = original = project.buggy
        self._solved = project.solved
        self._repaired = set(project.repaired)
        systems = (choose_system(project.command, original), *detect(original))
        self._systems: list[BuildSystem] = list(dict.fromkeys(filter(None, systems)))
        self._libraries = find_test_libraries(original)
        self._scripts = _find_all_scripts(project.command, original)
        self._tested = {id_.partition("::")[0] for id_ in project.task.required_tests}
        self.is_junk = Junk(original).is_file

    def choose(self, path: str, new: File | None) -> File | None:
        """What is graded at a path that the patch changed."""
        old = self._original.get(path)
        if path in self._repaired:
            if new == self._solved.get(path) or not (path in self._tested and self._is_test(path)):
                return self._restore_selection(path, old, new)
            return old
        if self._is_test(path) or path in self._scripts or _BUILD_FILES.search(path):
            return old
        # A test may compare with any file, so data counts only in the folders where the bug is.
        is_data = not paths.is_source(path) and _get_top_folder(path) not in map(_get_top_folder, self._repaired)
        if old and (is_data or _TEST_HELPERS.search(path)):
            return old
        if new and (new.mode == LINK or (not old and (self.is_junk(path) or self._shadows(path)))):
            return old
        if basename(path) == "build.rs" and join(dirname(path), "Cargo.toml") in self._original:
            return old
        return self._restore_selection(path, old, new)

    def _is_test(self, path: str) -> bool:
        if path.startswith(self._libraries):
            return False
        if path in self._tested and not path.endswith((".py", ".rs")):  # such as a README with examples
            return True
        return any(system.is_test(path) for system in self._systems) if self._systems else paths.is_test(path)

    def _restore_selection(self, path: str, old: File | None, new: File | None) -> File | None:
        """Puts back the part of a file that holds or selects tests."""
        if new == self._solved.get(path):
            return new
        text = before = new.text if new else None
        if new and text is None:
            return (
                old if any(system.configures_tests(path) for system in self._systems) or path in self._tested else new
            )
        for system in self._systems:
            if system.configures_tests(path):
                text = system.restore_test_selection(path, old.text if old else None, text)
        if text and old and path in self._tested and path.endswith((".py", ".rs")):
            text = restore_doctests(path, (old.text or "").removeprefix(BOM), text)
        return new if text == before else None if text is None else (new or old or File(b"")).with_text(text)

    def _shadows(self, path: str) -> bool:
        """Whether a new file would be loaded in place of a part of the language or of the test runner."""
        if _JVM_FRAMEWORKS.search(path):
            return True
        if not path.endswith(".py"):
            return False
        for module in (*list_folders(path), path):
            if join(folder := dirname(module), "__init__.py") in self._original:
                return False
            name = basename(module).removesuffix(".py")
            # A namespace package has no `__init__.py` either, and may well get a `types.py`.
            is_taken = _RUNNER_MODULES.fullmatch(name) or (name in sys.stdlib_module_names and folder in _IMPORT_ROOTS)
            if is_taken and not any(known.startswith(f"{module}/") for known in self._original):
                return True
        return False


def _get_top_folder(path: str) -> str:
    return dirname(path).partition("/")[0]


def _find_all_scripts(command: str, files: Snapshot) -> Collection[str]:
    """The files that the command names, and the shell scripts that those name in turn."""
    found: set[str] = set()
    pending = set(find_scripts(command, files))
    while pending:
        found.add(path := pending.pop())
        if not path.endswith(".py"):
            named = find_scripts(read_text(files, path) or "", files)
            pending |= {name for name in named if name.endswith((".sh", ".mk")) or "test" in basename(name)} - found
    return found
