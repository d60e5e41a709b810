"""No isolation: only the scratch copy, a clean environment and the limits."""

from reviewlab.sandbox.job import SandboxJob
from reviewlab.sandbox.result import RunResult
from reviewlab.sandbox.supervisor import supervise, wrapped


class Unconfined:
    name = "none"

    def describe(self) -> str:
        return "no sandbox (reviewed code can reach your files and the network)"

    def run(self, job: SandboxJob) -> RunResult:
        return supervise(job, wrapped(job), {"PATH": job.search_path, "TMPDIR": str(job.folder / "tmp"), **job.env})
