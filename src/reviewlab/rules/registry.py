"""The registry of rules. Every `Rule` at the top level of a listed module counts."""

from functools import cache
from importlib import import_module

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.core.finding import SEVERITIES, Severity
from reviewlab.rules.rule import ProofRule, Rule
from reviewlab.settings.schema import Policy

FAMILIES = {
    "Broken files and secrets": ("files.conflict_marker", "files.syntax_broken", "files.hard_coded_secret"),
    "Access control": (
        "access.auth_check_removed",
        "access.auth_check_weakened",
        "access.permission_lowered",
        "access.owner_filter_dropped",
        "access.endpoint_unprotected",
        "access.refusal_does_not_stop",
        "access.permission_not_awaited",
    ),
    "Protection lost": (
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
        "security.nosql_injection",
        "security.command_injection",
        "security.code_injection",
        "security.xpath_injection",
        "security.ldap_injection",
        "security.unescaped_argument",
        "security.path_traversal",
        "security.archive_traversal",
        "security.request_forgery",
        "security.unsafe_deserialisation",
        "security.xml_external_entities",
        "security.cross_site_scripting",
        "security.unescaped_output",
        "security.open_redirect",
        "security.untrusted_session_data",
        "security.weak_hash",
        "security.fast_password_hash",
        "security.weak_cipher",
        "security.predictable_secret",
        "security.unverified_jwt",
        "security.insecure_cookie",
        "security.tls_verification_disabled",
    ),
    "Names, calls and types": (
        "interfaces.unresolved_reference",
        "interfaces.wrong_argument_count",
        "interfaces.invalid_code",
        "interfaces.swapped_arguments",
        "interfaces.result_cannot_unpack",
        "interfaces.missing_await",
        "interfaces.import_cycle",
        "interfaces.unhandled_enum_member",
        "interfaces.needs_newer_runtime",
        "interfaces.type_checks",
        "interfaces.unknown_member",
        "interfaces.library_misuse",
    ),
    "Nulls, bounds and resources": (
        "safety.null_dereference",
        "safety.nullable_result_unchecked",
        "safety.unbound_variable",
        "safety.resource_not_closed",
        "safety.index_past_end",
    ),
    "Suspicious code": (
        "suspicious.reference_equality",
        "suspicious.equals_without_hash_code",
        "suspicious.repeated_operand",
        "suspicious.ruff_checks",
        "suspicious.missing_interpolation",
        "suspicious.format_mismatch",
        "suspicious.misplaced_comma",
        "suspicious.misspelt_name",
        "suspicious.constant_condition",
        "suspicious.repeated_condition",
        "suspicious.identical_branches",
        "suspicious.inconsistent_rename",
        "suspicious.index_as_condition",
        "suspicious.method_not_called",
        "suspicious.loop_never_ends",
        "suspicious.resized_while_iterated",
        "suspicious.unreachable_code",
        "suspicious.missing_return",
        "suspicious.no_result_to_use",
        "suspicious.result_discarded",
        "suspicious.assignment_without_effect",
        "suspicious.command_options",
        "suspicious.debugger_left_in",
    ),
    "Workflows, images, migrations and packages": (
        "config.workflow_injection",
        "config.untrusted_checkout",
        "config.runs_as_root",
        "config.unverified_download",
        "config.destructive_migration",
        "config.required_column_added",
        "config.migration_missing",
        "config.undeclared_package",
    ),
    "Debt": ("maintainability.function_size", "maintainability.pasted_block"),
    "What the tests do not check": ("coverage.untested_change", "coverage.surviving_mutant"),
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


def is_enabled(rule: Rule, policy: Policy) -> bool:
    return policy.rules.get(rule.name, rule.on_by_default) not in ("off", False)


def choose_severity(rule: Rule, policy: Policy, usual: Severity | None = None) -> Severity:
    """The grade that the policy gives the rule; failing that, `usual` or the rule's own."""
    chosen = (severity for severity in SEVERITIES if policy.rules.get(rule.name) == severity)
    return next(chosen, usual or rule.severity)


def select_rules(*policies: Policy) -> list[Rule]:
    """The static rules that any of the policies enables."""
    distinct = {id(policy): policy for policy in policies}.values()
    static = (rule for rule in load_rules().values() if not isinstance(rule, ProofRule))
    return [rule for rule in static if any(is_enabled(rule, policy) for policy in distinct)]
