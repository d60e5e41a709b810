"""The registry of rules. Each module under `rules` lists its own in `RULES`."""

from functools import cache
from importlib import import_module

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.reviewers.builtin.rule import Rule
from reviewlab.settings.schema import Policy

FAMILIES = {
    "Broken files and secrets": ("conflict_marker", "syntax_broken", "hard_coded_secret"),
    "Protection lost": (
        "auth_check_removed",
        "auth_check_weakened",
        "guard_removed",
        "condition_weakened",
        "case_no_longer_handled",
        "handler_removed",
        "failure_silenced",
        "exception_swallowed",
        "lock_removed",
        "cleanup_removed",
        "timeout_removed",
        "await_removed",
        "skipped_steps",
        "override_removed",
        "fallback_removed",
        "parameter_ignored",
        "bound_loosened",
        "weaker_substitute",
    ),
    "Callers, history and tests": ("callers_left_behind", "fix_undone", "test_weakened"),
    "Vulnerabilities": ("security",),
    "Plain bugs": (
        "null_dereference",
        "reference_equality",
        "resource_not_closed",
        "equals_without_hash_code",
        "repeated_operand",
        "python_lint",
    ),
    "Debt": ("debt",),
}


@cache
def family(title: str) -> tuple[Rule, ...]:
    return tuple(rule for module in FAMILIES[title] for rule in import_module(f"{__package__}.rules.{module}").RULES)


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
