"""The registry of rules. Every `Rule` at the top level of a listed module counts."""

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
        "regressions.escape_removed",
        "regressions.copy_removed",
        "regressions.conversion_removed",
        "regressions.override_removed",
        "regressions.fallback_removed",
        "regressions.parameter_ignored",
        "regressions.bound_loosened",
        "regressions.weaker_substitute",
    ),
    "Callers, history and tests": ("project.caller_left_behind", "project.fix_undone", "project.test_weakened"),
    "Vulnerabilities": (
        "security.sql_injection",
        "security.command_injection",
        "security.code_injection",
        "security.xpath_injection",
        "security.ldap_injection",
        "security.unescaped_argument",
        "security.path_traversal",
        "security.unsafe_deserialisation",
        "security.xml_external_entities",
        "security.cross_site_scripting",
        "security.open_redirect",
        "security.untrusted_session_data",
        "security.weak_hash",
        "security.weak_cipher",
        "security.predictable_secret",
        "security.insecure_cookie",
        "security.tls_verification_disabled",
    ),
    "Plain bugs": (
        "correctness.unresolved_reference",
        "correctness.wrong_argument_count",
        "correctness.swapped_arguments",
        "correctness.missing_await",
        "correctness.import_cycle",
        "correctness.unhandled_enum_member",
        "correctness.needs_newer_runtime",
        "correctness.null_dereference",
        "correctness.nullable_result_unchecked",
        "correctness.reference_equality",
        "correctness.resource_not_closed",
        "correctness.equals_without_hash_code",
        "correctness.repeated_operand",
        "correctness.ruff_checks",
        "correctness.type_checks",
    ),
    "Slips": (
        "correctness.missing_interpolation",
        "correctness.format_mismatch",
        "correctness.misplaced_comma",
        "correctness.misspelt_name",
        "correctness.constant_condition",
        "correctness.repeated_condition",
        "correctness.inconsistent_rename",
        "correctness.index_as_condition",
        "correctness.method_not_called",
        "correctness.index_past_end",
        "correctness.loop_slips",
        "correctness.unreachable_code",
        "correctness.missing_return",
        "correctness.result_discarded",
        "correctness.assignment_without_effect",
        "correctness.command_options",
        "correctness.debugger_left_in",
    ),
    "Debt": ("maintainability.function_size", "maintainability.pasted_block"),
}


@cache
def load_family(title: str) -> tuple[Rule, ...]:
    modules = (import_module(f"{__package__}.{name}") for name in FAMILIES[title])
    return tuple(value for module in modules for value in vars(module).values() if isinstance(value, Rule))


def load_rules() -> dict[str, Rule]:
    return {rule.name: rule for title in FAMILIES for rule in load_family(title)}


def get_rule(name: str) -> Rule:
    if name not in (rules := load_rules()):
        raise ReviewlabError(f"there is no rule named '{name}'", suggest(name, rules))
    return rules[name]


def select_rules(policy: Policy) -> list[Rule]:
    """The rules that the policy enables. A name in it that no rule has is an error."""
    for name in policy.rules:
        get_rule(name)
    switches = {name: switch not in ("off", False) for name, switch in policy.rules.items()}
    return [rule for name, rule in load_rules().items() if switches.get(name, rule.on_by_default)]
