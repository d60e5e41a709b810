"""The tools that read the change and run its tests."""

from dataclasses import replace
from pathlib import Path

from reviewlab.builds import TestOutcome, TestRun
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.paths import is_prose, is_source, is_test
from reviewlab.core.project import TextTree
from reviewlab.core.text import count
from reviewlab.engine.clearing import list_clearable
from reviewlab.engine.finishing import Scrubber
from reviewlab.engine.outcomes import select_reviewable
from reviewlab.engine.panel.stages import ReviewDraft
from reviewlab.engine.pipeline import add_proof, conclude, draft_review
from reviewlab.engine.policy import load_config
from reviewlab.engine.prove.exit_codes import WHOLE_COMMAND
from reviewlab.engine.prove.prover import Prover
from reviewlab.engine.prove.results import has_failed
from reviewlab.engine.reviewers.classifier.reviewer import suggest
from reviewlab.engine.reviewers.registry import is_model
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.engine.tracing import describe_review
from reviewlab.integrations.bot.job import BotRun
from reviewlab.telemetry import span


def inspect_diff(job: BotRun) -> str:
    exclusions = job.options.review.read_exclusions
    target = job.resources.enter_context(job.forge.open_change(job.trigger, Path.cwd(), exclusions))
    config = load_config(target.unmasked_change, target.unmasked_project, job.options.review.config)
    files = select_reviewable(target.unmasked_change, config.policies.excluded).files
    paths = [file.path for file in files if file.hunks]
    job.candidates = sorted(paths, key=lambda path: (not is_source(path), is_test(path), is_prose(path)))
    job.target = target
    return f"{count(len(target.change.files), 'file')} changed, {len(paths):,} with lines to read"


def analyse(job: BotRun) -> str:
    if record := job.record:
        job.concluded = record.restore(_get_target(job).unmasked_change)
        job.tests, job.test_output, job.has_run_tests = record.tests, record.test_output, record.has_run_tests
        job.unseen = record.unseen
        return f"{count(len(job.review.findings), 'finding')}, from the earlier run on this commit"
    options, limit = job.options.review, job.options.max_files
    if limit and (job.options.suggester or any(map(is_model, options.panel))):
        job.unseen = sorted(job.candidates[limit:])
        options = replace(options, models=replace(options.models, files=job.candidates[:limit]))
    with span("review") as timed:
        job.draft = draft_review(_get_target(job), options)
        _conclude(job)
        describe_review(timed, job.review)
    if job.review.interrupted:
        raise KeyboardInterrupt
    return count(len(job.review.findings), "finding")


def suggest_refactors(job: BotRun) -> str:
    if not (model := job.options.suggester):
        return "there is no model for it, so each finding keeps its own advice"
    pool, unseen = job.create_pool(model), set(job.unseen)
    findings = [finding for finding in job.review.findings if finding.path not in unseen]
    advised, failures = suggest(findings, _get_target(job).change, pool.clients[model], pool)
    if pool.interrupted:
        raise KeyboardInterrupt
    for failure in failures:
        job.mark_incomplete(f"not every finding got a suggestion: {failure}")
    better = {finding.fingerprint: finding for finding in advised}
    _get_draft(job).findings = [better.get(finding.fingerprint, finding) for finding in _get_draft(job).findings]
    _conclude(job)
    return f"asked about {count(len(findings), 'finding')}"


def run_tests(job: BotRun) -> str:
    """Does all of `--prove`, since tests that pass may do so only because the change deletes one."""
    if not job.options.tests.test_command:
        return "there is no test command"
    if job.trigger.why_no_code:
        job.tests = f"not run, since nothing from a {job.forge.dialect.noun} is run {job.trigger.why_no_code}"
        if job.trigger.is_reply:
            job.mark_incomplete("no run on this commit has kept the tests' result; run the review's job again")
        return job.tests
    target = _get_target(job)
    if not target.repository or isinstance(target.unmasked_project.head, TextTree):
        raise ReviewlabError("there is no checkout of this pull request", "Add actions/checkout before the bot.")
    draft = _get_draft(job)
    proof = Prover(target, draft.config, job.options.tests).prove(draft.findings, None)
    add_proof(draft, proof)
    _conclude(job)
    if not (run := proof.own_run):
        job.tests = "gave no clear result"
        return job.tests
    failed = sum(map(has_failed, run.results.values()))
    job.has_run_tests, job.tests = True, _describe_tests(run, failed)
    if failed or run.exit_code != 0:
        job.test_output = Scrubber(target.unmasked_change, target.unmasked_project).scrub_output(run.output_tail)
    if run.exit_code and not (failed or run.load_errors or proof.failures):
        job.mark_incomplete(
            f"the test command failed with exit code {run.exit_code}, and reported no test as the cause"
        )
    return job.tests


def _describe_tests(run: TestRun, failed: int) -> str:
    if failed and WHOLE_COMMAND not in run.results:
        return f"{failed:,} of {len(run.results):,} failed"
    if run.exit_code:
        return f"failed, with exit code {run.exit_code}"
    passed = sum(result.outcome is TestOutcome.PASSED for result in run.results.values())
    if WHOLE_COMMAND in run.results:
        return "passed, by the command's exit code"
    return f"{passed:,} passed" if run.results else "none reported a result"


def _conclude(job: BotRun) -> None:
    """Brings the review up to date with its draft, and logs what is new among the reasons for human review."""
    logged = job.review_reasons
    job.concluded = conclude(_get_draft(job), job.options.review)
    clearable = [reason.text for reason in list_clearable(job.review)]  # logged later, unless they are cleared
    for reason in job.review_reasons:
        if reason not in (*logged, *clearable):
            job.log.warn(reason)


def _get_draft(job: BotRun) -> ReviewDraft:
    assert job.draft, "the planner may not get here before the analysis"
    return job.draft


def _get_target(job: BotRun) -> ReviewTarget:
    assert job.target, "the planner may not get here before the diff is read"
    return job.target
