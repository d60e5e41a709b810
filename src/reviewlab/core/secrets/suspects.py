"""Finds every value that might be a secret, in any language. It errs towards too many: these are masked, not reported.

The search starts from names, and reads a bounded stretch around each, so it is linear in the text.
"""

import re
from collections.abc import Iterator

from reviewlab.core.paths import is_prose, is_source, suffix
from reviewlab.core.patterns import Pattern
from reviewlab.core.secrets.names import HINTS, Suspicion, could_be_secret, looks_random, rate_name

_REACH = 300  # characters
_SHELLS = ("sh", "bash", "zsh", "ksh", "fish", "bat", "cmd")
_MARKUP = ("html", "htm", "css", "scss", "less", "ipynb", "jsp", "erb", "astro", "diff", "patch")

# Quotes may be escaped, as code is inside JSON.
_Q = r"""(?:\\{0,3}["'`])"""
_LITERAL = Pattern(
    r"""(?:[rbufRBLN@$]{1,2}#?)?(?:(?P<long>(?:\\?"){3}|'''|`)(?P<lines>(?s:.){0,4000}?)(?P=long)"""
    r"""|(?P<quote>\\{0,3}["'])(?P<line>(?:(?!(?P=quote))(?:\\.|[^\r\n]))*+)(?P=quote)?)"""
)
_NAME_END = Pattern(r"[\w-]{0,80}(?:\.[\w-]{1,40}){0,4}")
_ASSIGNS = Pattern(
    rf"(?P<closing>{_Q}?[\])]{{0,2}})(?:\??: ?[\w&'.<>\[\]|? ]{{1,40}}?(?= ?=)"
    r"| (?:\[\]byte|\*?string|As String)|\[\w*\]| \{ get;[\w; ]*\})?"
    r"[ \t]*+(?P<sign>::?=|=>|(?:\?\??|\|\||\+)=|[!=]==?|=|:(?!:)|<-|\|\||\?[?:]|or\b|\.equals\w*(?=\())[ \t]*+"
)
_WRAPPER = Pattern(
    r"(?:\s|\\\r?\n|\[\]byte\(|[(\[{]|[&!]+\w* |(?:new )?(?:[\w.:]*(?:Str|String|Secret|Bytes|Buffer|Some|Arrays|List)"
    r"(?:(?:\.|::)\w+)?|str|bytes|listOf)\(|ConvertTo-SecureString (?:-String )?){0,60}+"
)
_HEREDOC = Pattern(r"""(?:\$\(cat )?<<[<~-]? ?["']?(\w+)[^\n]{0,80}\n((?s:.){1,4000}?)\r?\n[ \t]*\1\b""")
_STEP = Pattern(rf"(?P<literal>{_Q})|[(\[{{]|[)\]}}]|[,;\n]|\\n| #| //")
_FALLBACK = Pattern(
    r"(?:\|\||\?[?:]|\bor|\belse|[\"'] ?\+| \?|[\"'] :|(?i:default\w*|fallback) ?[=:(]"
    r"|(?i:or_?else\w*|unwrap_or\w*)\((?:\|_?\|)?"
    r"|cmp\.Or\(.*,|(?i:env|get|fetch|config|prop|setting)[\w.]*\([^(),]+,|\) \{)\s*[rb]?$"
)
_NEXT_ARGUMENT = Pattern(rf"{_Q}?\s*,\s*(?:default\w* ?[=:] ?)?|{_Q}?\)\s*(?:\.\w+\(|\{{\s*)")
_LABEL = Pattern(rf"(?i)(?:name|key|id|variable){_Q}?\s*[:=>]?\s*{_Q}?$")
_VALUE_KEY = rf"(?i:(?:parameter|string)?value|default(?:value)?|content){_Q}?\s*[:=]\s*"
_PAIRED = Pattern(
    rf"{_Q}?(?:(?:(?!\n\s*-|\bname\b)[^<>}}]){{0,200}}?\b{_VALUE_KEY}"
    r"|(?:</[\w:-]+>|[^<>]{0,80}>)\s*<[\w:-]*(?i:value|string)\b[^<>]{0,80}(?=>))"
)
_PAIRED_BEFORE = Pattern(rf"\b{_VALUE_KEY}(?=[^\n<>{{}}]*(?:\n[ \t]*)?\b(?:name|key){_Q}?\s*[:=]\s*{_Q}?$)")
_ELEMENT = Pattern(r"[^<>\n]{0,80}(?<!/)>\s*+(?:<value>\s*+)?(?:<!\[CDATA\[)?([^<]{1,4000}?)\s*+(?:\]\]>\s*)?</")
_BARE = Pattern(r"""(?:(?!\\[n"'])[^\s;"'`&])++(?:&(?!\w+[=;]|&)[^\s;"'`]*)?""")
_IN_CONNECTION_STRING = Pattern(r"""\{[^}\n]{1,200}\}(?=[;"'])|[^;"'\n=]{1,200}(?=;)""")
_REST_OF_LINE = Pattern(r"(?:\\\r?\n|\S|[ \t]++(?![#\r\n]|$))++")
_DEFAULT = Pattern(r"(?::[-=]?|[-=])([^{}\n]{1,500})\}")
_EXPRESSION = Pattern(r"[\w.$@:*&>-]*[(\[].*|[$@&*]?[A-Za-z_]\w*(?:(?:\.|::|->)[A-Za-z_]\w*)*[,;:)\]}]*")
_NEARBY = Pattern(r"""(?:["']|(?i:password|secret) (?:is|was):? )([^\s"'\\(),]{6,})(?=\\?["']|\s|$)""")
_CALL_HINTS = ("onnect(", "jwt.", "JWT.", "SecureString", "Fernet(", "hmac.")
_TAKES_A_SECRET = Pattern(
    r"(?:onnect\([^,\n]{1,99},|(?:jwt|JWT)\.\w+\(|SecureString|Fernet\(|hmac\.\w+\()([^\n]{1,300})"
)
_RUN = Pattern(r"[A-Za-z0-9+/_-]+={0,2}")
_SHORTEST_RUN = 20
_IN_A_RUN = bytes(bool(re.match(rb"[\w+/-]", bytes([byte]))) for byte in range(256))
_BASE64_LINES = Pattern(r"(?:[A-Za-z0-9+/]{40,}+\r?\n[ \t]*+)++(?:[A-Za-z0-9+/]++={0,2}(?=\r?$|\r?\n))?")

# Forms that no name gives away, each with text that it must contain.
_UNNAMED = (
    ("://", r"""://[^\s/:@'"]{0,100}(?:@[\w.-]{1,60})?:(?!\d+[/?])([^\s'"]{1,200})@[\w\[$({]"""),
    ("://", r"""://(?=[\w-]{0,30}\d)([\w-]{16,200})(?::[\w-]{0,20})?@"""),
    ("@tcp(", r""":([^\s:'"]{1,200})@tcp\("""),
    ("jdbc:oracle", r"""jdbc:oracle:\w+:\w+/([^\s@'"]{1,200})@"""),
    ("curl", r"""\s(?:-u ?|--(?:proxy-)?user[ =])\\?["']?[^\s:'"]{0,100}:([^\s'"\\]{1,200})"""),
    ("mysql", r"""mysql\w*\b[^\n|;]{0,200}? -p\\?["']?([^\s'"\\]{1,200})"""),
    (" -", r"""(?:(?:sshpass|login|mongo\w*)\b[^\n|;]{0,200}? -p|redis-cli\b[^\n|;]{0,200}? -a"""
           r"""|sqlcmd\b[^\n|;]{0,200}? -P|ldap\w+\b[^\n|;]{0,200}? -w) ?\\?["']?([^\s'"\\]{1,200})"""),
    ("- --", r"""- --[\w-]{0,40}(?:password|secret|token|key)\r?\n[ \t]*- ["']?([^\s'"-][^\s'"]{0,200})"""),
    ("-stdin", r"""echo (?:-n )?["']?([^\s'"]{1,200})["']? *\|[^\n]{0,200}-stdin"""),
    ("sudo -S", r"""echo ["']?([^\s'"]{1,200})["']? *\| *sudo -S"""),
    (" -", r"""(?:zip\b[^\n|;]{0,80}? -P|htpasswd -\w*b\w* \S{1,200} \S{1,80}) ["']?([^\s'"]{1,200})"""),
    ("toCharArray", r"""[lL]oad\([^,\n]{1,200}, *"([^"\n]{1,200})"\.toCharArray"""),
    ("k_test_", r"\b([sr]k_test_\w{8,255})"),
    ("chpasswd", r"""\w:([^\s:'"]{1,200})["']? *\| *(?:sudo )?chpasswd"""),
    ("$", r"(\$(?:2[abxy]|apr1|argon2i?d?|[156y])\$[\w./$=,+]{20,200})"),
    ("onnect", r"""(?:getConnection|_connect)\([^,\n]{1,300},[^,\n]{1,80}, *["']([^"'\n]{1,200})["']"""),
    ("new ", r"""new (?:mysqli|PDO)\([^,\n]{1,300},[^,\n]{1,80}, *["']([^"'\n]{1,200})["']"""),
    # Where only hunks are known, the name of a pair may lie above the first line.
    ("\n\n\n", r"""\n\n\n[ \t]+value: ["']?([^\s'"]{1,500})"""),
)  # fmt: skip


_Spans = Iterator[tuple[int, int]]


def find_suspects(text: str, path: str = "") -> _Spans:
    """The spans of possible secrets, which may overlap. `path` says whether an unquoted value is a literal or code."""
    reader = _ValueReader(text, path)
    done = swept = 0
    for start, end in _find_names(text):
        if end > done and (suspicion := rate_name(text[start:end])):
            for first, last in reader.read_values(start, end, suspicion):
                done = max(done, last - _REACH)  # a long value is not searched again for names
                yield first, last
            if suspicion == Suspicion.STRONG and end > swept:
                first = max(text.rfind("\n", max(start - _REACH, 0), start) + 1, start - _REACH, swept)
                swept = end + len(text[end : end + _REACH].partition("\n")[0])
                yield from _find_nearby(text, first, swept)
    for call in _TAKES_A_SECRET.finditer(text) if any(hint in text for hint in _CALL_HINTS) else ():
        yield from _find_nearby(text, *call.span(1))
    for hint, form in _UNNAMED:
        if hint in text:
            for found in re.finditer(form, text):
                yield from reader.keep(*found.span(1), Suspicion.STRONG)
    yield from _find_random_runs(text)
    if "kind: Secret" in text or '"Secret"' in text:
        yield from _find_kubernetes_data(text)
    if suffix(path) in ("csv", "tsv"):
        yield from _find_columns(text)


def _find_nearby(text: str, start: int, end: int) -> _Spans:
    """Whatever the syntax, a string that is no plain word is suspect on a line that speaks of a password."""
    for found in _NEARBY.finditer(text[start:end]):
        if could_be_secret(found[1], Suspicion.FAIR):
            yield start + found.start(1), start + found.end(1)


def _find_names(text: str) -> _Spans:
    lowered = text.encode("ascii", errors="replace").lower().decode()  # keeps every offset
    places = []
    for hint in HINTS:
        at = -1
        while (at := lowered.find(hint, at + 1)) >= 0:
            places.append((at, at + len(hint)))
    end = 0
    for at, after in sorted(places):
        if at >= end and (rest := _NAME_END.match(text, after)):
            before = lowered[max(at - 80, 0) : at]
            start, end = at - len(before) + len(before.rstrip("abcdefghijklmnopqrstuvwxyz0123456789_-.")), rest.end()
            # In `db.password.prod = …` all is one name, and in `password.equals(…)` it is not.
            if text.startswith("(", end) and "." in rest[0]:
                end = after + rest[0].rindex(".")
            yield start, end


class _ValueReader:
    """Reads the value that a name is given, in the syntax of any language or configuration file."""

    def __init__(self, text: str, path: str) -> None:
        self._text = text
        self._is_shell, self._is_markup = suffix(path) in _SHELLS, suffix(path) in _MARKUP
        is_code = (is_source(path) and not self._is_shell) or self._is_markup
        self._is_config = bool(path) and not (is_code or is_prose(path))

    def read_values(self, start: int, end: int, suspicion: Suspicion) -> _Spans:
        """The values given to the name between `start` and `end`."""
        text = self._text
        above = text[max(start - _REACH, 0) : start]
        left = above.rpartition("\n")[2]
        if left.endswith("${") and (default := _DEFAULT.match(text, end)):
            yield from self.keep(*default.span(1), suspicion)
        elif re.search(r"<(?:\w+:)?$", left[-20:]) and (element := _ELEMENT.match(text, end)):
            yield from self.keep(*element.span(1), suspicion)
        elif assigns := _ASSIGNS.match(text, end):
            yield from self._read_assigned(assigns, left, text[start:end], suspicion)
        elif text.startswith("(", end):
            yield from self._read_arguments(end + 1, text[start:end], suspicion)
        elif left.endswith(("'", '"', "`", "(:", " :")) and (comma := _NEXT_ARGUMENT.match(text, end)):
            is_key = text[start] == "-" or re.search(rf"\w ?\(\s*{_Q}?$", above[-40:].removesuffix(":"))
            is_code_span = left[-1] == "`" and suspicion < Suspicion.STRONG  # Markdown lists names in this way
            in_a_list = Suspicion.SLIGHT if is_code_span else min(suspicion, Suspicion.FAIR)
            yield from self._read_literal(comma.end(), suspicion if is_key else in_a_list)
            yield from self._read_expression(end + 1, suspicion, depth=1) if is_key and left[-1] != ":" else ()
        elif gap := re.match(r"[ \t]+", text[end : end + 80]):
            yield from self._read_spaced(end + gap.end(), left, text[start:end], suspicion)
        if _LABEL.search(above[-30:]):
            yield from self._read_pair(end, above, start, suspicion)

    def _read_assigned(self, assigns: re.Match[str], left: str, name: str, suspicion: Suspicion) -> _Spans:
        text, at, sign = self._text, assigns.end(), assigns["sign"]
        if self._is_config and sign == ":" and (block := re.match(r"([|>][-+]?)?[ \t]*\r?\n", text[at : at + 20])):
            yield from self._read_block(at + block.end(), len(left), suspicion, is_text=bool(block[1]))
            return
        if heredoc := _HEREDOC.match(text, at):
            yield from self.keep(*heredoc.span(2), suspicion)
        wrapper = _WRAPPER.match(text, at)
        first = wrapper.end() if wrapper else at
        is_tight = sign == "=" and assigns[0] == "="
        in_string = not assigns["closing"] and any(left.count(quote) % 2 for quote in "\"'`")
        # In `"password=" + value` the quote ends a string, and after `if password:` a new statement begins.
        is_closing = in_string and re.match(rf"{_Q}(?:[\s,;)+.%\]]|$)", text[at : at + 6])
        is_next_statement = sign == ":" and not assigns["closing"].strip(")]") and text[at : at + 1] in "\r\n"
        if is_closing or is_next_statement:
            return
        if literal := _LITERAL.match(text, first):
            is_key = re.match(r"\s*(?::|=>)", text[literal.end() : literal.end() + 4]) and "{" in text[at:first]
            yield from () if is_key else self.keep(*_find_contents(literal), suspicion)
            is_list = "[" in text[at:first] and not is_key
            depth = text[at:first].count("(") + ("{" in text[at:first]) + is_list
            yield from self._read_expression(literal.end(), suspicion, depth, is_list=is_list)
            return
        if sign in ("=", ":", ":=", "?=", "=>"):
            is_setting = is_tight and (in_string or name.startswith("-") or left.endswith((";", "?", "&")))
            is_variable = is_tight and name.isupper() and not left.rstrip().endswith(("(", ","))
            yield from self._read_bare(at, left, suspicion, is_literal=is_setting or is_variable, is_tight=is_tight)
        yield from self._read_expression(first if text[at:first].isspace() else at, suspicion)

    def _read_bare(self, at: int, left: str, suspicion: Suspicion, *, is_literal: bool, is_tight: bool) -> _Spans:
        text = self._text
        if text.startswith("${", at):
            name = re.match(r"\$\{[\w.]+", text[at : at + 100])
            if name and (default := _DEFAULT.match(text, at + name.end())):
                yield from self.keep(*default.span(1), suspicion)
            return
        if scheme := re.match(r"(?i)(?:bearer|basic|token|bot|apikey) +", text[at : at + 20]):
            at += scheme.end()
        # `PGPASSWORD=… psql` goes on with a command.
        owns_line = (
            self._is_config
            and not (is_tight and is_literal)
            and not self._is_shell
            and re.fullmatch(r"[\s#;-]*(?:export |set )?[\w./:@-]*", left)
        )
        whole = _REST_OF_LINE if owns_line else _IN_CONNECTION_STRING if is_tight and left.endswith(";") else _BARE
        if not (bare := whole.match(text, at) or _BARE.match(text, at)):
            return
        if not (self._is_config or is_literal):
            looks_generated = bare[0].isalnum() and could_be_secret(bare[0], Suspicion.SLIGHT)
            if _EXPRESSION.fullmatch(bare[0]) and not looks_generated:
                return
            suspicion = min(suspicion, Suspicion.FAIR)
        elif owns_line and suspicion < Suspicion.STRONG:
            bare = _BARE.match(text, at) or bare
        if not re.match(r"[\w.]+\([\"'\w)]|[\[{](?:$|\s|\")", bare[0]):
            yield from self.keep(*bare.span(), suspicion)

    def _read_spaced(self, at: int, left: str, name: str, suspicion: Suspicion) -> _Spans:
        """As in `#define PASSWORD "…"`, `--password …` and `requirepass …`."""
        text = self._text
        if _LITERAL.match(text, at):
            in_string = left.count(text[at]) % 2 or text[at] == "`"
            yield from () if in_string else self._read_literal(at, suspicion)
        elif (bare := _BARE.match(text, at)) and not bare[0].startswith("-"):
            ends_line = text[bare.end() : bare.end() + 1] in "\r\n;"
            is_directive = (
                self._is_config and ends_line and re.fullmatch(r"\s*(?:ENV |ARG |set (?:-\w+ )?|setenv )?", left)
            )
            is_set = self._is_shell and ends_line and "_" in name and " set " in left
            is_flag = name.startswith("-") and not re.fullmatch(r"[A-Z_]+|and|or|is|to|options?|flag", bare[0])
            if is_directive or is_set or is_flag:
                yield from self.keep(*bare.span(), suspicion)
            elif not bare[0].isalpha() and (self._is_config or bare[0].isalnum() or not _EXPRESSION.fullmatch(bare[0])):
                yield from self.keep(*bare.span(), _weaken(suspicion))

    def _read_arguments(self, at: int, name: str, suspicion: Suspicion) -> _Spans:
        """The argument of a setter, or the last of a call such as `login("ann", "…")`."""
        if re.match(r"(?i)_*(?:get|read|load|has|is|find|fetch|ask|prompt|test)", name.rpartition(".")[2]):
            suspicion = Suspicion.SLIGHT
        arguments = re.match(
            rf"\s*(?:[^,()\n]{{1,80}},\s*)?(?=[rb]?{_Q}[^\n]*?{_Q}(?:\.\w+\(\))?\s*\))", self._text[at : at + _REACH]
        )
        if arguments and "," in arguments[0] and re.search(r"(?i)login$|cred|auth(?:entica\w+)?$", name):
            suspicion = Suspicion.STRONG
        if arguments:
            yield from self._read_literal(at + arguments.end(), suspicion)
        yield from self._read_expression(at, suspicion, depth=1)

    def _read_pair(self, end: int, above: str, start: int, suspicion: Suspicion) -> _Spans:
        """The name is itself a value, as in `name: DB_PASSWORD` with `value: …` before or after it."""
        text = self._text
        if after := _PAIRED.match(text, end):
            at = after.end()
        elif before := _PAIRED_BEFORE.search(above):
            at = start - len(above) + before.end()
        else:
            at = end
        if text.startswith(("'", '"', ">") if at == end else ">", at) and text[at - 1] != " ":
            if not self._is_markup and (element := _ELEMENT.match(text, at)):
                yield from self.keep(*element.span(1), suspicion)
        elif at == end:
            return
        elif _LITERAL.match(text, at):
            yield from self._read_literal(at, suspicion)
        elif block := re.match(r"[|>][-+]?\r?\n", text[at : at + 4]):
            column = len(text[max(at - _REACH, 0) : at].rpartition("\n")[2].rstrip()) - len("value:")
            yield from self._read_block(at + block.end(), column, suspicion, is_text=True)
        else:
            left = text[max(at - _REACH, 0) : at].rpartition("\n")[2].rstrip()
            yield from self._read_bare(at, left, suspicion, is_literal=left.strip(" -") == "value:", is_tight=False)

    def _read_block(self, at: int, column: int, suspicion: Suspicion, *, is_text: bool) -> _Spans:
        """What YAML indents below a key: text, a list, or a `value`."""
        key = "" if is_text else r"(?:- +|(?:value|default): +)?+(?![\w\"'./-]+:(?:\s|$)|#)"
        line = re.compile(rf"(?:[ \t]*\r?\n)*+(?:[ \t]{{{column + 1},}}+|[ \t]{{{column}}}(?=- )){key}([^\r\n]+)")
        while found := line.match(self._text, at):
            at = found.end()
            if is_text and suspicion > Suspicion.SLIGHT:
                yield found.span(1)
            else:
                yield from self.keep(*found.span(1), suspicion)

    def _read_expression(self, at: int, suspicion: Suspicion, depth: int = 0, *, is_list: bool = False) -> _Spans:
        """The strings in the rest of an expression. A fallback counts in full; others are mostly names."""
        text, limit = self._text, at + _REACH
        while step := _STEP.search(text[at:limit]):
            start, at = at + step.start(), at + step.end()
            if step["literal"] and (literal := _LITERAL.match(text, start)):
                is_value = is_list or _FALLBACK.search(text[max(start - 80, 0) : start])
                yield from self.keep(*_find_contents(literal), suspicion if is_value else _weaken(suspicion))
                at = literal.end()
            elif step[0] in "([{":
                depth += 1
            elif step[0] in ")]}":
                depth, is_list = depth - 1, False
                if depth < 0:
                    return
            elif not depth and not re.search(
                r"(?:\|\||\?\?|\+)\s*\n|\n\s*(?:\|\||\?\?|\+)",
                text[max(start - 3, 0) : at + 20] if step[0] == "\n" else "",
            ):
                return

    def _read_literal(self, at: int, suspicion: Suspicion) -> _Spans:
        if literal := _LITERAL.match(self._text, at):
            yield from self.keep(*_find_contents(literal), suspicion)

    def keep(self, start: int, end: int, suspicion: Suspicion) -> _Spans:
        value = self._text[start:end]
        if scheme := re.match(r"(?i)(?:bearer|basic|token|bot|apikey) +(?=\S+$)", value):
            start, value = start + scheme.end(), value[scheme.end() :]
            suspicion = Suspicion.STRONG if suspicion > Suspicion.SLIGHT else suspicion
        if default := re.fullmatch(r"\$\{[\w.-]+:[-=]?([^{}]+)\}", value):
            start, end, value = start + default.start(1), end - 1, default[1]
        if could_be_secret(value, suspicion):
            yield start, end


def _weaken(suspicion: Suspicion) -> Suspicion:
    """For a value that stands near the name and is not plainly given to it."""
    return Suspicion.FAIR if suspicion >= Suspicion.HIGH else Suspicion.SLIGHT


def _find_contents(literal: re.Match[str]) -> tuple[int, int]:
    return literal.span("lines" if literal["long"] else "line")


def _find_random_runs(text: str) -> _Spans:
    """Tokens of unknown issuers, and the lines of a key whose first line is out of sight."""
    marks, done = text.encode("ascii", errors="replace").translate(_IN_A_RUN), 0  # far quicker than a pattern
    while (at := marks.find(b"\1" * _SHORTEST_RUN, done)) >= 0 and (run := _RUN.match(text, at)):
        done = run.end()
        if "_" in run[0] and run[0].replace("_", "").isalpha():
            continue
        if looks_random(run[0]):
            lines = _BASE64_LINES.match(text, run.start())
            done = len(text[run.start() : lines.end()].rstrip()) + run.start() if lines else run.end()
            yield run.start(), done
        elif "/" in run[0]:  # the last part of a webhook's address
            last = run[0].rpartition("/")[2]
            if len(last) >= _SHORTEST_RUN and looks_random(last):
                yield run.end() - len(last), run.end()


def _find_kubernetes_data(text: str) -> _Spans:
    """Every value of a Secret, whatever its key is called."""
    start = 0
    for document in text.split("\n---"):
        if re.search(r"""(?m)^[ \t-]*+"?kind"?: ["']?Secret\b""", document):
            for data in re.finditer(r"""(?m)^( *+)"?(?:stringData|data)"?:.*\n((?:\1[ \t].*\n?|\r?\n)+)""", document):
                values = re.compile(
                    r"""(?m)^[ \t]*+(?:["\w.-]++:(?:[ \t]+|(?=\r?$)))?+(?![|>]-?\r?$|\{\{)(\S[^\r\n]*)"""
                )
                for value in values.finditer(document, *data.span(2)):
                    yield start + value.start(1), start + value.end(1)
        start += len(document) + len("\n---")


def _find_columns(text: str) -> _Spans:
    """The cells under a heading such as `password`."""
    ratings: list[Suspicion] = []
    column, is_heading = 0, True
    for cell in re.finditer(r'("[^"]*"|[^,;\t\r\n]*)([,;\t]|\r?\n|)', text):
        if is_heading:
            ratings.append(rate_name(cell[1]))
        elif column < len(ratings) and could_be_secret(cell[1], ratings[column]):
            yield cell.span(1)
        column += 1
        if "\n" in cell[2]:
            if not any(ratings):
                return
            column, is_heading = 0, False
