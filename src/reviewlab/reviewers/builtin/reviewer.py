"""The builtin reviewer: scans the files, lets project rules conclude, and turns hits into findings."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from reviewlab.core.change import Change, FileChange
from reviewlab.core.finding import SEVERITIES, Finding, fingerprint
from reviewlab.core.project import Project
from reviewlab.reviewers.builtin.catalogue import rules_in_force
from reviewlab.reviewers.builtin.elsewhere import Elsewhere
from reviewlab.reviewers.builtin.rule import FileRule, Hit, ProjectRule, Rule
from reviewlab.reviewers.builtin.rules import fix_undone
from reviewlab.reviewers.builtin.scan import Scan, scan_files
from reviewlab.reviewers.builtin.survey import Survey
from reviewlab.reviewers.reviewer import Opinion
from reviewlab.settings.schema import Policy

_WORK_PER_PROCESS = 1_000_000  # about what starting one costs, in the units of `_work`


class BuiltinReviewer:
    name = "builtin"

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._rules = rules_in_force(policy)

    def review(self, change: Change, project: Project) -> Opinion:
        elsewhere = Elsewhere(change)
        scan = self._scan(change.files, elsewhere)
        readable = replace(change, files=tuple(file for file in change.files if file.path not in scan.failed))
        survey = Survey(readable, project, elsewhere, tuple(code for rule in self._rules for code in rule.ruff_codes))
        if fix_undone.RULES[0] in self._rules:
            fix_undone.strengthen({x.name: scan.hits[x.name] for x in self._rules if isinstance(x, FileRule)}, survey)
        for rule in self._rules:
            if isinstance(rule, ProjectRule):
                scan.hits[rule.name] += rule.conclude(scan.leads[rule.name], survey)
        scan.failed |= {lint.file.path: lint.failure for lint in survey.lint if lint.failure}
        findings = [self._finding(rule, hit, change) for rule in self._rules for hit in scan.hits[rule.name]]
        return Opinion(findings, failed=scan.failed, limits=scan.limits, unread=scan.unread)

    def _scan(self, files: Sequence[FileChange], elsewhere: Elsewhere) -> Scan:
        wanted = min(sum(map(_work, files)) // _WORK_PER_PROCESS, len(files))
        if wanted < 2:
            return scan_files(files, elsewhere, self._policy)
        from reviewlab.workers.pool import Died, core_count, map_unordered

        count = min(wanted, core_count())
        largest_first = sorted(files, key=_work, reverse=True)
        shares = [largest_first[start::count] for start in range(count)]
        scanning = partial(_scan_share, elsewhere, self._policy)
        answers = map_unordered(scanning, enumerate(shares), workers=count)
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


def _scan_share(elsewhere: Elsewhere, policy: Policy, share: tuple[int, Sequence[FileChange]]) -> tuple[int, Scan]:
    number, files = share
    return number, scan_files(files, elsewhere, policy)


def _work(file: FileChange) -> int:
    """A changed line costs about as much as parsing 400 characters."""
    return len(file.before or "") + len(file.after or "") + 400 * (len(file.added) + len(file.removed))
