"""The rule `unescaped-output`."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from reviewlab.analysis.templates.suffixes import is_template
from reviewlab.core.change import Side
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example, new_file, new_go_handler
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit, quote
from reviewlab.rules.security._shared import join_changed_code, mentions

if TYPE_CHECKING:
    from reviewlab.analysis.compare.comparison import ParsedFile
    from reviewlab.analysis.syntax.nodes import Function
    from reviewlab.analysis.templates.outputs import Output

_MAX_LINES = 10  # of a finding
_SWITCH = Pattern(
    r"""\b(?:auto[eE]scape["']?\s*[=:]\s*(?:[fF]alse|None)\b|noEscape["']?\s*:\s*true\b|autoEscaping\(false\))"""
)
_PAGE = Pattern(r"</\w+>|<[a-z][\w:-]*+(?:\s++[\w:@-]++=|\s*+/>)|<(?:p|br|div|li|h\d)>|\bextends\b")
_WEB = Pattern(
    r"(?i)html|express|koa|fastify|flask|django|tornado|aiohttp|starlette|spring|markup|mark_safe|SafeString"
)
_MARKERS = ("__html", "bypassSecurityTrustHtml", "mark_safe", "Markup", "SafeString", "template.HTML")
_SANITISERS = Pattern(r"(?i)dompurify|sanitize-html|from .xss.|bleach|nh3")


class _Template:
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
    def has_sanitiser(self) -> bool:
        return _SANITISERS.search(self.text) is not None


class _Value(NamedTuple):
    """One value that is printed. Only its file excuses one from the request, or a setting: they have no `words`."""

    template: _Template
    words: tuple[str, ...] = ()  # of its path, in lower case
    calls: tuple[str, ...] = ()
    is_opaque: bool = False


def check(context: FileContext) -> Iterator[Hit]:
    if context.language and mentions(context, _MARKERS):
        changed = context.shared(join_changed_code)
        yield from context.find_new(_find_marked_safe) if any(marker in changed for marker in _MARKERS) else ()
    if not context.file.new_path or not (hits := list(_find(context, "new"))):
        return
    known = Counter(_identify(hit) for hit in _find(context, "old"))
    lines, reported = context.file.lines("new"), set()
    # Of several equal hits, those on untouched lines are the old ones.
    for hit in sorted(hits, key=lambda hit: context.adds_any(range(hit.line, hit.end_line + 1))):
        known[key := _identify(hit)] -= 1
        is_new = known[key] < 0 and (key not in reported or hit.severity)
        written = "\n".join(lines[hit.line - 1 : hit.end_line]) if is_new else ""
        if is_new and not context.change_index.removed.has_lines(written, besides=context.path):
            reported.add(key)
            yield hit if hit.exemption else _weigh_origin(hit, context)


def _weigh_origin(hit: Hit, context: FileContext) -> Hit:
    if not hit.severity:
        return replace(hit, exemption=find_exemption([_SAFE_IN_ITS_VIEWS], (hit, context)))
    if ".jsp" in context.path and set(hit.identity.split()) <= context.shared(_list_passed_paths):
        return replace(hit, title=f"{quote(hit.quote)} is written unescaped", consequence="", severity=None)
    return hit


def _list_passed_paths(context: FileContext) -> set[str]:
    from reviewlab.analysis.templates.lookup import list_passed_parameters

    return {f"param.{name}" for name in list_passed_parameters(context.sources.symbols("new").layout, context.path)}


def _is_safe_in_its_views(candidate: tuple[Hit, FileContext]) -> bool:
    from reviewlab.rules.security._introduced import find_harmless_lines

    hit, context = candidate
    return is_template(context.path) and hit.line in context.shared(find_harmless_lines)


def _find_marked_safe(function: "Function", version: "ParsedFile") -> Iterator[Hit]:
    from reviewlab.rules.security._markup import find_raw_values

    template = _Template(version.path, version.document.text)
    reported = set()
    for place, values in find_raw_values(function, version):
        described = (_Value(template, _split_words(one.names), one.calls, bool(one.calls)) for one in values)
        exemptions = [find_exemption(_EXEMPTIONS, value) for value in described]
        exposed = values[exemptions.index("") if "" in exemptions else 0].node
        title = f"{quote(exposed)} goes unescaped into markup that is marked as safe"
        hit = Hit.at(version, place, title, identity=exposed.key, exemption=exemptions[0] if all(exemptions) else "")
        if (key := _identify(hit)) not in reported:
            reported.add(key)
            yield hit if hit.end_line - hit.line < _MAX_LINES else replace(hit, end_line=hit.line, quote="")


def _identify(hit: Hit) -> tuple[str, bool, object]:
    return hit.identity, bool(hit.exemption), hit.severity


def _find(context: FileContext, side: Side) -> Iterator[Hit]:
    changed = context.file.added if side == "new" else context.file.removed
    if is_template(context.path):
        from reviewlab.analysis.templates.outputs import list_outputs

        template = _Template(context.path, context.file.text(side))
        outputs = list_outputs(context.path, template.text)
        hits = [_report(output, template, changed) for output in outputs if _is_exposed(output)]
        hits.sort(key=lambda hit: (not hit.exemption, bool(hit.severity)))
        yield from {hit.line: hit for hit in hits}.values()  # the gravest of each line
    elif context.language:
        setting = _Value(_Template(context.path, context.file.text(side)))
        for line, text in changed.items():
            if not (switch := "scap" in text and _SWITCH.search(text)):
                continue
            document = (context.new if side == "new" else context.old).document
            if document.is_code(line, len(text[: switch.end() - 1].encode(errors="replace"))):
                title = f"{quote(switch[0])} turns escaping off for every template"
                exemption = find_exemption(_EXEMPTIONS, setting)
                yield Hit(context.path, side, line, line, title, "".join(switch[0].split()), text, exemption=exemption)


def _is_exposed(output: "Output") -> bool:
    return bool(output.reads) and (not output.is_escaped or (output.is_in_script and output.reads_request))


def _report(output: "Output", template: _Template, changed: Container[int]) -> Hit:
    place: tuple[str, Side, int, int] = template.path, "new", output.line, output.end_line
    identity = " ".join(sorted({".".join(read.path) for read in output.reads}))
    if output.reads_request:
        how = "where escaping for HTML does not protect" if output.is_escaped else "unescaped"
        return Hit(
            *place,
            f"{quote(output.text)} writes request data into the page, {how}",
            identity,
            output.text,
            "A crafted link runs its author's script in the victim's browser, with the victim's session.",
            severity="major",
            exemption=find_exemption(_EXEMPTIONS, _Value(template)),
        )
    values = (
        _Value(template, _split_words(path), calls, is_opaque=path not in output.paths) for path, calls in output.reads
    )
    exemptions = [find_exemption(_EXEMPTIONS, value) for value in values]
    exemption = exemptions[0] if all(exemptions) else ""
    if output.switch and output.switch[0] in changed:
        line, switch = output.switch
        title = f"{quote(switch)} leaves {quote(output.text)} unescaped"
        return Hit(template.path, "new", line, line, title, "escaping off", switch, exemption=exemption)
    return Hit(*place, f"{quote(output.text)} is written unescaped", identity, output.text, exemption=exemption)


def _split_words(path: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(word.lower() for word in re.findall(r"[A-Z]?[a-z\d]+|[A-Z]+(?![a-z])", " ".join(path)))


def _is_named(pattern: str) -> Callable[[_Value], object]:
    return lambda value: re.search(pattern, " ".join(value.words))


def _has_passed(pattern: str) -> Callable[[_Value], bool]:
    return lambda value: any(re.fullmatch(pattern, call) for call in value.calls)


_is_slot = _is_named(r"\b(body|contents?|yield|head|scripts?|styles?)$")
_is_free_text = _is_named(
    r"\b(\w*name|title|subject|description|summary|comment|message|msg|note|text|body|content|bio|label|query|search"
    r"|keyword|term|input|value|error|e?mail|address|url|author|user)s?$"
)
# Markdown's renderers pass HTML through.
_is_rendered_text = _has_passed(r"markdown|markdownify|marked|nl2br|replace|replaceAll")

_EXEMPTIONS: list[Exemption[_Value]] = [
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
        _is_named(r"\b(html|markup|rendered|safe|saniti[sz]ed|escaped|highlighted|hljs|css|js)\b"),
        new_file("note.html", "<p>{{ note.rendered_html|safe }}</p>"),
    ),
]

_SAFE_IN_ITS_VIEWS = Exemption(
    "safe-in-its-views",
    "each view that renders the template gives it fixed or sanitised text there",
    _is_safe_in_its_views,
    Example({
        "templates/help.html": "+<p>{{ advice|safe }}</p>",
        "views.py": 'def show():\n    return render_template("help.html", advice="<b>Ask us</b>")',
    }),
)  # fmt: skip

RULE = FileRule(
    name="unescaped-output",
    summary="A template writes a value unescaped, code marks one as safe markup, or escaping is turned off.",
    reason="If a user can influence the value, markup in it runs as script in the browser of whoever views the page.",
    advice="Let the engine escape it. Sanitise a value that must hold markup, and give a script its data as JSON.",
    category="vulnerability",
    confidence=0.6,
    cwe=79,
    languages=(),
    defers_to=["cross-site-scripting"],
    exemptions=[*_EXEMPTIONS, _SAFE_IN_ITS_VIEWS],
    check=check,
    bad=[
        Example({"profile.html": "-<p>{{ user.bio }}</p>\n+<p>{{ user.bio|safe }}</p>  <- minor"}),
        Example({"note.html": "+{% autoescape off %}  <- minor\n <p>{{ title }}</p>\n <p>{{ text }}</p>"}),
        Example({"note.html": " {% autoescape off %}\n <p>{{ title }}</p>\n+<p>{{ text }}</p>  <- minor"}),
        new_file("search.jsp", "<p>Results for ${param.q}</p>  <- major"),
        Example(
            {
                "WEB-INF/tip.jsp": "+<p>${param.topic}</p>  <- minor\n+<p>${param.q}</p>  <- major",
                "WEB-INF/page.jsp": '<c:import url="tip.jsp"><c:param name="topic" value="${topic}"/></c:import>',
            }
        ),
        new_file("album.jsp", "<h1>${album.title}</h1>  <- minor"),
        new_file("search.html", "<script>showPage({{ request.GET.page }})</script>  <- major"),
        new_file("app.js", 'nunjucks.configure("views", { express: app, autoescape: false });  <- minor'),
        new_file("Bio.jsx", "const Bio = ({ user }) => <p dangerouslySetInnerHTML={{ __html: user.bio }} />  <- minor"),
        new_file("tags.py", "def badge(user):", '    return mark_safe(f"<b>{user.name}</b>")  <- minor'),
        new_go_handler('show(template.HTML(fmt.Sprintf("<b>%s</b>", user.Name)))  <- minor', imports="html/template"),
    ],
    near_misses=[
        new_file("tags.py", "def badge(user):", '    return mark_safe(f"<b>{escape(user.name)}</b>")'),
        new_file("profile.html", "<p>{{ user.bio|escape|linebreaks|safe }} {{ _('<b>Edit</b>')|safe }}</p>"),
        new_file("search.html", "<script>showPage({{ request.args.page|tojson|safe }})</script>"),
        Example({"profile.html": "-<p>{{ user.bio|safe }}</p>\n+<div>{{ user.bio | safe }}</div>"}),
        new_file("search.html", "<a href=?{{ request.GET.urlencode }} id={{ request.args.get('n', type=int) }}></a>"),
        new_file("cover.jsp", "<img width=${param.size - 16} alt=${param.rating/10}>"),
        new_file("app.py", "import flask", "# Never pass autoescape=False."),
    ],
)
