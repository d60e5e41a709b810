"""The modules, packages and test functions of a Go project, read from its files."""

import re
from collections import defaultdict
from collections.abc import Iterable
from posixpath import basename, dirname, join

from reviewlab.sandbox.untrusted import UntrustedFolder

_MODULE = re.compile(r'^\s*module\s+"?([^\s"]+)', re.M)
_TEST_FUNCTION = re.compile(r"^func\s+((?:Test|Fuzz|Example)\w*)\s*\(", re.M)


class Packages:
    """Maps between import paths and folders. The project's root is the folder ""."""

    def __init__(self, project: UntrustedFolder, files: Iterable[str]) -> None:
        self._project = project
        self._modules: dict[str, str] = {}
        self._test_files: dict[str, list[str]] = defaultdict(list)
        self.files = set(files)
        for path in sorted(self.files):
            if basename(path) == "go.mod" and (module := _MODULE.search(project.read_text(path))):
                self._modules[dirname(path)] = module[1]
            elif path.endswith("_test.go"):
                self._test_files[dirname(path)].append(path)

    def find_module(self, folder: str) -> str:
        while folder and folder not in self._modules:
            folder = dirname(folder)
        return folder

    def get_import_path(self, folder: str) -> str | None:
        root = self.find_module(folder)
        if root not in self._modules:
            return None
        return join(self._modules[root], folder.removeprefix(root).lstrip("/")).rstrip("/")

    def find_folder(self, import_path: str, started_in: str) -> str:
        """A package's folder. Files that are named on the command line have no import path."""
        roots = [root for root, name in self._modules.items() if f"{import_path}/".startswith(f"{name}/")]
        if not roots:
            return started_in
        root = max(roots, key=lambda root: (len(self._modules[root]), root == self.find_module(started_in)))
        return join(root, import_path.removeprefix(self._modules[root]).lstrip("/")).rstrip("/")

    def list_tests(self, folder: str) -> dict[str, str]:
        """The file of each test function in a package."""
        return {name: path for path in self._test_files[folder] for name in self.list_tests_in(path)}

    def list_tests_in(self, path: str) -> list[str]:
        return _TEST_FUNCTION.findall(self._project.read_text(path))
