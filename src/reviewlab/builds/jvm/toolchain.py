"""Finding the JDK and a build tool's installation on this machine."""

import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reviewlab.builds.system import Launch, TestRequest


@dataclass(frozen=True)
class BuildTool:
    """`parts` are what it needs of its installation, which may also hold settings with passwords."""

    program: str
    wrapper_properties: str
    parts: tuple[str, ...]

    def launch(self, request: TestRequest, argv: Sequence[str], env: dict[str, str], user_folder: Path) -> Launch:
        """A wrapper would download the tool, so what it has already downloaded, or the one on PATH, stands in."""
        if not request.sandbox.uses_host_programs:
            is_stuck = self.is_wrapper(argv[0]) and not (request.sandbox.options.network or request.own_dependencies)
            return Launch([self.program, *argv[1:]] if is_stuck else argv, env)
        keeps_wrapper = request.own_dependencies and self.is_wrapper(argv[0])
        program, jdk = self._find(request, self.program if keeps_wrapper else argv[0], user_folder), _java_home()
        homes = [program.parent.parent] if program else []
        shown = [*(home / part for home in homes for part in self.parts), *([jdk] if jdk else [])]
        if program and self.is_named_by(argv[0]) and not keeps_wrapper:
            argv = [str(program), *argv[1:]]
        tools = [home / "bin" for home in [*homes, *([jdk] if jdk else [])]]
        return Launch(argv, env | ({"JAVA_HOME": str(jdk)} if jdk else {}), shown, tools)

    def is_wrapper(self, word: str) -> bool:
        return Path(word).name == f"{self.program}w"

    def is_named_by(self, word: str) -> bool:
        return Path(word).name == self.program or self.is_wrapper(word)

    def _find(self, request: TestRequest, word: str, user_folder: Path) -> Path | None:
        if self.is_wrapper(word):
            downloaded = self._downloaded(request, user_folder)
            if downloaded or request.sandbox.options.network:
                return downloaded
        is_exact = Path(word).is_absolute() and Path(word).name == self.program
        found = shutil.which(word if is_exact else self.program)
        return _real_launcher(Path(found).resolve()) if found else None

    def _downloaded(self, request: TestRequest, user_folder: Path) -> Path | None:
        properties = (request.scratch.project.read(self.wrapper_properties) or b"").decode(errors="replace")
        if not (url := re.search(r"^distributionUrl\s*=.*/(\w[\w.-]*?)-(bin|all)\.zip", properties, re.M)):
            return None
        patterns = [
            f"{folder}/*/{inner}bin/{self.program}" for folder in (url[1], f"{url[1]}-{url[2]}") for inner in ("", "*/")
        ]
        return next((found for pattern in patterns for found in (user_folder / "wrapper/dists").glob(pattern)), None)


def _real_launcher(program: Path) -> Path:
    """Homebrew puts a script in front of the installation, which it keeps in libexec."""
    inner = program.parent.parent / "libexec/bin" / program.name
    return inner if inner.exists() else program


def _java_home() -> Path | None:
    named, java = os.environ.get("JAVA_HOME"), shutil.which("java")
    homes = [*([Path(named).resolve()] if named else []), *([Path(java).resolve().parent.parent] if java else [])]
    return next((home for home in homes if (home / "release").exists() or (home / "lib/tools.jar").exists()), None)
