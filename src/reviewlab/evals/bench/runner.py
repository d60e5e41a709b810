"""Runs a benchmark: selects the cases, checks the models, and records each answer as it arrives."""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from reviewlab import __version__
from reviewlab.core.case import Case
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.project import TextTree
from reviewlab.core.prompt_files import is_saved
from reviewlab.core.text import count
from reviewlab.engine.pipeline import ReviewOptions
from reviewlab.engine.policy import load_own_config, load_settings
from reviewlab.engine.reviewers.model.options import EFFORTS
from reviewlab.engine.reviewers.registry import is_model, make_panel
from reviewlab.engine.tracing import record_trace
from reviewlab.evals.bench.budget import RunBudget, answer_within_budget, is_over_budget
from reviewlab.evals.bench.case_source import name_source
from reviewlab.evals.bench.digests import digest_code
from reviewlab.evals.bench.jobs import AnsweredCase, CaseJob, answer_job, run_preflight
from reviewlab.evals.bench.runfile import Header, PlannedCases, Record, RunFile, strip_code
from reviewlab.evals.bench.saved import ResultLookup, open_saved
from reviewlab.evals.bench.selection import CaseSelection
from reviewlab.evals.cases.checkouts import Checkout, find_checkouts
from reviewlab.evals.cases.fix_tests import FixTests
from reviewlab.llm.registry import Providers
from reviewlab.rules.registry import FAMILIES, load_family
from reviewlab.rules.rule import ProofRule
from reviewlab.runtime.progress import ProgressBar, log
from reviewlab.runtime.workers.pool import Died, map_unordered
from reviewlab.settings.schema import Policy
from reviewlab.telemetry import adopt, span

if TYPE_CHECKING:
    from reviewlab.grading.judge import Judge


@dataclass(frozen=True)
class SystemUnderTest:
    """A system under test: a panel of reviewers, or another tool's `saved` results."""

    name: str
    options: ReviewOptions
    saved: Path | None = None

    @property
    def reads_only_saved_replies(self) -> bool:
        return not self.models and any(map(is_saved, self.options.panel))

    @property
    def models(self) -> list[str]:
        """The models that will be called."""
        is_live = not (self.saved or self.options.models.offline)
        names = (name for name in self.options.panel if is_model(name) and not is_saved(name))
        return list(dict.fromkeys(names)) if is_live else []


@dataclass
class BenchmarkRunner:
    """Runs systems on the selected cases. Of its options, only the `clones` of their trees change an answer."""

    sample: CaseSelection
    budget: RunBudget = field(default_factory=RunBudget)
    clones: Sequence[Path] = ()
    workers: int | None = None
    ray: str | None = None
    require_success: bool = False
    preflight_timeout: float = 90
    is_temporary: bool = False  # for run files that messages should not name
    judge: "Judge | None" = None
    tests: FixTests | None = None
    _checked_models: set[str] = field(default_factory=set)
    _checkouts: dict[str, Checkout] = field(default_factory=dict)

    def run(self, systems: Mapping[Path, SystemUnderTest]) -> None:
        """Starts or resumes the run in each file. A case that failed, or whose code has changed, is run again."""
        ids = self.select_ids()
        for path in systems:
            if path.exists() and path.stat().st_size:
                with RunFile.reading(path) as earlier:
                    self.budget.spent += earlier.spent
        for path, system in systems.items():
            with record_trace("reviewlab bench", system.options.config, {"reviewlab.reviewer": system.name}):
                self._run(system, ids, path)

    def select_ids(self) -> tuple[str, ...]:
        """Selects the cases and finds their commits, so that a wrong clone stops the run before it starts."""
        ids = self.sample.select_ids()
        if self.clones:
            self._checkouts = find_checkouts(self._read_cases(ids), self.clones)
        if self.tests:
            self.tests.prepare(self._read_cases(ids), self._checkouts)
        return ids

    def list_jobs(self, ids: Iterable[str], saved: ResultLookup | None = None) -> Iterator[CaseJob]:
        for case in self._read_cases(ids):
            yield CaseJob(
                case, saved(case.id) if saved else None, checkout=self._checkouts.get(case.id), tests=self.tests
            )

    def _read_cases(self, ids: Iterable[str]) -> Iterator[Case]:
        wanted = set(ids)
        return (case for case in self.sample.read_all() if case.id in wanted)

    def _run(self, system: SystemUnderTest, ids: tuple[str, ...], path: Path) -> None:
        results = open_saved(system.saved) if system.saved else nullcontext()
        with (
            results as saved,
            RunFile.writing(path, _make_header(system, self.judge, bool(self.clones), self.tests)) as run,
        ):
            run.append(PlannedCases(ids, name_source(self.sample.path, path)))
            where = "" if self.is_temporary else f", recorded in {path}"
            resumed = f", which already holds {run.recorded:,}" if run.recorded else ""
            log(f"{system.name}: {count(len(ids), 'case')}{where}{resumed}")
            records = self._answer_all(system, self._find_pending(system, run, saved), run)
            with closing(records), ProgressBar(len(ids)) as bar:
                for record in records:
                    if record.answer.failure or record != run.record(record.case.id):
                        run.append(record)
                    if record.answer.failure and self.require_success:
                        log(f"Stopping, since {record.case.id} failed.")
                        break
                    bar.update(f"{system.name}: {run.recorded:,} of {len(ids):,} cases", run.recorded)
            if self.judge:
                from reviewlab.evals.bench.judging import record_verdicts

                record_verdicts(run, self.judge, self.budget)

    def _find_pending(self, system: SystemUnderTest, run: RunFile, saved: ResultLookup | None) -> Iterator[CaseJob]:
        for job in self.list_jobs(run.planned, saved):
            case, known = job.case, run.record(job.case.id)
            # A saved reply may have been edited since, and costs nothing to read again.
            if not known or known.answer.failure or system.reads_only_saved_replies:
                yield job
            elif known.digest != job.compute_digest():
                run.append(job.fail("its code has changed since it was answered"))
                yield job
            elif known.case != strip_code(case):
                run.append(job.record(known.blocks, known.answer))
            elif not known.code_digest:
                run.append(replace(known, code_digest=digest_code(case)))

    def _answer_all(
        self, system: SystemUnderTest, jobs: Iterator[CaseJob], run: RunFile
    ) -> Generator[Record, None, None]:
        answer, jobs = partial(self._answer, system.options), self._preflight(system, jobs, run)
        if self.budget.limit is None or not system.models:
            for outcome in answer(jobs):
                self.budget.charge(outcome.paid, None, run)
                yield outcome.record
            return
        yield from answer_within_budget(jobs, answer, self.budget, run)
        if any(run.record(case_id) is None for case_id in run.planned):
            log(f"Stopping, since another case could pass --max-cost {self.budget.limit:g}. Raise it to resume.")

    def _answer(self, options: ReviewOptions, jobs: Iterable[CaseJob]) -> Iterator[AnsweredCase]:
        answer = partial(answer_job, options, keeps_content=load_settings(None, options.config).traces.content)
        with closing(map_unordered(answer, jobs, workers=self.workers, ray=self.ray)) as results:
            for result in results:
                if isinstance(result, Died):
                    with span("case", {"reviewlab.case": result.item.case.id}) as lost:
                        lost.fail("worker_died")
                    yield AnsweredCase(result.item.fail("its worker died twice"), None)
                else:
                    adopt(result.spans)
                    yield result

    def _preflight(self, system: SystemUnderTest, jobs: Iterator[CaseJob], run: RunFile) -> Iterator[CaseJob]:
        """Checks each model before the first job is passed on, so that a finished run calls no model."""
        if (first := next(jobs, None)) is None:
            return
        for name in (name for name in system.models if name not in self._checked_models):
            if (allowance := self.budget.left) == 0:
                return
            answer, paid = run_preflight(name, system.options, self.preflight_timeout, allowance)
            self.budget.charge(0 if answer.failure and paid is None else paid, allowance, run)
            if is_over_budget(answer.failure):
                return
            if answer.failure:
                cause = answer.failure.replace("--timeout", "--preflight-timeout").rstrip(".")
                raise ReviewlabError(f"the preflight failed, so no case was sent: {cause}")
            self._checked_models.add(name)
        yield first
        yield from jobs


def _make_header(system: SystemUnderTest, judge: "Judge | None", has_trees: bool, tests: FixTests | None) -> Header:
    options, models = system.options, system.options.models
    config = load_own_config(TextTree({}), options.config)
    make_panel(options.panel, config, models)  # a wrong name fails now, and not once for each case
    policy = {name: value for name, value in asdict(config.settings).items() if name in Policy.__dataclass_fields__}
    setup = {
        "reviewlab": __version__,
        "reviewers": [f"saved:{system.saved.name}"] if system.saved else sorted(options.panel),
        "settings": sha256(repr(policy).encode()).hexdigest()[:16],
        "models": _digest_models(options.panel, config.settings.models),
        "fail-on": options.fail_on,
        "effort": models.effort,
        "focus": sorted(models.focus),
        "rounds": models.debate_rounds,
        "evidence": models.evidence,
        "grounding": models.grounding,
        "rules-off": sorted(options.rules_off),
        "judge": judge and judge.name,
        "judge-identity": judge and judge.identity,
        "repo": (has_trees and not system.saved) or None,  # another tool saw no tree
        "test-command": tests and sha256(tests.command.encode(errors="replace")).hexdigest()[:16],
    }
    return Header(system.name, setup)


def _digest_models(panel: Sequence[str], tables: Providers) -> str | None:
    """Stands for the settings that decide which model answers to each name. None if there are none."""
    options = {name: tables.of(name.strip()) for name in filter(is_model, panel)}
    chosen = {name: (own.model, own.base_url, own.reasoning_effort) for name, own in options.items()}
    given = sorted(entry for entry in chosen.items() if any(entry[1]))
    return sha256(repr(given).encode()).hexdigest()[:16] if given else None


def plan_ablation(options: ReviewOptions) -> list[SystemUnderTest]:
    """The whole panel, and then the panel without each of its parts.

    The cache is off, since a cached reply has no cost or latency to compare.
    """
    options = replace(options, models=replace(options.models, cache=options.models.offline))
    panel, models = list(dict.fromkeys(options.panel)), options.models
    model_count = sum(map(is_model, panel))
    without: list[tuple[str, ReviewOptions]] = []
    if model_count and EFFORTS[models.effort].evidence_share:
        without.append(("evidence", replace(options, models=replace(models, evidence=False))))
    if model_count:
        without.append(("grounding", replace(options, models=replace(models, grounding=False))))
    if model_count > 1 and models.debate_rounds:
        without.append(("debate", replace(options, models=replace(models, debate=False))))
    if panel == ["builtin"]:
        for title in FAMILIES:
            if names := [rule.name for rule in load_family(title) if not isinstance(rule, ProofRule)]:
                without.append((title.lower(), replace(options, rules_off=names)))
    for name in panel if len(panel) > 1 else ():
        without.append((name, replace(options, panel=[other for other in panel if other != name])))
    if not without:
        raise ReviewlabError("this panel has no part to take away", "Add builtin or a model to --with.")
    reduced = [SystemUnderTest(f"without {part}", rest) for part, rest in without]
    return [SystemUnderTest("whole panel", options), *reduced]
