"""What a user may choose about the sandbox."""

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.core.records import frozen

MEGABYTE = 1 << 20
ENGINES = ("docker", "podman")


@frozen
class SandboxOptions:
    """The `[sandbox]` settings. Each limit covers all the processes of one run; `processes` counts threads too."""

    timeout_seconds: float = 600.0
    memory_mb: int = 4096
    processes: int = 1024
    disk_mb: int = 4096
    output_mb: int = 32
    network: bool = False
    read_only: tuple[str, ...] = ()
    image: str | None = None
    engine: str | None = None

    def __post_init__(self) -> None:
        for name in ("timeout_seconds", "memory_mb", "processes", "disk_mb", "output_mb"):
            if not (value := getattr(self, name)) > 0:
                raise ReviewlabError(f"the sandbox's {name.replace('_', '-')} is {value}", "Give a number above zero.")
        if self.engine is not None and self.engine not in ENGINES:
            raise ReviewlabError(f"unknown container engine {self.engine!r}", suggest(self.engine, ENGINES))
        if self.image is not None and not self.image[:1].isalnum():
            raise ReviewlabError(f"{self.image!r} is not the name of an image", "Give one such as python:3.12.")
