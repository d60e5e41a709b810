"""The rule `unescaped-output`."""

import posixpath
import re
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from reviewlab.analysis.templates.suffixes import is_template
from reviewlab.core.change import Side
from reviewlab.core.paths import suffix
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example, new_file, new_go_handler
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit, quote
from reviewlab.rules.security._output_exemptions import EXEMPTIONS, Template, Value, split_words
from reviewlab.rules.security._shared import join_changed_code, mentions

if TYPE_CHECKING:
    from reviewlab.analysis.compare.comparison import ParsedFile
    from reviewlab.analysis.syntax.nodes import Function
    from reviewlab.analysis.templates.outputs import Output

_MAX_LINES = 10  # of a finding
_SWITCH = Pattern(
    r"""\b(?:auto[eE]scape["']?\s*[=:]\s*(?:[fF]alse|None)\b|noEscape["']?\s*:\s*true\b|autoEscaping\(false\))"""
)
_MARKERS = ("__html", "bypassSecurityTrustHtml", "mark_safe", "Markup", "SafeString", "template.HTML")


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
        return replace(hit, exemption=find_exemption(_BY_PROJECT, (hit, context)))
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


def _is_already_raw(candidate: tuple[Hit, FileContext]) -> bool:
    """A bare name such as `text` means the same only in a template of the same name."""
    hit, context = candidate
    words, name = re.findall(r"\w+", hit.identity), posixpath.basename(context.path)
    was_escaped = any(hit.identity in line for line in context.file.removed.values())
    if not (is_template(context.path) and words and hit.quote) or was_escaped:
        return False
    layout = context.sources.symbols("old").layout
    others = layout.search(max(words, key=len), (suffix(context.path),)) or ()
    alike = (path for path in others if "." in hit.identity or posixpath.basename(path) == name)
    return any(hit.quote in (layout.read(path) or "") for path in alike if path not in context.change_index.added.texts)


def _find_marked_safe(function: "Function", version: "ParsedFile") -> Iterator[Hit]:
    from reviewlab.rules.security._markup import find_raw_values

    template = Template(version.path, version.document.text)
    reported = set()
    for place, values in find_raw_values(function, version):
        described = (Value(template, split_words(one.names), one.calls, bool(one.calls)) for one in values)
        exemptions = [find_exemption(EXEMPTIONS, value) for value in described]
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

        template = Template(context.path, context.file.text(side))
        outputs = list_outputs(context.path, template.text)
        hits = [_report(output, template, changed) for output in outputs if _is_exposed(output)]
        hits.sort(key=lambda hit: (not hit.exemption, bool(hit.severity)))
        yield from {hit.line: hit for hit in hits}.values()  # the gravest of each line
    elif context.language:
        setting = Value(Template(context.path, context.file.text(side)))
        for line, text in changed.items():
            if not (switch := "scap" in text and _SWITCH.search(text)):
                continue
            document = (context.new if side == "new" else context.old).document
            if document.is_code(line, len(text[: switch.end() - 1].encode(errors="replace"))):
                title = f"{quote(switch[0])} turns escaping off for every template"
                exemption = find_exemption(EXEMPTIONS, setting)
                yield Hit(context.path, side, line, line, title, "".join(switch[0].split()), text, exemption=exemption)


def _is_exposed(output: "Output") -> bool:
    return bool(output.reads) and (not output.is_escaped or (output.is_in_script and output.reads_request))


def _report(output: "Output", template: Template, changed: Container[int]) -> Hit:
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
            exemption=find_exemption(EXEMPTIONS, Value(template)),
        )
    values = (
        Value(template, split_words(path), calls, is_opaque=path not in output.paths) for path, calls in output.reads
    )
    exemptions = [find_exemption(EXEMPTIONS, value) for value in values]
    exemption = exemptions[0] if all(exemptions) else ""
    if output.switch and output.switch[0] in changed:
        line, switch = output.switch
        title = f"{quote(switch)} leaves {quote(output.text)} unescaped"
        return Hit(template.path, "new", line, line, title, "escaping off", switch, exemption=exemption)
    return Hit(*place, f"{quote(output.text)} is written unescaped", identity, output.text, exemption=exemption)


_SAFE_IN_ITS_VIEWS = Exemption(
    "safe-in-its-views",
    "each view that renders the template gives it fixed or sanitised text there",
    _is_safe_in_its_views,
    Example({
        "templates/help.html": "+<p>{{ advice|safe }}</p>",
        "views.py": 'def show():\n    return render_template("help.html", advice="<b>Ask us</b>")',
    }),
)  # fmt: skip

_ALREADY_RAW = Exemption(
    "already-raw",
    "another of the project's templates printed the same value unescaped before, so the project holds it as markup",
    _is_already_raw,
    Example(
        {
            "templates/card.html": "+<p>{{ album.blurb|safe }}</p>",
            "templates/page.html": "<p>{{ album.blurb|safe }}</p>",
        }
    ),
)
_BY_PROJECT = (_SAFE_IN_ITS_VIEWS, _ALREADY_RAW)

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
    exemptions=[*EXEMPTIONS, *_BY_PROJECT],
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
