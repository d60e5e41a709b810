"""Checks the types of a change's Python files, and keeps the faults that the change introduced."""

from collections.abc import Collection, Container, Iterable, Sequence
from contextlib import ExitStack, closing

from reviewlab.analysis.languages.platform import Version
from reviewlab.analysis.languages.python.runtime import find_minimum
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.analysis.syntax.lowering import Unparsable
from reviewlab.analysis.types.certainty import is_certain, is_standard_import
from reviewlab.analysis.types.checker import (
    MAX_SECONDS,
    NEWEST,
    OLDEST,
    CheckerFailure,
    CheckerRun,
    Diagnostic,
    Program,
)
from reviewlab.analysis.types.environment import find_site_packages
from reviewlab.analysis.types.faults import CODES, Fault, NewFault
from reviewlab.analysis.types.focus import focus
from reviewlab.analysis.types.later_additions import find_later_additions
from reviewlab.analysis.types.members import Members
from reviewlab.analysis.types.modules import Modules, is_portable
from reviewlab.analysis.types.places import PythonFile
from reviewlab.analysis.types.probes import TypeProbe, hide_arguments, is_whole_type, list_subjects
from reviewlab.core.change import FileChange
from reviewlab.core.project import Project
from reviewlab.git.offline import find_repository, open_offline
from reviewlab.git.repository import GitError
from reviewlab.runtime.workers.time_limit import OutOfTime, limit_time

MAX_FILES, MAX_CHARACTERS = 200, 3_000_000
MAX_FAULTS = 100

TOO_LARGE = f"the change has over {MAX_FILES} Python files or {MAX_CHARACTERS // 1_000_000} MB of them"


class TypeCheck:
    """Starts the checker on the `checked` files of a change. `cleanup` ends it, and removes what it wrote.

    If the check is incomplete, `failure` says why once `wait` has returned.
    """

    def __init__(
        self,
        checked: Iterable[FileChange],
        files: Sequence[FileChange],
        project: Project,
        excluded: Container[str],
        cleanup: ExitStack,
    ) -> None:
        self.checked = {file.path: file for file in checked if _can_check(file) and file.path not in excluded}
        self._files = [file for file in files if file.kind == "file" and file.path not in excluded]
        self._project, self._excluded, self._cleanup = project, excluded, cleanup
        self._start(())

    def wait(self, unreadable: Collection[str] = ()) -> list[NewFault]:
        """The faults that the change introduced. The `unreadable` files, which may well crash ty too, are unknown."""
        if self._run and not self.checked.keys().isdisjoint(unreadable):
            self._run.close()
            self.checked = {path: file for path, file in self.checked.items() if path not in unreadable}
            self._start(unreadable)
        try:
            with limit_time(MAX_SECONDS):
                return self._find_faults(self._run) if self._run else []
        except (CheckerFailure, GitError, Unparsable) as error:
            self.failure = error.cause
        except OutOfTime:
            self.failure = f"reading ty's results needed over {MAX_SECONDS} s"
        return []

    def _start(self, unreadable: Collection[str]) -> None:
        self.failure = ""
        self._run: CheckerRun | None = None
        size = sum(len(file.after or "") for file in self.checked.values())
        if len(self.checked) > MAX_FILES or size > MAX_CHARACTERS:
            self.failure = TOO_LARGE
        elif self.checked:
            try:
                self._focus = focus(self._files, self.checked)
                if texts := {path: one.text for path, one in self._focus.items()}:
                    self._load(texts, unreadable)
                    self._run = self._open_run(self._program, list(texts), self._version)
            except (CheckerFailure, GitError) as error:
                self.failure = error.cause

    def _load(self, texts: dict[str, str], unreadable: Collection[str]) -> None:
        self._base_tree, head = open_offline([self._project.base, self._project.head], self._cleanup)
        after = {file.path: None if file.path in unreadable else file.after for file in self._files if file.new_path}
        self._head = Modules(head, after, self._excluded)
        self._members = Members(self._head)
        self._site = find_site_packages(find_repository(head), self._head.paths)
        self._minimums = {
            path: find_minimum(path, self._head.read(path) or "", self._head.read) for path in self.checked
        }
        # One run serves every package of a monorepo. The latest of their minimums can only miss a fault.
        self._minimum = max((found.version for found in self._minimums.values() if found), default=None)
        self._version = min(max(self._minimum or NEWEST, OLDEST), NEWEST)
        self._program = self._head.gather(texts)

    def _open_run(self, program: Program, paths: Sequence[str], version: Version) -> CheckerRun:
        return self._cleanup.enter_context(closing(CheckerRun(program, paths, CODES, version, self._site)))

    def _find_faults(self, run: CheckerRun) -> list[NewFault]:
        """Each step after the first runs the checker again, but only if there are faults left for it to judge."""
        found = self._read_faults(run, {path: self._members.open(path) for path in self.checked})
        faults = self._drop_old(
            [fault for fault in map(self._adopt, found) if self._may_be_new(fault) and is_certain(fault)]
        )
        faults = self._compare_versions(self._confirm_overloads(self._confirm_types(faults)))
        # Judging each takes a search of the project.
        groups = list(group_by(faults, lambda fault: fault.key).values())
        if len(groups) > MAX_FAULTS or any(len(group) > MAX_FAULTS for group in groups):
            self.failure = f"only the first {MAX_FAULTS} of ty's reports were judged"
        judged = {id(fault) for group in groups[:MAX_FAULTS] for fault in group[:MAX_FAULTS]}
        return [fault for fault in faults if id(fault) in judged]

    def _may_be_new(self, fault: NewFault) -> bool:
        """Most files have old faults, and each look at the base is another run."""
        return fault.kind == "later addition" or fault.diagnostic.line - 1 in self._focus[fault.change.path].affected

    def _read_faults(self, run: CheckerRun, files: dict[str, PythonFile]) -> list[Fault]:
        # What lies past a file's end is about the imports that were added to it.
        diagnostics = [one for one in run.wait() if one.path in files and one.end_line <= len(files[one.path].lines)]
        errors = (found for found in diagnostics if found.code == "invalid-syntax")
        broken = {(found.path, found.line) for found in errors if not Fault.read(found, files[found.path])}
        if self._minimum and self._minimum < (3, 10):
            for path, file in files.items():
                written = _get_written(self.checked[path]) if run is self._run else file.text
                diagnostics += find_later_additions(path, file, self._minimum, written)
        readable = (found for found in diagnostics if (found.path, found.line) not in broken)
        faults = [fault for found in readable if (fault := Fault.read(found, files[found.path]))]
        broken_paths = {path for path, _ in broken}
        for fault in faults:
            fault.is_in_broken_file = fault.diagnostic.path in broken_paths
        return faults

    def _adopt(self, fault: Fault) -> NewFault:
        path = fault.diagnostic.path
        adopted = NewFault(fault, self.checked[path], self._head, self._members)
        adopted.minimum, adopted.has_dependencies = self._minimums[path], self._site is not None
        return adopted

    def _drop_old(self, faults: list[NewFault]) -> list[NewFault]:
        """A fault is old if its file had it, or a file from which the change may have moved code."""
        olds = [file for file in self._files if file.path.endswith(".py") and file.before]
        paths = {fault.change.path for fault in faults}
        flagged = {fault.text.strip() for fault in faults}
        sources = {
            file.old_path or "": file
            for file in olds
            if file.path in paths or any(code in line for line in file.removed.values() for code in flagged)
        }
        if not faults or not (sources := {path: file for path, file in sources.items() if is_portable(path)}):
            return faults
        before = {file.old_path or "": file.before for file in self._files if file.old_path}
        texts = {path: file.before or "" for path, file in sources.items()}
        program = Modules(self._base_tree, before, self._excluded).gather(texts, self._program.list_loaded())
        opened = {path: PythonFile(text) for path, text in texts.items()}
        keys, places = set(), set()
        for old in self._read_faults(self._open_run(program, list(sources), self._version), opened):
            file, line = sources[old.diagnostic.path], old.diagnostic.line
            keys.add((None if line in file.removed else file.path, old.key))
            # A rename changes the message, but not the place.
            if line not in file.removed or not old.name:
                places.add((file.path, file.new_line_at(line), old.diagnostic.code))
        return [
            fault
            for fault in faults
            if keys.isdisjoint([(None, fault.key), (fault.change.path, fault.key)])
            and (fault.change.path, fault.diagnostic.line, fault.diagnostic.code) not in places
        ]

    def _confirm_types(self, faults: list[NewFault]) -> list[NewFault]:
        """Keeps a fault only if it holds for the whole type of what is called or operated on."""
        by_path = group_by(filter(list_subjects, faults), lambda fault: fault.change.path)
        probes = {
            path: TypeProbe(group[0].file, (subject for fault in group for subject in list_subjects(fault)))
            for path, group in by_path.items()
        }
        diagnostics = self._check_again({path: probe.text for path, probe in probes.items()}, self._version)
        types = {path: probes[path].read(found for found in diagnostics if found.path == path) for path in probes}
        return [
            fault
            for fault in faults
            if not (subjects := list_subjects(fault))
            or is_whole_type(fault, [types[fault.change.path].get(subject, "") for subject in subjects])
        ]

    def _confirm_overloads(self, faults: list[NewFault]) -> list[NewFault]:
        """Keeps a call that fits no overload only if it would fit none whatever its arguments' types."""
        by_path = group_by((fault for fault in faults if fault.kind == "overloads"), lambda fault: fault.change.path)
        texts = {path: hide_arguments(group[0].file, group) for path, group in by_path.items()}
        remaining = set(map(_get_place, self._check_again(texts, self._version)))
        return [fault for fault in faults if fault.kind != "overloads" or _get_place(fault.diagnostic) in remaining]

    def _compare_versions(self, faults: list[NewFault]) -> list[NewFault]:
        """Tells a fault from a use of another version's library. That is a fault only below a declared minimum."""
        other = NEWEST if self._minimum else OLDEST
        doubtful = [fault for fault in faults if other != self._version and _may_depend_on_version(fault)]
        texts = {fault.change.path: fault.file.text for fault in doubtful}
        remaining = set(map(_get_place, self._check_again(texts, other)))
        for fault in doubtful:
            fault.is_too_new = _get_place(fault.diagnostic) not in remaining
        return [fault for fault in faults if (fault.minimum if fault.is_too_new else not is_standard_import(fault))]

    def _check_again(self, texts: dict[str, str], version: Version) -> list[Diagnostic]:
        texts = {path: self._head.import_submodules(path, text) for path, text in texts.items()}
        program = self._program._replace(texts={**self._program.texts, **texts})
        return self._open_run(program, sorted(texts), version).wait() if texts else []


def _may_depend_on_version(fault: NewFault) -> bool:
    if fault.kind in ("module", "imported name", "module attribute"):
        return fault.modules.find_stem(fault.module or fault.name, fault.change.path) is None
    return not (fault.is_too_new or fault.kind in ("uncalled", "name") or fault.is_callee_own)


def _get_place(diagnostic: Diagnostic) -> tuple[str, str, int, int]:
    return diagnostic.path, diagnostic.code, diagnostic.line, diagnostic.column


def _get_written(file: FileChange) -> str:
    """The added lines. Without `from __future__ import annotations`, though, every annotation is evaluated anew."""
    has_new_meaning = any("__future__" in line for line in file.removed.values())
    return file.text("new") if has_new_meaning else "\n".join(file.added.values())


def _can_check(file: FileChange) -> bool:
    if not (file.path.endswith(".py") and file.kind == "file" and file.whole and file.after and is_portable(file.path)):
        return False
    # A lone CR ends a line for ty and not for git, so their line numbers would differ.
    return "\r" not in file.after.replace("\r\n", "") and (bool(file.hunks) or file.status == "renamed")
