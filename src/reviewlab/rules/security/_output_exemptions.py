"""Why a value may be printed unescaped, by its name and its template."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from reviewlab.analysis.templates.suffixes import is_template
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import new_file
from reviewlab.rules.exemption import Exemption

_PAGE = Pattern(r"</\w+>|<[a-z][\w:-]*+(?:\s++[\w:@-]++=|\s*+/>)|<(?:p|br|div|li|h\d)>|\bextends\b")
_WEB = Pattern(
    r"(?i)html|express|koa|fastify|flask|django|tornado|aiohttp|starlette|spring|markup|mark_safe|SafeString"
)
_TRANSLATED = Pattern(
    r"""\b(?:const|let) (\w+) = (?:computed\(\(\) =>\s*(?:\{\s*return )?)?(?:sprintf\(\s*)?"""
    r"""(?:\$?t|\$?_|trans|translate|gettext|i18n\.t)\(\s*["'][^"'\n]*["']\s*\)"""
)
_SANITISERS = Pattern(r"(?i)dompurify|sanitize-html|from .xss.|bleach|nh3")


class Template:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text

    @cached_property
    def is_page(self) -> bool:
        if not is_template(self.path):
            return _WEB.search(self.text) is not None
        if self.path.endswith((".pug", ".jade")):
            return re.search(r"(?m)^[ \t]*+[a-z.#]", self.text) is not None
        return _PAGE.search(self.text) is not None

    @cached_property
    def translated(self) -> set[tuple[str, ...]]:
        """The words of each name that a component's script defines as a translation."""
        return {split_words((found[1],)) for found in _TRANSLATED.finditer(self.text)}

    @cached_property
    def has_sanitiser(self) -> bool:
        return _SANITISERS.search(self.text) is not None


class Value(NamedTuple):
    """One value that is printed. Only its file excuses one from the request, or a setting: they have no `words`."""

    template: Template
    words: tuple[str, ...] = ()  # of its path, in lower case
    calls: tuple[str, ...] = ()
    is_opaque: bool = False


def split_words(path: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(word.lower() for word in re.findall(r"[A-Z]?[a-z\d]+|[A-Z]+(?![a-z])", " ".join(path)))


def _is_named(pattern: str) -> Callable[[Value], object]:
    return lambda value: re.search(pattern, " ".join(value.words))


def _has_passed(pattern: str) -> Callable[[Value], bool]:
    return lambda value: any(re.fullmatch(pattern, call) for call in value.calls)


_is_slot = _is_named(r"\b(body|contents?|yield|head|scripts?|styles?)$")
_is_free_text = _is_named(
    r"\b(\w*name|title|subject|description|summary|comment|message|msg|note|text|body|content|bio|label|query|search"
    r"|keyword|term|input|value|error|e?mail|address|url|author|user)s?$"
)
# Markdown's renderers pass HTML through.
_is_rendered_text = _has_passed(r"markdown|markdownify|marked|nl2br|replace|replaceAll")

EXEMPTIONS: list[Exemption[Value]] = [
    Exemption(
        "not-a-page",
        "nothing in the file suggests HTML, and plain text must not be escaped",
        lambda value: not value.template.is_page,
        new_file("subject.html", "{{ order.name|safe }} has shipped"),
    ),
    Exemption(
        "static-site",
        "the file is part of documentation, which is built from its authors' own text",
        lambda value: re.search(r"(^|/)(docs?|_layouts|_includes|_templates)/", value.template.path),
        new_file("docs/theme/page.html", "<p>{{ page.summary|safe }}</p>"),
    ),
    Exemption(
        "own-text",
        "the value is a translation, a setting or an icon, which the application's authors write",
        _is_named(r"^(strings|i18n|translations?|locale|config|settings|site|theme)\b|\b(cfg|icons?|iconify|svg)\b"),
        new_file("Help.vue", '<template><p v-html="$strings.Help" /></template>'),
    ),
    Exemption(
        "translated",
        "the component's script defines the value as a translation",
        lambda value: value.words in value.template.translated,
        new_file("Tip.vue", '<template><p v-html="tip" /></template>', '<script setup>const tip = t("tip");</script>'),
    ),
    Exemption(
        "framework-markup",
        "the value is a form's widget or a link that the framework makes",
        _is_named(r"^block super$|\b(csrf|form|widget|help text|context path|(app|script) root)\b(?!.* (data|value)$)"),
        new_file("login.ejs", "<form><%- csrfField %></form>"),
    ),
    Exemption(
        "layout-slot",
        "the value is the part of the page that a layout wraps, which another template made",
        lambda value: _is_slot(value) and re.search(r"(?i)layout|\b(base|main|master|default)\.", value.template.path),
        new_file("layout.ejs", "<main><%- body %></main>"),
    ),
    Exemption(
        "number-or-id",
        "the value is a count or an identifier",
        _is_named(r"\b(id|uuid|pk|count|total|limit|index|size|width|height|year|price|amount|quantity)$"),
        new_file("cart.ejs", "<td><%- item.quantity %></td>"),
    ),
    Exemption(
        "not-free-text",
        "JSP and Blade often print flags and markup unescaped, and the value is not named as text that users write",
        lambda value: value.words and re.search(r"\.(jsp|blade\.)", value.template.path) and not _is_free_text(value),
        new_file("list.jsp", "<td>${model.albumVisible}</td>"),
    ),
    Exemption(
        "sanitised",
        "the component uses a library that sanitises HTML",
        lambda value: value.words and value.template.has_sanitiser,
        new_file(
            "Note.vue",
            '<template><p v-html="note" /></template>',
            '<script setup>import DOMPurify from "dompurify"; const note = DOMPurify.sanitize(load());</script>',
        ),
    ),
    Exemption(
        "made-by-a-function",
        "the markup comes from a filter, helper or macro, which may escape what it is given",
        lambda value: value.is_opaque and not _is_rendered_text(value),
        new_file("note.html", "<p>{{ note.text|highlight|safe }}</p>"),
    ),
    Exemption(
        "meant-as-markup",
        "the value is named as markup, so only its origin could show a fault, and `cross-site-scripting` follows that",
        _is_named(r"\b(html|markup|rendered|(pre)?formatted|safe|saniti[sz]ed|escaped|highlighted|hljs|css|js)\b"),
        new_file("note.html", "<p>{{ note.rendered_html|safe }}</p>"),
    ),
]
