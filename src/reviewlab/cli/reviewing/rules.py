"""`reviewlab rules`."""

from collections.abc import Sequence
from pathlib import Path

import click

from reviewlab.cli.options import format_option
from reviewlab.cli.output import screen, show, show_json
from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.core.secrets import map_texts, mask_secrets
from reviewlab.engine.policy import read_own_rules
from reviewlab.reports import custom_rule_pages, rule_pages
from reviewlab.rules.custom.as_rule import as_rule
from reviewlab.rules.custom.definition import CustomRule
from reviewlab.rules.registry import load_rules
from reviewlab.runtime.extras import require_extra
from reviewlab.settings.files import RULES_FOLDER


@click.command("rules", short_help="List the rules, explain one, or test your own.")
@click.argument("name", required=False)
@click.option("--test", is_flag=True, help="Run the examples of your own rules. Exits with 1 if one fails.")
@format_option("markdown")
def command(name: str | None, test: bool, form: str) -> int:
    """List the builtin rules and this project's own, or explain the one called NAME, with examples."""
    builtin, own = load_rules(), list(read_own_rules(Path.cwd()))
    if name and name not in (known := [*builtin, *(rule.name for rule in own)]):
        raise ReviewlabError(f"there is no rule named '{name}'", suggest(name, known, "`reviewlab rules` lists them."))
    own = [rule for rule in own if name in (None, rule.name)]
    if test:
        return _test(own, form)
    if form == "json":
        show_json({"rules": [*rule_pages.describe_rules(name), *map(custom_rule_pages.describe_custom_rule, own)]})
    elif name and own:
        show(custom_rule_pages.explain_custom_rule(own[0], screen()))
    elif form == "markdown":
        show(rule_pages.format_markdown(builtin[name]) if name else rule_pages.format_docs_page())
    elif name:
        show(rule_pages.explain_rule(builtin[name], screen()))
    else:
        show(rule_pages.format_list(screen(), [as_rule(rule) for rule in own]))
    return 0


def _test(rules: Sequence[CustomRule], form: str) -> int:
    if not rules:
        raise ReviewlabError(
            "there is no rule of your own to test", f"They go in {RULES_FOLDER}/*.yml, in a repository."
        )
    require_extra("rules", "testing your own rules")
    from reviewlab.rules.custom.examples import run_examples

    failures = {rule.name: run_examples(rule) for rule in rules}
    if form == "json":
        results = [
            {"name": rule.name, "examples": len(rule.examples), "failures": [f._asdict() for f in failures[rule.name]]}
            for rule in rules
        ]
        show_json(map_texts({"schema": 1, "rules": results}, mask_secrets))
    else:
        show(custom_rule_pages.format_test_results(rules, failures))
    return int(any(failures.values()))
