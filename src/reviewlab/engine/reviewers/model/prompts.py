"""Fills the templates in `templates/`.

Outside text enters a prompt only through `quoted`, `as_name` or a numbered listing. So it never starts a line, and
cannot pass for one of the prompt's own headings.
"""

import json
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from reviewlab.core.secrets import mask_secrets
from reviewlab.core.text import one_line, printable


def render(template: str, **values: object) -> str:
    return _load_environment().get_template(f"{template}.jinja").render(values)


def quote_text(text: str) -> str:
    return "\n".join(f"|{line}" for line in printable(mask_secrets(text)).split("\n"))


def quote_name(text: str) -> str:
    """A path or a label, in double quotes, on one line."""
    return json.dumps(one_line(mask_secrets(text)), ensure_ascii=False)


@cache
def _load_environment() -> Environment:
    # HTML escaping would alter the code that a model has to quote back.
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(quoted=quote_text, as_name=quote_name)
    return environment
