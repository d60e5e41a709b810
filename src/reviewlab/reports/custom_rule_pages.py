"""What `reviewlab rules` shows of a project's own rules."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from reviewlab.core.secrets import map_texts, mask_secrets
from reviewlab.core.text import count, one_line, printable
from reviewlab.reports.registry import Screen
from reviewlab.reports.rule_pages import OWN_FAMILY, describe_rule, format_facts
from reviewlab.rules.custom.as_rule import as_rule
from reviewlab.rules.custom.definition import CustomRule, Snippet

if TYPE_CHECKING:
    from reviewlab.rules.custom.examples import ExampleFailure


def explain_custom_rule(own: CustomRule, screen: Screen) -> str:
    rule = as_rule(own)
    facts = f"{format_facts(rule)}; reports {own.when} code; defined at {own.place}"
    prose = [f"{own.name}: {rule.summary}", facts, own.note, rule.advice, *_list_caveats(own)]
    blocks = [textwrap.fill(text, min(screen.width, 100)) for text in prose if text]
    for heading, is_valid in (("Reported:", False), ("Not reported:", True)):
        shown = [textwrap.indent(text, "    ") for text in _list_examples(own, is_valid=is_valid)]
        blocks += [heading, *shown] if shown else []
    return "".join(f"{printable(line)}\n" for line in mask_secrets("\n\n".join(blocks)).split("\n"))


def describe_custom_rule(own: CustomRule) -> dict[str, Any]:
    examples, near_misses = (list(_list_examples(own, is_valid=is_valid)) for is_valid in (False, True))
    extra = {"examples": examples, "near_misses": near_misses, "when": own.when, "defined_at": own.place}
    return dict(map_texts(describe_rule(as_rule(own), OWN_FAMILY) | extra, mask_secrets))


def format_test_results(rules: Sequence[CustomRule], failures: "Mapping[str, Sequence[ExampleFailure]]") -> str:
    lines = []
    for rule in rules:
        status = "failed" if failures[rule.name] else "ok" if rule.examples else "untested"
        lines.append(f"{status:<10}{rule.name}: {count(len(rule.examples), 'example')}")
        details = [*(f"{place}: {problem}" for place, problem in failures[rule.name]), *_list_caveats(rule)]
        lines += (f"{'':<10}{one_line(mask_secrets(detail))}" for detail in details)
    failed, untested = sum(map(bool, failures.values())), sum(not rule.examples for rule in rules)
    total = f"{count(len(rules), 'rule')}: {failed} failed" + (f", {untested} with no example" if untested else "")
    return "\n".join([*lines, total]) + "\n"


def _list_caveats(rule: CustomRule) -> Iterator[str]:
    if rule.fix and any(f"${name}" in rule.fix["template"] for name in rule.rewritten):
        yield "Its fix is not offered: it needs `rewriters`, which ast-grep's library does not run."


def _list_examples(rule: CustomRule, *, is_valid: bool) -> Iterator[str]:
    return (_format_example(example) for example in rule.examples if example.is_valid == is_valid)


def _format_example(example: Snippet) -> str:
    if example.before is None:
        return example.code.rstrip()
    sides = (("-", example.before), ("+", example.code))
    return "\n".join(mark + line for mark, text in sides for line in text.splitlines())
