"""Makes findings fit to leave the engine: masked, in order, and each with a fingerprint of its own."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from reviewlab.core.finding import SEVERITIES, Finding, fingerprint
from reviewlab.core.secrets import mask_secrets


def finished(findings: Iterable[Finding]) -> list[Finding]:
    seen: Counter[str] = Counter()
    result = []
    for finding in sorted(findings, key=lambda each: (each.path, each.start_line, each.side, each.rule)):
        seen[finding.fingerprint] += 1
        if (repeat := seen[finding.fingerprint]) > 1:
            finding = replace(finding, fingerprint=fingerprint(finding.fingerprint, str(repeat)))
        result.append(masked(finding))
    return ranked(result)


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda each: (SEVERITIES.index(each.severity), each.path, each.start_line))


def masked(finding: Finding) -> Finding:
    fix, proof = finding.fix, finding.proof
    # A masked fix would write the mask into the file.
    if fix and any(mask_secrets(text) != text for text in (fix.original, fix.replacement)):
        fix = None
    return replace(
        finding,
        title=mask_secrets(finding.title),
        body=mask_secrets(finding.body),
        advice=mask_secrets(finding.advice),
        quote=mask_secrets(finding.quote),
        evidence=tuple(replace(x, note=mask_secrets(x.note), text=mask_secrets(x.text)) for x in finding.evidence),
        proof=proof and replace(proof, output=mask_secrets(proof.output), source=mask_secrets(proof.source)),
        fix=fix,
    )
