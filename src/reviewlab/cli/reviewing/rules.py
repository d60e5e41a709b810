"""`reviewlab rules`."""

import click

from reviewlab.cli.options import format_option
from reviewlab.cli.output import screen, show, show_json
from reviewlab.reports import rule_pages
from reviewlab.rules.registry import get_rule


@click.command("rules", short_help="List the builtin rules, or explain one.")
@click.argument("name", required=False)
@format_option("markdown")
def command(name: str | None, form: str) -> None:
    """List the builtin rules, or explain the one called NAME, with examples."""
    if form == "json":
        show_json({"rules": rule_pages.describe_rules(get_rule(name).name if name else None)})
    elif form == "markdown":
        show(rule_pages.format_markdown(get_rule(name)) if name else rule_pages.format_docs_page())
    else:
        show(rule_pages.explain_rule(get_rule(name), screen()) if name else rule_pages.format_list(screen()))
