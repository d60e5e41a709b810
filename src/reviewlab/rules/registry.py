"""The registry of rules. Each module under `rules` lists its own in `RULES`."""

from functools import cache
from importlib import import_module

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.rules.rule import Rule
from reviewlab.settings.schema import Policy

FAMILIES = {
    "Broken files and secrets": ("files.conflict_marker", "files.syntax_broken", "files.hard_coded_secret"),
    "Protection lost": (
        "regressions.auth_check_removed",
        "regressions.auth_check_weakened",
        "regressions.guard_removed",
        "regressions.condition_weakened",
        "regressions.case_no_longer_handled",
        "regressions.handler_removed",
        "regressions.failure_silenced",
        "regressions.exception_swallowed",
        "regressions.lock_removed",
        "regressions.cleanup_removed",
        "regressions.timeout_removed",
        "regressions.await_removed",
        "regressions.skipped_steps",
        "regressions.override_removed",
        "regressions.fallback_removed",
        "regressions.parameter_ignored",
        "regressions.bound_loosened",
        "regressions.weaker_substitute",
    ),
    "Callers, history and tests": ("project.callers_left_behind", "project.fix_undone", "project.test_weakened"),
    "Vulnerabilities": ("security",),
    "Plain bugs": (
        "correctness.null_dereference",
        "correctness.reference_equality",
        "correctness.resource_not_closed",
        "correctness.equals_without_hash_code",
        "correctness.repeated_operand",
        "correctness.python_lint",
    ),
    "Debt": ("maintainability.debt",),
}


@cache
def family(title: str) -> tuple[Rule, ...]:
    return tuple(rule for module in FAMILIES[title] for rule in import_module(f"{__package__}.{module}").RULES)


def all_rules() -> dict[str, Rule]:
    return {rule.name: rule for title in FAMILIES for rule in family(title)}


def rule_named(name: str) -> Rule:
    if name not in (rules := all_rules()):
        raise ReviewlabError(f"there is no rule named '{name}'", suggest(name, rules))
    return rules[name]


def rules_in_force(policy: Policy) -> list[Rule]:
    for name in policy.rules:
        rule_named(name)
    switches = {name: switch not in ("off", False) for name, switch in policy.rules.items()}
    return [rule for name, rule in all_rules().items() if switches.get(name, rule.on_by_default)]
