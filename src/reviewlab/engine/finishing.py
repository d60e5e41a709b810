"""Prepares findings for output: masked, sorted, and with unique fingerprints."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from reviewlab.core.change import Change
from reviewlab.core.finding import SEVERITIES, Finding, fingerprint
from reviewlab.core.patterns import Pattern
from reviewlab.core.project import Project
from reviewlab.core.secrets.files import find_values, holds_secrets, scrub

_SETTINGS = Pattern(r"(?i)(?:settings|config|conftest|application)[^/]*$|\.(?:properties|ini|cfg)$")


def finalize_findings(findings: Iterable[Finding], scrubber: "Scrubber") -> list[Finding]:
    seen: Counter[str] = Counter()
    result = []
    for finding in sorted(findings, key=lambda finding: (finding.path, finding.start_line, finding.side, finding.rule)):
        seen[finding.fingerprint] += 1
        if (repeat := seen[finding.fingerprint]) > 1:
            finding = replace(finding, fingerprint=fingerprint(finding.fingerprint, str(repeat)))
        result.append(scrubber.scrub_finding(finding))
    return sorted(result, key=lambda finding: (SEVERITIES.index(finding.severity), finding.path, finding.start_line))


class Scrubber:
    """Removes the project's secrets from whatever was derived from unmasked text: rules' findings and test output."""

    def __init__(self, change: Change, project: Project) -> None:
        self._change, self._tree = change, project.head
        self._values: dict[str, frozenset[str]] = {}

    def scrub_finding(self, finding: Finding) -> Finding:
        values = self._find_values({finding.path, *(piece.path for piece in finding.evidence if piece.path)})
        clean = partial(scrub, values=values)
        fix, proof = finding.fix, finding.proof
        # A masked fix would write the mask into the file.
        if fix and any(clean(text) != text for text in (fix.original, fix.replacement)):
            fix = None
        if proof:
            clean = partial(scrub, values=values | self._find_values_in_reach(proof.output))
            proof = replace(proof, test=clean(proof.test), output=clean(proof.output), source=clean(proof.source))
        evidence = (replace(piece, note=clean(piece.note), text=clean(piece.text)) for piece in finding.evidence)
        return replace(
            finding,
            title=clean(finding.title),
            body=clean(finding.body),
            advice=clean(finding.advice),
            quote=clean(finding.quote),
            evidence=tuple(evidence),
            proof=proof,
            fix=fix,
        )

    def scrub_output(self, output: str) -> str:
        return scrub(output, self._find_values_in_reach(output))

    def _find_values_in_reach(self, output: str) -> frozenset[str]:
        """The secrets that a test may print: those of changed files, settings files, and files in its traceback."""
        paths = (
            path
            for path in self._tree.blob_ids()
            if holds_secrets(path) or _SETTINGS.search(path) or path.rpartition("/")[2] in output
        )
        return self._find_values({*self._change.by_path, *paths})

    def _find_values(self, paths: set[str]) -> frozenset[str]:
        for path in paths - self._values.keys():
            file = self._change.by_path.get(path)
            self._values[path] = file.masked.values if file else find_values(path, self._tree.read(path) or "")
        found = [self._values[path] for path in paths]
        return found[0] if len(found) == 1 else frozenset().union(*found)
