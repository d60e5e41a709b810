"""The builtin reviewer: scans the files, lets project rules conclude, and turns hits into findings."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from reviewlab.analysis.compare.change_index import ChangeIndex
from reviewlab.analysis.languages.registry import suffixes_like
from reviewlab.core.change import Change, FileChange
from reviewlab.core.finding import SEVERITIES, Finding, fingerprint
from reviewlab.core.project import Project
from reviewlab.core.testcode import TestCode
from reviewlab.engine.reviewers.reviewer import ReviewerResult
from reviewlab.git.repository import GitError
from reviewlab.rules.extracts import Extracts
from reviewlab.rules.project import fix_undone
from reviewlab.rules.project_context import ProjectContext
from reviewlab.rules.registry import rules_in_force
from reviewlab.rules.rule import FileRule, Hit, ProjectRule, Rule
from reviewlab.rules.scan import MAX_RULE_SECONDS, Scan, scan_files
from reviewlab.runtime.workers.time_limit import OutOfTime, limit_time
from reviewlab.settings.globs import Globs
from reviewlab.settings.schema import Policy

_WORK_PER_PROCESS = 1_000_000  # about what starting one costs, in the units of `_work`
_FILES_PER_LIMIT = 500


class BuiltinReviewer:
    name = "builtin"

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._rules = rules_in_force(policy)

    def review(self, change: Change, project: Project) -> ReviewerResult:
        excluded = Globs(self._policy.exclude)
        extracts = Extracts(change.files, project.head, excluded)
        code = {extract.real.path: extract.code for extract in extracts.changed.values()}
        tests = {file.path for file in filter(TestCode(project.head.blob_ids).includes_change, change.files)}
        tests |= {code[path].path for path in tests & code.keys()}
        elsewhere = ChangeIndex([code.get(file.path, file) for file in change.files], tests, set(extracts.changed))
        files = [*change.files, *code.values()]
        scan = self._scan(files, elsewhere)
        readable = replace(change, files=tuple(file for file in files if file.path not in scan.failed))
        lint_codes = tuple(code for rule in self._rules for code in rule.ruff_codes)
        survey = ProjectContext(readable, replace(project, head=extracts), elsewhere, lint_codes, excluded)
        for hits in scan.hits.values():
            hits[:] = map(extracts.restore_hit, hits)
        if fix_undone.RULES[0] in self._rules:
            fix_undone.strengthen({x.name: scan.hits[x.name] for x in self._rules if isinstance(x, FileRule)}, survey)
        scan.failed |= {lint.file.path: lint.failure for lint in survey.lint if lint.failure}
        for rule in self._rules:
            if isinstance(rule, ProjectRule):
                scan.hits[rule.name] += map(extracts.restore_hit, _conclude(rule, scan, survey))
        extracts.restore_scan(scan)
        findings = [self._finding(rule, hit, change) for rule in self._rules for hit in scan.hits[rule.name]]
        return ReviewerResult(findings, failed=scan.failed, limits=scan.limits, unread=scan.unread)

    def _scan(self, files: Sequence[FileChange], elsewhere: ChangeIndex) -> Scan:
        wanted = min(sum(map(_work, files)) // _WORK_PER_PROCESS, len(files))
        is_main = threading.current_thread() is threading.main_thread()
        # A worker's timer can stop even a regular expression, which nothing can on one of the server's threads.
        if wanted < (2 if is_main else 1):
            return scan_files(files, elsewhere, self._policy)
        from reviewlab.runtime.workers.pool import Died, core_count, map_unordered

        count = min(wanted, core_count())
        workers = count if is_main else max(count, 2)  # a pool of one would run it on this thread
        largest_first = sorted(files, key=_work, reverse=True)
        shares = [largest_first[start::count] for start in range(count)]
        scanning = partial(_scan_share, elsewhere, self._policy)
        answers = map_unordered(scanning, enumerate(shares), workers=workers)
        parts = dict(answer for answer in answers if not isinstance(answer, Died))
        scan = Scan()
        for number, share in enumerate(shares):
            died = Scan(failed={file.path: "the process that was reading it died" for file in share})
            scan.absorb(parts.get(number, died))
        return scan

    def _finding(self, rule: Rule, hit: Hit, change: Change) -> Finding:
        chosen = next((severity for severity in SEVERITIES if self._policy.rules.get(rule.name) == severity), None)
        # The old name, so that a dismissal still holds when the change renames the file.
        home = change.by_path[hit.path].old_path or hit.path
        return Finding(
            path=hit.path,
            side=hit.side,
            start_line=hit.line,
            end_line=hit.end_line,
            category=rule.category,
            severity=chosen or hit.severity or rule.severity,
            rule=rule.name,
            title=hit.title,
            body=hit.consequence or rule.reason,
            advice=rule.advice,
            quote=hit.quote,
            cwe=hit.cwe or rule.cwe,
            confidence=(1 + rule.confidence) / 2 if hit.is_backed else rule.confidence,
            reviewers=(self.name,),
            evidence=hit.evidence,
            fix=hit.fix,
            fingerprint=fingerprint(rule.name, home, hit.identity),
        )


def _conclude(rule: ProjectRule[Any], scan: Scan, survey: ProjectContext) -> list[Hit]:
    """A rule that runs out of time has read none of the files that it is for."""
    files = survey.change.files
    seconds = MAX_RULE_SECONDS * (1 + len(files) // _FILES_PER_LIMIT)
    try:
        with limit_time(seconds):
            return list(rule.conclude(scan.leads[rule.name], survey))
    except OutOfTime:
        cause = f"{rule.name} needed over {seconds} s; split the change, or turn the rule off"
    except GitError as error:
        cause = f"{rule.name} could not search the project: {error.cause}"
    scan.failed |= {file.path: cause for file in files if not rule.languages or suffixes_like(file.path)}
    return []


def _scan_share(elsewhere: ChangeIndex, policy: Policy, share: tuple[int, Sequence[FileChange]]) -> tuple[int, Scan]:
    number, files = share
    return number, scan_files(files, elsewhere, policy)


def _work(file: FileChange) -> int:
    """A changed line costs about as much as parsing 400 characters."""
    return len(file.before or "") + len(file.after or "") + 400 * (len(file.added) + len(file.removed))
