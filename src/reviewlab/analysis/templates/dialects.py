"""The syntax of each template engine, as data."""

import re
from functools import cache
from typing import Literal, NamedTuple

from reviewlab.analysis.templates.suffixes import DIALECT_NAMES
from reviewlab.core.paths import suffix

Kind = Literal["comment", "output", "raw", "statement"]
Action = Literal["set", "each", "with", "for", "macro", "open", "off", "on", "close", "include"]


class Dialect(NamedTuple):
    """An engine's syntax. In `tags` and `statements`, the first pattern that matches wins.

    A tag is its kind and the patterns that open and close it. A statement's pattern captures the `name` that it binds
    (by default the current object) and its `value`. `set` binds a value and `each` its elements; `with` and `for` do so
    until a `close`, which also ends a `macro`, an `open` block, and escaping that was turned `off` or `on`.
    """

    tags: tuple[tuple[Kind, str, str], ...]
    statements: tuple[tuple[Action, str], ...] = ()
    pipe: str = ""  # what applies a filter
    marks: str = ""  # matches the filters and functions that turn escaping off
    request: str = r"req(uest)?\.(query|params|body|cookies|headers)\b"  # matches a dotted path that a client controls
    calls_by_prefix: bool = False  # as in `upper name`
    holds_code: bool = False  # whether one tag may hold many statements
    has_sigils: bool = False  # `$a->b` is `a.b`, and a dot joins strings
    knows_context: bool = False  # whether it escapes for scripts too


_STRING = r"""\\.|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|"""
_BRACKETS = r"\{[^{}]*+\}|\([^()\n]*+\)|"
_FILE = r"""[\s(]*+["'](?P<value>[^"']+)"""
_NAMES = r"(?P<name>[\w$]++(?:\s*+,\s*+[\w$]++)*+)"
_PYTHON_REQUEST = (
    r"request\.(args|form|values|GET|POST|query(_params)?|params|forms|arguments|path|cookies|COOKIES|headers)\b"
    r"|handler\.get_(query_|body_)?argument"
)
_JAVA_REQUEST = (
    r"(param|paramValues|header|RequestParameters)\.|cookie\..*\.value"
    r"|(pageContext\.)?(request|httpServletRequest)\.(parameter|header)(Values)?\b"
)
_BROWSER_REQUEST = r"\$?route\.(query|params|hash)\b|\$?page\.(params|url\.searchParams)\b"
_PYTHON_FOR = rf"for\s+\(?{_NAMES}\)?\s+in\s(?P<value>.*)"
_JINJA_TAGS: tuple[tuple[Kind, str, str], ...] = (
    ("comment", r"\{#", r"#\}|(?=\{#)"),
    ("comment", r"\{%[-+]?\s*+(?:(?:raw|verbatim)\s*+-?%\}|comment\b)", r"end(?:raw|verbatim|comment)\s*+-?%\}"),
    ("raw", r"\{%\s*+raw\s", r"%\}"),
    ("output", r"\{\{[-+~]?", r"[-~]?\}\}"),
    ("statement", r"\{%[-+~]?", r"[-+~]?%\}"),
)
_JINJA: tuple[tuple[Action, str], ...] = (
    ("for", _PYTHON_FOR),
    ("with", r"with\s(?P<value>.*)\sas\s+(?P<name>\w+)"),
    ("with", r"with\b(?:\s+(?P<name>\w+)\s*=(?P<value>\s*\S*))?"),
    ("set", rf"set\s+{_NAMES}(?:\s*=(?P<value>.*))?"),
    ("macro", r"macro\s+\w+\s*\((?P<name>.*)"),
    ("off", r"autoescape\s+(?:off|[fF]alse|None)\b|(?:filter|apply)\s+(?:safe|raw)\b"),
    ("on", r"autoescape\b|filter\s+(?:force_?escape|escape|e)\b"),
    ("open", r"(?:filter|apply)\b"),
    ("close", r"end(?:for|with|macro|autoescape|filter|apply)?\b"),
    ("include", rf"(?:include|extends){_FILE}"),
    ("set", r".*\sas\s+(?P<name>\w+)(?: silent)?$"),
)
_JAVASCRIPT: tuple[tuple[Action, str], ...] = (
    ("each", r"for\s*\(\s*(?:(?:const|let|var)\s+)?(?P<name>\w+)\s+of\s(?P<value>[^)]*)"),
    ("each", r".*?(?<![\w.$])(?P<value>[\w.$]+)\.forEach\(\s*+(?:function\s*+)?\(?\s*+(?P<name>\w+)"),
    ("set", r"(?:const|let|var)\s+(?P<name>\w+)\s*=(?P<value>[^;\n]*)"),
)
_JSP_EACH = r"""(?=.*?\bvar=["'](?P<name>\w+))(?=.*?\b(?:items|value)=(?P<value>"[^"]*"|'[^']*'))"""
_PUG_TAG = r"(?:^[ \t]*+[\w.#-]*+(?:: [\w.#-]++)? ?|\))"
_NOT_MARKUP: tuple[tuple[Kind, str, str], ...] = (("comment", "<!--", "-->"), ("comment", r"<script\b", "</script>"))

DIALECTS = {
    "jinja": Dialect(_JINJA_TAGS, _JINJA, "|", "safe|safeseq|raw|Markup", _PYTHON_REQUEST + r"|req\.(query|body)\b"),
    "tornado": Dialect(
        _JINJA_TAGS, (("open", r"(?:if|try|while|block)\b"), *_JINJA), request=_PYTHON_REQUEST
    ),
    "bottle": Dialect(
        (("raw", r"\{\{\s*+!", r"\}\}"), ("output", r"\{\{", r"\}\}"), ("statement", r"^[ \t]*+%", "$")),
        (("each", _PYTHON_FOR), ("include", rf"(?:include|rebase){_FILE}")),
        request=_PYTHON_REQUEST,
    ),
    "mako": Dialect(
        (("comment", r"^[ \t]*+##", "$"), ("comment", "<%(?:doc|text)>", "</%(?:doc|text)>"),
         ("output", r"\$\{", r"\}"),
         ("statement", r"^[ \t]*+%", "$"), ("statement", r"</?%(?=\w)", ">"), ("statement", "<%!?", "%>")),
        (("for", _PYTHON_FOR), ("close", "endfor"), ("include", rf"(?:include|inherit)\s+file={_FILE}"),
         ("set", r"(?P<name>\w+)\s*=(?P<value>.*)")),
        "|", "n", _PYTHON_REQUEST, holds_code=True,
    ),
    "ejs": Dialect(
        (("comment", "<%[#%]", "%>"), ("statement", r"<%-(?=\s*+include\b)", "%>"), ("raw", "<%-", "[-_]?%>"),
         ("output", "<%=", "[-_]?%>"), ("statement", "<%_?", "[-_]?%>")),
        (("include", r"""include[\s("']++(?P<value>[^"'\s]+)"""), *_JAVASCRIPT),
        holds_code=True,
    ),
    "pug": Dialect(
        (("comment", r"^(?P<indent>[ \t]*+)//[^\n]*+(?:\n++(?P=indent)[ \t][^\n]*+)*+", ""),
         ("statement", r"^[ \t]*+(?:-|(?=(?:each|for|if|else|unless|while|case|include|extends)\s))", "$"),
         ("raw", r"(?<!\\)!\{", r"\}"), ("output", r"(?<!\\)#\{", r"\}"), ("raw", rf"{_PUG_TAG}!=(?!=)", "$"),
         ("output", rf"{_PUG_TAG}= ", "$"), ("raw", r"(?<=[(\s,])[\w-]++!=(?!=) ?", r"(?=[,)\n]| [\w-]++!?=)")),
        (("each", r"(?:each|for)\s+(?P<name>\w+)(?:\s*,\s*\w+)?\s+(?:in|of)\s(?P<value>.*)"),
         ("include", r"(?:include|extends)\s+(?P<value>\S+)"), *_JAVASCRIPT),
    ),
    "handlebars": Dialect(
        (("comment", r"\{\{~?!--", r"--~?\}\}"), ("comment", r"\{\{~?!|\\\{\{", r"\}\}"),
         ("comment", r"\{\{\{\{", r"\{\{\{\{/\w*+\}\}\}\}"), ("raw", r"\{\{~?\{", r"\}~?\}\}"),
         ("raw", r"\{\{~?&", r"\}\}"),
         ("statement", r"\{\{~?(?=[#/^>]|else\b)", r"~?\}\}"), ("output", r"\{\{~?", r"~?\}\}")),
        (("for", r"#each\s(?P<value>.*)\sas\s+\|\s*(?P<name>\w+)"), ("for", r"#(?:each\s+)?(?P<value>\S+)$"),
         ("with", r"#with\s(?P<value>.*)\sas\s+\|\s*(?P<name>\w+)"), ("with", r"#with\s(?P<value>.*)"),
         ("open", r"[#^]."), ("close", "/"), ("include", r""">\s*["']?(?P<value>[\w./-]+)""")),
        calls_by_prefix=True,
    ),
    "dust": Dialect(
        (("comment", r"\{!", r"!\}"), ("comment", r"\{`", r"`\}"), ("statement", r"\{(?=[#?^@<>+/:])", r"\}"),
         ("output", r"\{(?=[\w.\[\]|]++\})", r"\}")),
        (("include", rf">{_FILE}"), ("set", r".*/$"), ("for", r"#(?P<value>[\w.]+)"), ("open", "[?^@<+]"),
         ("close", "/")),
        "|", "s",
    ),
    "jsp": Dialect(
        (("comment", "<%--", "--%>"), ("raw", "<%=", "%>"), ("statement", "<%[@!]?", "%>"),
         ("raw", r"""<c:out\b(?=(?:(?!<c:|/>).)*?escapeXml=["']false)""", ">"), ("output", r"<c:out\b", ">"),
         ("statement", r"<(?=/?\w++:\w)", ">"), ("raw", r"(?<!\\)\$\{", r"\}")),
        (("each", f"c:forEach{_JSP_EACH}"), ("set", f"c:set{_JSP_EACH}"), ("set", r""".*?\bvar=["'](?P<name>\w+)"""),
         ("include", rf"(?:jsp:)?include\s+(?:file|page)={_FILE}"),
         ("each", r"for\s*\(\S+\s+(?P<name>\w+)\s*:(?P<value>[^{]*)"),
         ("set", r"(?:final\s+)?(?:[\w<>.]++\s+)?(?P<name>\w+)\s*=(?P<value>[^;]*)")),
        request=_JAVA_REQUEST, holds_code=True,
    ),
    "thymeleaf": Dialect(
        (("comment", r"<!--(?!/\*/)", "-->"), ("raw", r"\[\((?=[$*#|])", r"\)\]"),
         ("output", r"\[\[(?=[$*#@|])", r"\]\]"),
         ("raw", r'th[:-]utext="', '"'), ("raw", "th[:-]utext='", "'"), ("output", r'th[:-]text="', '"'),
         ("statement", r'th[:-](?=(?:each|with|insert|replace|include)=")', '"(?<!=")')),
        (("each", r'each="\s*(?P<name>\w+)[^:]*:(?P<value>.*)'), ("set", r'with="\s*(?P<name>\w+)\s*=(?P<value>[^,]*)'),
         ("include", r'\w+="(?:~\{)?\s*(?P<value>[\w./-]+)')),
        request=_JAVA_REQUEST, knows_context=True,
    ),
    "freemarker": Dialect(
        (("comment", "<#--", "-->"), ("comment", "<#no[pP]arse>", "</#no[pP]arse>"), ("output", r"\$\{", r"\}"),
         ("statement", "<(?=/?[#@])", ">")),
        (("for", r"#list\s(?P<value>.*)\sas\s+(?P<name>\w+)"),
         ("set", r"#(?:assign|local)\s+(?P<name>\w+)\s*=(?P<value>.*)"),
         ("off", r"(?i)#no(?:autoesc|escape)|#ftl.*auto_?esc=false"), ("on", "(?i)#(?:autoesc|escape)"),
         ("open", "#list"),
         ("close", "(?i)/#(?:list|(?:no)?(?:autoesc|escape))"), ("include", f"#include{_FILE}")),
        "?", "no_esc|noEsc", _JAVA_REQUEST,
    ),
    "go": Dialect(
        (("comment", r"\{\{-? ?/\*", r"\*/ ?-?\}\}"),
         ("statement", r"\{\{-?(?=\s*+(?:(?:if|else|end|range|with|define|block|template)\b|\$\w++\s*+:?=))",
          r"-?\}\}"),
         ("output", r"\{\{-?", r"-?\}\}")),
        (("for", r"range\s+(?:(?:\$\w+\s*,\s*)?(?P<name>\$\w+)\s*:=)?(?P<value>.*)"),
         ("with", r"with\s+(?:(?P<name>\$\w+)\s*:=)?(?P<value>.*)"), ("set", r"(?P<name>\$\w+)\s*:?=(?P<value>.*)"),
         ("open", "if|define|block"), ("close", "end"), ("include", rf"template{_FILE}")),
        "|", r"(?i:(?:safe|raw|unsafe|trusted|unescaped?|no_?escape)_?(?:html|js)?|(?:as|to|str2)html|htmlsafe)",
        r"(?i:request\.(form|postform|url\.query|url\.path|header))", calls_by_prefix=True, knows_context=True,
    ),
    "blade": Dialect(
        (("comment", r"\{\{--", r"--\}\}"), ("comment", r"@\{\{", r"\}\}"), ("comment", r"@\{!!", r"!!\}"),
         ("comment", r"@verbatim\b", "@endverbatim"), ("raw", r"\{!!", r"!!\}"), ("raw", r"<\?=", r"\?>"),
         ("output", r"\{\{", r"\}\}"), ("statement", r"@(?=for(?:each|else)\b)", "$")),
        (("each", r"for(?:each|else)\s*\((?P<value>.*?)\sas\s+(?:\$\w+\s*=>\s*)?\$(?P<name>\w+)"),),
        request=r"_(GET|POST|REQUEST|COOKIE)\b|request\.query\b", has_sigils=True,
    ),
    "vue": Dialect(
        (*_NOT_MARKUP, ("raw", r'(?<=\s)v-html="', '"'), ("raw", r"(?<=\s)v-html='", "'"),
         ("statement", 'v-for="', '"')),
        (("each", r"\(?(?P<name>\w+).*?\s(?:in|of)\s(?P<value>.*)"),),
        request=_BROWSER_REQUEST, knows_context=True,
    ),
    "svelte": Dialect(
        (*_NOT_MARKUP, ("raw", r"\{@html\s", r"\}"), ("statement", r"\{(?=[#/]each|@const)", r"\}")),
        (("for", r"#each\s(?P<value>.*)\sas\s+(?P<name>\w+)"), ("open", "#"), ("close", "/"),
         ("set", r"@const\s+(?P<name>\w+)\s*=(?P<value>.*)")),
        request=_BROWSER_REQUEST, knows_context=True,
    ),
}  # fmt: skip

# What gives an engine away in a file that is merely named `.html`, most telling first.
_SIGNS = (
    ("thymeleaf", r"\s(?:th:|data-th-)\w++="),
    ("tornado", r"\{%\s*+(?:end\s*+%|raw\s++[^\s%-]|module\s|autoescape None)"),
    ("jinja", r"\{%[-+]?\s*+\w"),
    ("mako", r"(?m)<%(?:inherit|def|page|include|namespace|block|!)|^[ \t]*+% ?end(?:if|for)"),
    ("go", r"\{\{-?\s*+(?:\$?\.[A-Za-z]|(?:define|template|range|end)\b|\w++ \.\w)"),
    ("bottle", r"(?m)^[ \t]*+% ?(?:end\b|rebase|include)|\{\{![\w.]++\}\}"),
    ("handlebars", r"\{\{[{#>&]"),
    # In Underscore's templates, which pages carry in scripts, `<%-` is the tag that escapes.
    ("ejs", r"(?s)\A(?!.*type=.text/(?:x-|html|template)).*?<%[-=]"),
    ("vue", r"\sv-html="),
)


def choose_dialect(path: str, text: str) -> Dialect:
    name = DIALECT_NAMES.get(suffix(path)) or next((name for name, sign in _SIGNS if re.search(sign, text)), "jinja")
    return DIALECTS[name]


@cache
def compile_tags(dialect: Dialect) -> re.Pattern[str]:
    """A pattern for any tag, whose last group is `bodyN` for the Nth.

    A tag that is never closed runs to the end, so no text is scanned twice.
    """
    alternatives = []
    for number, (kind, opener, closer) in enumerate(dialect.tags):
        # Strings and brackets may hold the closer. Between `<%` and `%>`, a bracket may be left open for a later tag.
        is_plain = kind == "comment" or closer[0] in "\"'"
        skipped = "" if is_plain else _STRING if "%" in closer else _STRING + _BRACKETS
        body = f"(?:(?!{closer})(?:{skipped}.))*+"
        alternatives.append(rf"(?:{opener})(?P<body{number}>{body})(?:{closer}|\Z)")
    return re.compile("|".join(alternatives), re.DOTALL | re.MULTILINE)
