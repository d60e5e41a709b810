"""A run, from top to bottom: choose the cases, try the models, and record each answer as it comes."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing, nullcontext
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from hashlib import sha256
from pathlib import Path

from reviewlab import __version__
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count
from reviewlab.engine.pipeline import ReviewOptions
from reviewlab.engine.policy import settings_in
from reviewlab.engine.reviewers.registry import is_model, make_panel
from reviewlab.engine.tracing import recorded
from reviewlab.evals.bench.answering import AnsweredCase, CaseJob, answer_job, try_model
from reviewlab.evals.bench.budget import RunBudget, is_starved, within_budget
from reviewlab.evals.bench.runfile import Header, PlannedCases, Record, RunFile, without_code
from reviewlab.evals.bench.saved_files import ResultOf, open_saved
from reviewlab.evals.bench.selection import Sample
from reviewlab.runtime.progress import paced
from reviewlab.runtime.workers.pool import Died, map_unordered
from reviewlab.settings.schema import Policy
from reviewlab.telemetry import adopt, span


@dataclass(frozen=True)
class Entrant:
    """What is measured: a panel, or another tool's `saved` results."""

    name: str
    options: ReviewOptions
    saved: Path | None = None

    @property
    def models(self) -> list[str]:
        """Those that will be called."""
        is_live = not (self.saved or self.options.models.offline)
        return list(dict.fromkeys(filter(is_model, self.options.panel))) if is_live else []


@dataclass
class BenchmarkRunner:
    """How runs are carried out. None of it changes an answer."""

    sample: Sample
    tell: Callable[[str], None]
    purse: RunBudget = field(default_factory=RunBudget)
    workers: int | None = None
    ray: str | None = None
    require_success: bool = False
    preflight_timeout: float = 90
    _tried: set[str] = field(default_factory=set)

    def run(self, entrants: Mapping[Path, Entrant]) -> None:
        """Begins or resumes the run in each file. A case that failed, or whose code has changed, is asked again."""
        ids = self.sample.ids()
        for path in (each for each in entrants if each.exists() and each.stat().st_size):
            with RunFile.reading(path) as earlier:
                self.purse.spent += earlier.spent
        for path, entrant in entrants.items():
            with recorded("reviewlab bench", entrant.options.config, {"reviewlab.reviewer": entrant.name}):
                self._run(entrant, ids, path)

    def _run(self, entrant: Entrant, ids: tuple[str, ...], path: Path) -> None:
        results = open_saved(entrant.saved) if entrant.saved else nullcontext()
        with results as saved, RunFile.writing(path, _header(entrant)) as run:
            run.append(PlannedCases(ids))
            resumed = f", which already holds {run.recorded:,}" if run.recorded else ""
            self.tell(f"{entrant.name}: {count(len(ids), 'case')}, recorded in {path}{resumed}")
            progress = paced(self.tell)
            with closing(self._records(entrant, self._pending(run, saved), run)) as records:
                for record in records:
                    run.append(record)
                    if record.answer.failure and self.require_success:
                        self.tell(f"Stopping, since {record.case.id} failed.")
                        break
                    progress(f"{entrant.name}: {run.recorded:,} of {len(ids):,} cases")

    def _pending(self, run: RunFile, saved: ResultOf | None) -> Iterator[CaseJob]:
        planned = set(run.planned)
        for case in (each for each in self.sample.source() if each.id in planned):
            job, known = CaseJob(case, saved(case.id) if saved else None), run.record(case.id)
            if not known or known.answer.failure:
                yield job
            elif known.digest != job.digest():
                run.append(job.failed("its code has changed since it was answered"))
                yield job
            elif known.case != without_code(case):
                run.append(replace(known, case=without_code(case)))

    def _records(self, entrant: Entrant, jobs: Iterator[CaseJob], run: RunFile) -> Generator[Record, None, None]:
        answer, jobs = partial(self._answer, entrant.options), self._after_preflight(entrant, jobs, run)
        if self.purse.limit is None or not entrant.models:
            for outcome in answer(jobs):
                self.purse.pay(outcome.paid, None, run)
                yield outcome.record
            return
        yield from within_budget(jobs, answer, self.purse, run)
        if any(run.record(each) is None for each in run.planned):
            self.tell(f"Stopping, since another case could pass --max-cost {self.purse.limit:g}. Raise it to go on.")

    def _answer(self, options: ReviewOptions, jobs: Iterable[CaseJob]) -> Iterator[AnsweredCase]:
        answer = partial(answer_job, options, keeps_content=settings_in(None, options.config).traces.content)
        with closing(map_unordered(answer, jobs, workers=self.workers, ray=self.ray)) as results:
            for each in results:
                if isinstance(each, Died):
                    with span("case", {"reviewlab.case": each.item.case.id}) as lost:
                        lost.fail("worker_died")
                    yield AnsweredCase(each.item.failed("its worker died twice"), None)
                else:
                    adopt(each.spans)
                    yield each

    def _after_preflight(self, entrant: Entrant, jobs: Iterator[CaseJob], run: RunFile) -> Iterator[CaseJob]:
        """A finished run calls no model at all."""
        if (first := next(jobs, None)) is None:
            return
        for name in (each for each in entrant.models if each not in self._tried):
            if (allowance := self.purse.left) == 0:
                return
            answer, paid = try_model(name, entrant.options, self.preflight_timeout, allowance)
            self.purse.pay(0 if answer.failure and paid is None else paid, allowance, run)
            if is_starved(answer.failure):
                return
            if answer.failure:
                cause = answer.failure.replace("--timeout", "--preflight-timeout").rstrip(".")
                raise ReviewlabError(f"the preflight failed, so no case was sent: {cause}")
            self._tried.add(name)
        yield first
        yield from jobs


def _header(entrant: Entrant) -> Header:
    options, models = entrant.options, entrant.options.models
    settings = settings_in(None, options.config)
    make_panel(options.panel, settings, models)  # a wrong name fails now, and not once for each case
    policy = {name: value for name, value in asdict(settings).items() if name in Policy.__dataclass_fields__}
    setup = {
        "reviewlab": __version__,
        "reviewers": [f"saved:{entrant.saved.name}"] if entrant.saved else sorted(options.panel),
        "settings": sha256(repr(policy).encode()).hexdigest()[:16],
        "fail-on": options.fail_on,
        "effort": models.effort,
        "focus": sorted(models.focus),
        "rounds": models.debate_rounds,
        "evidence": models.evidence,
        "grounding": models.grounding,
        "rules-off": sorted(options.rules_off),
    }
    return Header(entrant.name, setup)
