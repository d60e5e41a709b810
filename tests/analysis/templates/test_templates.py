"""What templates print, in each dialect."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from reviewlab.analysis.symbols.layout import Layout
from reviewlab.analysis.templates.dialects import DIALECTS
from reviewlab.analysis.templates.lookup import find_templates, list_included
from reviewlab.analysis.templates.markup import blank_tags
from reviewlab.analysis.templates.outputs import list_outputs
from reviewlab.analysis.templates.suffixes import DIALECT_NAMES
from reviewlab.core.project import TextTree


def list_paths(ending, text, wanted):
    outputs = list_outputs(f"page.{ending}", text)
    return " ".join(".".join(path) for output in outputs if wanted(output) for path in output.paths)


@pytest.mark.parametrize(("ending", "text", "unescaped"), [
    ("html", "{{ a }} {{ b.c|safe }} {{- d['e'][0] | trim | safe -}}", "b.c d.e.*"),
    ("html", "{{ a|e|safe }} {{ b|safe|e }} {{ c|safe|forceescape }} {{ d|tojson|safe }} {{ e|length|safe }}", "b"),
    ("html", "{{ a|default:b|safe }} {{ c ~ d|safe }} {{ (e if f > 1 else g)|safe }} {{ h|clean|safe }}", "a b d e g"),
    ("html", "{{ '}}' ~ a|safe }} {{ 'b|safe' }} {{ f(k=c|safe) }}", "a"),
    ("html", "{# {{ a|safe }} #}{% raw %}{{ b|safe }}{% endraw %}{% comment %}{{ c|safe }}{% endcomment %}", ""),
    ("html", "{% autoescape off %}{{ a }}{% autoescape on %}{{ b }}{% endautoescape %}{{ c }}{{ d|escape }}"
             "{% endautoescape %}{{ e }}{% filter safe %}{{ f }}{% endfilter %}", "a c f"),
    ("html", "{% for a in b.items %}{% with c=a.d %}{{ c|safe }}{% endwith %}{% endfor %}{{ a|safe }}", "b.*.d a"),
    ("html", "{% set a = b|e %}{{ a|safe }}{% set c = d|safe %}{{ c }}{% url 'x' as e %}{{ e|safe }}", "d"),
    ("html", "{% macro m(a) %}{{ a|safe }}{% endmacro %}{{ a|safe }}", "a"),
    ("twig", "{{ a|raw }}{{ b|raw|e }}", "a"),
    ("html", "{% for a in b %}{% if a %}{{ a }}{% end %}{% raw a.c %}{% end %}{% raw xhtml_escape(d) %}", "b.*.c"),
    ("mako", "## ${z | n}\n% for a in b:\n${a | n}${c}${d | n, h}${e | n,trim}\n% endfor", "b.* e"),
    ("tpl", "% for a in b:\n{{!a}} {{c}}\n% end", "b.*"),
    ("ejs", "<%- include('x', {a}) %><%# <%- b %><%= c %><%- locals.d -%><%- e ? f : `<b>${g}</b>` %>", "d f g"),
    ("ejs", "<% a.forEach(function (b) { %><%- b.c %><% }) %><% for (const d of e) { %><%- d %>", "a.*.c e.*"),
    ("html", '<script type="text/template"><%- a %></script>', ""),
    ("pug", "//- x\n  p!= z\neach a in b\n  p.x!= a.c\n  p= d\nif e != f\n  p !{g} #{h} \\!{i}", "b.*.c g"),
    ("pug", "a(href!=a title=b)!= c\np\n  != d", "a c d"),
    ("hbs", "{{{a}}} {{& b}} {{c}} {{!-- {{{d}}} --}} {{{helper e}}}", "a b"),
    ("hbs", "{{#each a}}{{#if b}}{{{this.c}}}{{/if}}{{{d}}}{{{../e}}}{{/each}}{{{f}}}", "a.*.c a.*.d e f"),
    ("hbs", "{{#each a as |b|}}{{{b}}}{{/each}}{{#with c}}{{{d}}}{{/with}}", "a.* c.d"),
    ("dust", "{a|s} {b} {! {c|s} !} {#d}{e|s}{/d} {f|h|s}", "a d.*.e"),
    ("jsp", '<%-- ${z} --%><%= a.getName() %>${b}${fn:escapeXml(c)}<c:if test="${d}"><c:out value="${e}"/>',
     "a.name b"),
    ("jsp", '<c:forEach items="${a}" var="b"><c:out value="${b.c}" escapeXml="false"/></c:forEach>', "a.*.c"),
    ("jsp", '<% int n = 1;\nString a = (String) request.getAttribute("b"); %><%= a %><%= n %>', "b"),
    ("html", '<p th:each="a : ${b}" th:utext="${a.c}" th:text="${d}">[(${e})] [[${f}]]<i th:utext="#{g}">', "b.*.c e"),
    ("ftlh", "<#list a as b>${b?no_esc}</#list>${c}<#noautoesc>${d}${e?esc}</#noautoesc><#-- ${f?no_esc} -->", "a.* d"),
    ("html", "{{ .A }}{{ .B | safeHTML }}{{ safe .C.D }}{{/* {{ safe .E }} */}}{{ safe (html .F) }}", "B C.D"),
    ("tmpl", "{{ range .A }}{{ if .B }}{{ raw .C }}{{ end }}{{ raw $.D }}{{ end }}{{ $e := .E }}{{ raw $e }}",
     "A.*.C D E"),
    ("vue", '<p v-for="(a, i) in b" v-html="a.c" /><!-- <p v-html="d"> -->{{ e }}<script>" v-html=\'f\'"</script>',
     "b.*.c"),
    ("svelte", "{#each a as b}{@html b}{/each}{c}", "a.*"),
    ("html", '<p [innerHTML]="a">{{ b }}</p>', ""),
])  # fmt: skip
def test_unescaped_paths(ending, text, unescaped):
    assert list_paths(ending, text, lambda output: not output.is_escaped) == unescaped


def test_explicit_escapes_are_told_from_the_default():
    assert list_paths("html", "{{ a }}{{ b|e }}", lambda output: output.is_explicitly_escaped) == "b"


def test_places_where_escaping_does_not_protect():
    page = """<script>f({{ a }}, "{{ b }}", {{ c|tojson }}, {{ d|e }}) // {{ e }}\n</script>{{ f }}
        <a onclick="g('{{ g }}')" title="{{ h }}" id={{ i }}><script type="text/template">{{ j }}</script>"""
    assert list_paths("html", page, lambda output: output.is_in_script) == "a d g i"
    assert list_paths("gohtml", "<script>f({{ .A }})</script>", lambda output: output.is_in_script) == ""


@pytest.mark.parametrize(("ending", "text", "expected"), [
    ("html", "{{ request.args.get('q') }}", True),
    ("html", "{% set q = request.GET.q %}{{ q }}", True),
    ("html", "{{ request.user }}", False),
    ("html", "{{ param.q }}", False),
    ("html", "{% for request in rows %}{{ request.args }}", False),
    ("html", "{{ 'a' if request.args.q else 'b' }}", False),
    ("jsp", "${param.q}", True),
    ("jsp", '<% String q = request.getParameter("q"); %><%= q %>', True),
    ("jsp", "${pageContext.request.contextPath}", False),
    ("vue", '<p v-html="$route.query.q">', True),
])  # fmt: skip
def test_reads_of_the_request(ending, text, expected):
    assert [output.reads_request for output in list_outputs(f"page.{ending}", text)] == [expected]


@pytest.mark.parametrize(("ending", "text"), [
    ("html", "{% extends 'a' %}{# {% include 'c' %} #}{% include \"x/b\" with y=z %}"),
    ("ejs", "<%- include('a', {y}) %><% include x/b %>"),
    ("pug", "extends a\nblock c\n  include x/b"),
    ("hbs", "{{> a}}{{> x/b y}}"),
    ("jsp", '<%@ include file="a" %><jsp:include page="x/b"/>'),
    ("html", '<p th:replace="~{a :: y}"><p th:insert="x/b">'),
])  # fmt: skip
def test_included_templates(ending, text):
    assert list_included(f"page.{ending}", text) == ["a", "x/b"]


def test_the_nearest_template_is_first():
    paths = ["blog/views/users/show.ejs", "shop/views/users/show.ejs", "shop/superusers/show.ejs", "users/show.js"]
    layout = Layout(TextTree(dict.fromkeys(paths, "")), {})
    assert find_templates(layout, "users/show", "shop/app.js") == [paths[1], paths[0]]
    assert find_templates(layout, "./users/show.ejs", "blog/app.js") == paths[:2]
    assert find_templates(layout, "../users/show", "blog/views/posts/list.ejs") == paths[:1]


PIECES = [
    *"{}()[]<>'\"|.,:=!#$%\\\n a?&/-`", "{{", "}}", "{%", "%}", "<%", "%>", "${", "safe", " for a in ", "end",
     "<script>",
    " v-html=", " th:utext=", "range ", "{{#each ", "{{/", "this", "../", "<c:out ", "{@html ", "set a=",
]  # fmt: skip


@seed(1)
@settings(max_examples=150, deadline=None, database=None)
@given(st.sampled_from(sorted(DIALECT_NAMES)), st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_is_read_and_outputs_lie_on_their_lines(ending, text):
    lines = text.split("\n")
    for output in list_outputs(f"page.{ending}", text):
        assert output.text in "\n".join(lines[output.line - 1 : output.end_line])
        assert output.is_escaped or not output.is_explicitly_escaped
    for dialect in DIALECTS.values():
        assert list(map(len, blank_tags(text, dialect).split("\n"))) == list(map(len, lines))
