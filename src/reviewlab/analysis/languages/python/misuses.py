"""Uses of Python's built-in types and standard library that cannot work, whatever the types of the values in them.

Each check yields the node at fault, what is wrong, and whether the line is then sure to fail.
"""

import ast
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.languages.formats import read_constant
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_spread, is_tested

Misuses = Iterator[tuple[n.Node, str, bool]]

_LONGEST_PATTERN = 2000
_FLAG = r"re\.([AIMSX]|ASCII|IGNORECASE|MULTILINE|DOTALL|VERBOSE)\b"
_CLASSES = ("str", "bytes", "int", "float", "bool", "list", "tuple", "dict", "set")
_NOT_JSON = r"datetime\.(datetime|date)\.(now|utcnow|today)|datetime\.timedelta|uuid\.uuid\d|pathlib\.Path|set"
_SINGLE = r"(?i)(?!.*(s|list|tuple|data|row|param|arg|val(ue)?|item|record|entry)_?$).+"  # a name for one value
_READS_TEXT = ("read", "readline", "read_text", "read_bytes", "decode")
_WINDOWS = r"(?i)win(dows|32)|\.exe\b|\bnt\b"  # where a program splits its own command line


def _name_callee(node: n.Node | None, version: ParsedFile) -> str:
    return version.symbols.callee(node).external_name if isinstance(node, n.Call) else ""


def _check_regex(call: n.Call, version: ParsedFile) -> Misuses:
    last = call.args[-1]
    has_flag = re.match(_FLAG, last.text)
    if not has_flag and n.dotted(call.receiver) != "re":
        return
    module, _, name = _name_callee(call, version).rpartition(".")
    before_flags = {"sub": 4, "subn": 4, "split": 3}.get(name, 2)
    if has_flag and (module == "re.compile()" or (module == "re" and 2 < len(call.args) == before_flags)):
        yield last, "is taken for a count or a position here, and not for a flag", False
    # A flag can make any pattern valid.
    if module != "re" or len(call.args) >= before_flags + (name != "compile") or call.keywords:
        return
    with suppress(ValueError, SyntaxError, OverflowError, RecursionError), warnings.catch_warnings(action="ignore"):
        try:
            if len(written := call.args[0].text) < _LONGEST_PATTERN and read_constant(call.args[0]):
                re.compile(ast.literal_eval(f"({written})"))
        except re.error as error:
            # Other errors depend on the version, and may quote the pattern.
            if known := re.match(r"unbalanced \w+|missing \)|nothing to repeat|unterminated character set", error.msg):
                yield call.args[0], f"is not a valid regular expression: {known[0]}", True


def _check_open(call: n.Call, version: ParsedFile) -> Misuses:
    given = call.keyword("mode") or next(iter(call.args[1:]), None)
    mode = read_constant(given) if given else "r"
    if not mode or call.receiver or any(map(is_spread, call.args)) or _name_callee(call, version) != "open":
        return
    if "b" in mode and read_constant(call.keyword("encoding")):
        yield call, "fails, since binary mode takes no encoding", True
    block = call.parent.parent if isinstance(call.parent, n.Assign) else None
    if not (isinstance(block, n.With) and isinstance(call.parent, n.Assign)) or "+" in mode:
        return
    name = call.parent.target.text
    is_rebound = any(assign.target.text == name for assign in block.body.find(n.Assign))
    for use in () if is_rebound else block.body.find(n.Call):
        is_passed = n.dotted(use.receiver) in ("json", "pickle") and any(one.text == name for one in use.args)
        if is_passed or n.dotted(use.receiver) == name:
            if re.fullmatch("write(lines)?|dump" if "r" in mode else "read(lines?)?|load", use.name):
                yield use, f"fails, since the file is open for {'reading' if 'r' in mode else 'writing'} only", True
            elif "b" in mode and n.dotted(use.callee) == "json.dump":
                yield use, "writes text, but the file is open for bytes", True


def _check_join(call: n.Call, version: ParsedFile) -> Misuses:
    for part in call.args[1:]:
        if _is_absolute(part) and not _is_absolute(call.args[0]) and _name_callee(call, version) == "os.path.join":
            yield part, "is an absolute path, so the join drops all that comes before it", False


def _is_absolute(node: n.Node) -> bool:
    return bool(re.match(r"""f?["']/\w""", node.text))


def _check_json(call: n.Call, version: ParsedFile) -> Misuses:
    if call.keyword("default") or call.keyword("cls") or any(map(is_spread, call.args)):
        return
    pending = call.args[:1] if n.dotted(call.receiver) == "json" else []
    while pending:
        value = pending.pop()
        if value.grammar_type in ("dictionary", "list", "tuple"):
            pending += (item.value if isinstance(item, n.KeyValue) else item for item in value.children)
        elif _is_not_json(value, version) and _name_callee(call, version).startswith("json."):
            yield value, "cannot be written as JSON", True


def _is_not_json(value: n.Node, version: ParsedFile) -> bool:
    is_literal = value.grammar_type in ("set", "set_comprehension", "generator_expression")
    return is_literal or bool(re.fullmatch(_NOT_JSON, _name_callee(value, version)))


def _check_next(call: n.Call, version: ParsedFile) -> Misuses:
    value = call.args[0]
    is_view = isinstance(value, n.Call) and value.receiver and value.name in ("keys", "values") and not value.args
    if (is_view or value.grammar_type in ("list", "list_comprehension")) and _name_callee(call, version) == "next":
        yield value, "is not an iterator, so `next` needs `iter` around it", not is_view


def _check_isinstance(call: n.Call, version: ParsedFile) -> Misuses:
    is_class = call.args[0].text in _CLASSES and call.args[-1].text not in ("type", *_CLASSES)
    if is_class and version.symbols.resolve(call.args[0]).external_name:
        yield call, "has its arguments swapped", False
    for kind in call.args[-1].children if call.args[-1].grammar_type == "tuple" else call.args[1:]:
        is_value = isinstance(kind, n.Literal) or kind.text in ("Ellipsis", "...", "NotImplemented")
        if (is_value or kind.grammar_type == "list") and not call.receiver:
            yield kind, "is not a class, so `isinstance` rejects it", False


def _follow(node: n.Node, version: ParsedFile) -> n.Node:
    """What a variable that is set once is set to; otherwise the node itself."""
    value = getattr(version.symbols.resolve(node), "value", None) if isinstance(node, n.Name) else None
    return value if isinstance(value, n.Node) else node


def _check_load(call: n.Call, version: ParsedFile) -> Misuses:
    if n.dotted(call.receiver) != "json" or not isinstance(value := _follow(call.args[0], version), n.Call):
        return
    target = version.symbols.target(value)
    jumps = target.function.find(n.Jump) if target and target.function and not target.is_wrapped else ()
    results = [jump.value for jump in jumps if jump.kind == "return"] or [value]
    if all(isinstance(one, n.Call) and one.receiver and one.name in _READS_TEXT for one in results):
        yield call.args[0], "is text and not a file, so it needs `json.loads`", False


def _check_option(call: n.Call, _: ParsedFile) -> Misuses:
    names = [read_constant(arg) or "" for arg in call.args]
    for arg, name in zip(call.args, names, strict=True) if all(names) and names[0][0] == "-" else ():
        if name[0].isalpha():
            yield arg, "has no leading dash, so `add_argument` rejects it beside an option", False


def _check_affix(call: n.Call, _: ParsedFile) -> Misuses:
    if len(call.args) > 1 and call.receiver and all(map(read_constant, call.args)) and call.receiver.text != "self":
        yield call.args[1], f"is one argument too many for a string's `{call.name}`", False


def _check_suffix(call: n.Call, _: ParsedFile) -> Misuses:
    if re.match(r"""f?["']\w""", call.args[0].text):
        yield call.args[0], "has no leading dot, so `with_suffix` rejects it", False


def _check_setting(call: n.Call, version: ParsedFile) -> Misuses:
    """A default that is no string, for a variable of the environment that is then used as one."""
    default, user = call.args[-1], call.parent
    if not isinstance(default, n.Literal) or not isinstance(default.value, int | float) or len(call.args) != 2:
        return
    is_text = isinstance(user, n.Attribute) or (isinstance(user, n.Call) and user.name == "strtobool")
    if is_text and _name_callee(call, version) in ("os.getenv", "os.environ.get"):
        yield default, "is not a string, so this fails whenever the variable is not set", False


def _check_command(call: n.Call, version: ParsedFile) -> Misuses:
    is_line = re.match(r"""f?["'][a-z][\w-]* \S""", call.args[0].text) and len(call.args) == 1
    is_split = not is_line or call.keyword("shell") or re.search(_WINDOWS, version.document.text)
    if not is_split and _name_callee(call, version).startswith("subprocess."):
        yield call.args[0], "is taken for the name of one program, as there is no shell to split it", False


def _check_sequence(call: n.Call, _: ParsedFile) -> Misuses:
    """One value in brackets, where a sequence of arguments or of a query's parameters belongs."""
    is_query = call.name == "execute" and len(call.args) == 2 and (read_constant(call.args[0]) or "").count("?") == 1
    value = call.args[1] if is_query else call.keyword("args") if call.keyword("target") else None
    if value and _is_in_brackets(value) and (_is_text(value) or re.fullmatch(_SINGLE, n.dotted(value))):
        yield value, "is not a tuple, since its brackets hold no comma", False


def _is_in_brackets(node: n.Node) -> bool:
    return bool(node.source.parent and node.source.parent.type == "parenthesized_expression")


def _is_text(node: n.Node) -> bool:
    if isinstance(node, n.Call) and node.name == "format" and node.receiver:
        return _is_text(node.receiver)
    return node.grammar_type == "string"


_CHECKS: dict[str, Callable[[n.Call, ParsedFile], Misuses]] = {
    **dict.fromkeys(("compile", "search", "match", "fullmatch", "findall", "finditer", "sub", "split"), _check_regex),
    **dict.fromkeys(("run", "call", "check_call", "check_output", "Popen"), _check_command),
    **dict.fromkeys(("startswith", "endswith", "strip", "lstrip", "rstrip"), _check_affix),
    **dict.fromkeys(("dump", "dumps"), _check_json),
    **dict.fromkeys(("getenv", "get"), _check_setting),
    "open": _check_open,
    "load": _check_load,
    "add_argument": _check_option,
    "join": _check_join,
    "next": _check_next,
    "isinstance": _check_isinstance,
    "with_suffix": _check_suffix,
}


def find_misuses(function: n.Function, version: ParsedFile) -> Misuses:
    for call in function.find(n.Call):
        if call.args and call.name in _CHECKS:
            yield from _CHECKS[call.name](call, version)
        if call.keywords or call.name == "execute":
            yield from _check_sequence(call, version)
    for operation in function.find(n.Operation):
        left, right = operation.operands[0], operation.operands[-1]
        if operation.op == "/" and _is_absolute(right):
            yield right, "is an absolute path, so `/` drops all that comes before it", False
        elif operation.op in ("==", "!=", "in", "not in") and len(operation.operands) == 2:
            yield from _check_case(left, right, operation.op)
        elif operation.op in ("<", "<=", ">", ">=") and right.grammar_type == "integer" and is_tested(operation):
            # An array can be compared with a number, but the result cannot be tested.
            value = _follow(left, version)
            is_slice = isinstance(value, n.Index) and value.index.grammar_type == "slice"
            if is_slice or (isinstance(value, n.Call) and value.name in ("split", "splitlines", "findall", "keys")):
                yield left, "is a sequence, and cannot be compared with a number", False
    for spread in filter(is_spread, function.find(n.Unary)):
        value = spread.operand
        for option in (value.then, value.otherwise) if isinstance(value, n.Conditional) else (value,):
            if _is_text(option) and _is_in_brackets(option):
                yield option, "is spread letter by letter, since its brackets hold no comma", False
    for loop in function.find(n.Loop):
        yield from _check_pairs(loop, version)


def _check_case(left: n.Node, right: n.Node, operator: str) -> Misuses:
    for cased, other in ((left, right), (right, left)):
        if isinstance(cased, n.Call) and cased.receiver and cased.name in ("lower", "upper") and not cased.args:
            # `x.lower() in "Abc"` looks for a part of the constant.
            constant = read_constant(other) if other is left or "in" not in operator else None
            if constant and "\\" not in constant and getattr(constant, cased.name)() != constant:
                yield other, f"never matches a string in {cased.name} case", False


def _check_pairs(loop: n.Loop, version: ParsedFile) -> Misuses:
    """A loop with two variables over a dictionary whose keys are strings, or with a variable named for its values."""
    targets = loop.target.items if isinstance(loop.target, n.Collection) else []
    if len(targets) == 2 and isinstance(loop.iterable, n.Name | n.Attribute):
        found = version.symbols.type_of(loop.iterable)
        value = getattr(version.symbols.resolve(loop.iterable), "value", None)
        is_written = isinstance(value, n.Node) and value.grammar_type.startswith("dictionary")
        is_table = is_written or re.search(r"(?i)\b(dict|mapping)$", found.symbol.external_name)
        has_plain_keys = found.argument(0).symbol.external_name == "str" or targets[1].text in ("v", "val", "value")
        if (is_table and has_plain_keys) or _is_tested_for_dict(loop.iterable):
            yield loop.iterable, "is a dictionary, so without `.items()` the loop unpacks its keys", False


def _is_tested_for_dict(value: n.Node) -> bool:
    for block in value.ancestors():
        branch = block.parent if isinstance(block.parent, n.If) else None
        if branch and branch.then is block and branch.condition.text == f"isinstance({value.text}, dict)":
            return not any(assign.target.key == value.key for assign in block.find(n.Assign))
    return False
