"""The rule `format-mismatch`."""

import re
from collections.abc import Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.languages.formats import PLACEHOLDER, Format, count_percent_slots, read_constant, read_format
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example, new_file, new_method
from reviewlab.rules.rule import FileRule, Hit, limit_suspects, quote

_NUMERIC_SLOT = Pattern(r"%.*[df]")
_SINGLE = Pattern(r"(?i)(\w*_)?(name|id|title|path|url|text|message|msg|count|e|err|error)")
_ABOUT_FORMATS = Pattern(r"(?i)format|placeholder|template|pattern|contain|includ|\buse\b")
_STRING_TYPES = ("string", "java.lang.String")
_PLAIN_GETTER = Pattern(r"get\w*(Name|Message|Id)|toString|size|length")
_PLAIN_TYPE = Pattern(r"String|int|long|boolean|double|float|char|Integer|Long|Path|File|UUID|(List|Set|Map)<.*>")


def _find_mismatches(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    for call in function.find(n.Call):
        if title := _describe_loose_values(call) or _describe_other_style(call, version):
            yield Hit.at(version, call, title)
        elif found := read_format(call, version.document.language):
            is_short = len(found.arguments) < len(found.slots)
            if title := _describe_mismatch(call, found, version):
                yield Hit.at(version, call, title, severity="major" if is_short and found.formatter.fails else None)
    for operation in function.find(n.Operation):
        if operation.op == "%" and _SINGLE.fullmatch(n.last_name(value := operation.operands[1])):
            slots = count_percent_slots(read_constant(operation.operands[0]) or "")
            is_said = isinstance(operation.parent, n.Call) and _describe_loose_values(operation.parent)
            if slots > 1 and not is_said and not isinstance(value, n.Call):
                yield Hit.at(version, operation, f"The format needs {slots} values, but gets only {quote(value)}")
    for assign in limit_suspects(filter(_stores_a_template, function.find(n.Assign))):
        if _is_never_formatted(assign, function):
            yield Hit.at(version, assign, f"{quote(assign.target)} is never formatted, so its placeholder stays in it")


def _stores_a_template(assign: n.Assign) -> bool:
    return isinstance(assign.target, n.Name) and bool(PLACEHOLDER.search(read_constant(assign.value) or ""))


def _is_never_formatted(assign: n.Assign, function: n.Function) -> bool:
    """Whether the variable elsewhere gets text that is already formatted, and nothing could fill this in."""
    is_finished = False
    for use in (name for name in function.find(n.Name) if name.key == assign.target.key):
        holder = use.parent
        if isinstance(holder, n.Assign) and holder.target is use and holder.op == "=":
            is_finished |= _is_formatted(holder.value)
        elif isinstance(holder, n.Call):
            if use in holder.args[:-1] or holder.keywords:
                return False
        elif not isinstance(holder, n.Jump | n.Template) and not (holder and holder.grammar_type == "list"):
            return False
    return is_finished


def _is_formatted(value: n.Node | None) -> bool:
    if isinstance(value, n.Operation):
        template = read_constant(value.operands[0]) if value.op == "%" else None
    else:
        template = read_constant(value.receiver) if isinstance(value, n.Call) and value.name == "format" else None
    # An escaped placeholder makes another template.
    return template is not None and not re.search(r"%%|\{\{", template)


def _describe_loose_values(call: n.Call) -> str:
    """In `print("%s of %s" % done, total)`, only the first value goes to the format."""
    for at, arg in enumerate(call.args[:-1]):
        if isinstance(arg, n.Operation) and arg.op == "%" and not isinstance(arg.operands[1], n.Collection):
            slots = count_percent_slots(read_constant(arg.operands[0]) or "")
            if slots == len(call.args) - at and not isinstance(call.args[-1], n.Literal | n.Unary):
                return f"Only {quote(arg.operands[1])} goes to a format that needs {slots} values: add parentheses"
    return ""


def _describe_other_style(call: n.Call, version: ParsedFile) -> str:
    """`format` on a named template that is written for `%`."""
    if call.name != "format" or not isinstance(call.receiver, n.Name | n.Attribute):
        return ""
    template = read_constant(getattr(version.symbols.resolve(call.receiver), "value", None)) or ""
    slot = None if "{" in template else re.search(r"%(\(\w+\))?[sd]\b", template)
    return f"`format` does not fill in the {quote(slot[0])} of {quote(call.receiver)}" if slot else ""


def _describe_mismatch(call: n.Call, found: Format, version: ParsedFile) -> str:
    formatter, slots, arguments = found.formatter, found.slots, found.arguments
    callee = quote(n.dotted(call.callee) or call.name)
    foreign = next((match[0] for match in PLACEHOLDER.finditer(found.text) if match[0] not in slots), "")
    if not formatter.style:
        from reviewlab.analysis.symbols.declarations import FunctionSymbol

        if foreign and isinstance(version.symbols.callee(call), FunctionSymbol):
            return ""  # the project's own namesake may well format
        is_final = re.search(r"(Error|Exception|exit)$", call.name) and not _ABOUT_FORMATS.search(found.text)
        if is_final and not arguments and foreign in ("%s", "%d", "%r"):
            return f"Nothing fills in the {quote(foreign)} of this message"
        return f"{callee} does not format, so {quote(foreign)} is shown as it is" if foreign and arguments else ""
    if "%w" in slots and not re.search("Errorf|Wrapf", call.name):
        return f"{callee} does not support `%w`"
    spare = len(arguments) - len(slots)
    for slot, argument in zip(slots, arguments, strict=True) if spare == 0 else ():
        if _NUMERIC_SLOT.fullmatch(slot) and version.symbols.type_of(argument).symbol.external_name in _STRING_TYPES:
            return f"{quote(slot)} is for a number, but {quote(argument)} is a string"
    if spare == 0 or _is_left_to_ruff(found) or (spare > 0 and formatter.takes_extras):
        return ""
    if spare == 1 and formatter.takes_cause and not _is_plain_value(arguments[-1], version):
        return ""
    # Java spreads an array that is the only argument.
    if spare < 0 and formatter.spreads_arrays and len(arguments) == 1 and not _is_plain_value(arguments[0], version):
        return ""
    if spare > 0 and formatter.takes_cause and not slots and not re.search("(?i)slf4j|log4j", version.document.text):
        return ""  # other Java loggers have the same methods, and other placeholders
    if spare > 0 and foreign and not slots:
        return f"{callee} does not take {quote(foreign)} as a placeholder"
    return f"The format of {callee} has {_count(len(slots), 'placeholder')} but {_count(len(arguments), 'argument')}"


def _is_left_to_ruff(found: Format) -> bool:
    """Ruff's checks cover all of Python but spare arguments of `format`, and a log message with no arguments."""
    if not found.formatter.is_linted:
        return False
    if found.formatter.position < 0:
        return len(found.arguments) < len(found.slots)
    return bool(found.arguments) or not PLACEHOLDER.search(found.text)


def _count(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'s' * (number != 1)}"


def _is_plain_value(value: n.Node, version: ParsedFile) -> bool:
    """Whether it is surely neither an exception nor an array."""
    if isinstance(value, n.Literal | n.Operation) or (
        isinstance(value, n.Call) and _PLAIN_GETTER.fullmatch(value.name)
    ):
        return True
    return bool(_PLAIN_TYPE.fullmatch(version.symbols.type_of(value).text))


def _new_go(statement: str) -> Example:
    return new_file("job.go", "package job", "func report(name string, err error) {", f"\t{statement}", "}")


RULE = FileRule(
    name="format-mismatch",
    summary="The placeholders of a message do not match its arguments, or are in a style that the call does not read.",
    reason="The message comes out with a placeholder in it or without a value, or formatting it throws.",
    advice="Give each value one placeholder, in the style of this call.",
    confidence=0.9,
    cwe=628,
    defers_to=("broken-format",),
    check=lambda context: context.find_new(_find_mismatches),
    bad=[
        _new_go('fmt.Printf("job %d", name)  <- minor'),
        new_file("job.py", "def fail(name):", '    raise ValueError("no job named %s", name)  <- minor'),
        new_file("job.py", "def label(name):", '    return "job %s".format(name)  <- minor'),
        new_file("job.py", "def load(name):", '    return import_module("jobs.%s", name)  <- minor'),
        new_file(
            "job.py", "def tag(id):", '    text = "job %s" % id', '    text = "old %s"  <- minor', "    return text"
        ),
        new_file("job.py", "def fail(name):", '    sys.exit("no job named %s")  <- minor'),
        new_file("job.py", "def label(job):", '    return "%s of %s" % (job.name)  <- minor'),
        new_file("job.py", 'LABEL = "job %(id)s"', "def label(id):", "    return LABEL.format(id=id)  <- minor"),
        new_file("job.py", "def warn(name):", '    logger.warning("job %s is late")  <- minor'),
        new_file("job.py", "def show(done, total):", '    print("%d of %d" % done, total)  <- minor'),
        new_method("String label(String name)", 'return String.format("%s of %d", name);  <- major'),
        new_method("String label(String name)", 'return String.format("job {}", name);  <- minor'),
        new_method("void warn(String name, int days)", 'log.warn("{} is late", name, days);  <- minor'),
        new_file("job.js", "console.log('%s of %s', done)  <- minor"),
        _new_go('log.Printf("%s failed: %v", name)  <- minor'),
        _new_go('log.Println("%s failed", name)  <- minor'),
        _new_go('log.Printf("%s failed: %w", name, err)  <- minor'),
    ],
    near_misses=[
        Example(
            {
                "go.mod": "module example.test/shop",
                "log/log.go": "package log\nfunc Fatal(message string, values ...any) {}",
                "job.go": ' package job\n import "example.test/shop/log"\n+func stop() { log.Fatal("%s", id) }',
            }
        ),
        new_file("job.py", "def fail(size):", '    raise ValueError("the label must contain %s")'),
        new_file("job.py", "def tag(id):", '    text = "job %s"', '    text = "(%s)" % (text % id)', "    return text"),
        new_file("job.py", "def show(pair, out):", '    print("%d of %d" % pair, file=out)'),
        new_file("job.py", "def show(share):", '    logger.info("100% done")', '    print("50%", share)'),
        new_method("String label(Object[] values)", 'return String.format("%s of %d%n", values);'),
        new_method("String label(String... values)", 'return String.format("%s of %s", values);'),
        new_method("String label(String name)", 'return String.format("%1$s or %1$s", name);'),
        new_method("void warn(String name, Exception cause)", 'log.warn("{} is late", name, cause);'),
        new_file("job.js", "console.log('%s is done', name, result)"),
        _new_go('log.Printf("%-*s is 100%% done", 8, name)'),
    ],
)
