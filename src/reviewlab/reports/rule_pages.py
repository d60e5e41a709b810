"""The documentation of the builtin rules, generated from their definitions."""

import textwrap
from collections.abc import Sequence
from typing import Any

from reviewlab.core.secrets import mask_secrets
from reviewlab.reports.registry import Screen
from reviewlab.rules.example import Example
from reviewlab.rules.registry import FAMILIES, load_family, load_rules
from reviewlab.rules.rule import Rule

OWN_FAMILY = "This project's own rules"

_PAGE_HEAD = """\
# Rules

<!-- Written by `reviewlab rules --format markdown`. Edit the rules, not this page. -->

Each rule is listed with its usual severity. A finding is more severe if the rule has concrete evidence, and less if it
is uncertain. In the examples, `<- major` marks the reported line and the finding's severity. `reviewlab rules NAME`
shows all of a rule's examples, the near misses that it does not report, and its exemptions.
"""


def format_list(screen: Screen, own: Sequence[Rule] = ()) -> str:
    column = max(map(len, load_rules())) + 4
    lines = []
    families = {title: load_family(title) for title in FAMILIES} | ({OWN_FAMILY: tuple(own)} if own else {})
    for title, rules in families.items():
        lines.append(title)
        for rule in rules:
            summary = rule.summary + ("" if rule.on_by_default else " (Off by default.)")
            head = f"  {rule.name}  ".ljust(column)
            lines += textwrap.wrap(head + summary, max(screen.width, column + 20), subsequent_indent=" " * column)
        lines.append("")
    return "\n".join([*lines, "`reviewlab rules NAME` explains one.\n"])


def explain_rule(rule: Rule, screen: Screen) -> str:
    prose = [f"{rule.name}: {rule.summary}", format_facts(rule), f"Why: {rule.reason}", f"What to do: {rule.advice}"]
    blocks = [textwrap.fill(text, min(screen.width, 100)) for text in prose]
    for heading, examples in (("Reported:", rule.bad), ("Not reported:", rule.near_misses)):
        blocks += [heading, *(textwrap.indent(_format_example(example), "    ") for example in examples)]
    for exemption in rule.exemptions:
        heading = textwrap.fill(f"Withheld as {exemption.name}, because {exemption.why}:", min(screen.width, 100))
        blocks += [heading, textwrap.indent(_format_example(exemption.near_miss), "    ")]
    return "\n\n".join(blocks) + "\n"


def format_markdown(rule: Rule) -> str:
    prose = textwrap.fill(f"{rule.summary} {rule.reason} {rule.advice}", 120, break_on_hyphens=False)
    return f"### {rule.name}\n\n*{format_facts(rule)}*\n\n{prose}\n\n```diff\n{_format_example(rule.bad[0])}\n```\n"


def format_docs_page() -> str:
    blocks = [_PAGE_HEAD]
    for title in FAMILIES:
        blocks += [f"## {title}\n", *map(format_markdown, load_family(title))]
    return "\n".join(blocks)


def describe_rules(name: str | None = None) -> list[dict[str, Any]]:
    """Every rule, or the one of this name."""
    return [
        describe_rule(rule, title) for title in FAMILIES for rule in load_family(title) if name in (None, rule.name)
    ]


def describe_rule(rule: Rule, title: str) -> dict[str, Any]:
    return {
        "name": rule.name,
        "family": title,
        "summary": rule.summary,
        "reason": rule.reason,
        "advice": rule.advice,
        "category": rule.category,
        "severity": rule.severity,
        "cwe": rule.cwe,
        "languages": list(rule.languages),
        "on_by_default": rule.on_by_default,
        "examples": [_format_example(example, markers=False) for example in rule.bad],
        "near_misses": list(map(_format_example, rule.near_misses)),
        "exemptions": {exemption.name: exemption.why for exemption in rule.exemptions},
    }


def format_facts(rule: Rule) -> str:
    files = rule.files.name if rule.files else ", ".join(rule.languages) or "any text"
    facts = [f"{rule.severity} {rule.category.replace('_', ' ')}", files]
    facts += [f"CWE-{rule.cwe}"] if rule.cwe else []
    facts += [f"from ruff's {', '.join(rule.ruff_codes)}"] if rule.ruff_codes else []
    return "; ".join(facts if rule.on_by_default else [*facts, "off by default"])


def _format_example(example: Example, *, markers: bool = True) -> str:
    lines = [f'# reverses the commit "{example.undoes}"'] if example.undoes else []
    for path, diff in example.parse().items():
        lines.append(f"# {path}")
        lines += (f"{line}  <- {marker}" if marker and markers else line.rstrip() for line, marker in diff)
    return mask_secrets("\n".join(lines))
