"""The rules that report what the type checker finds in Python. `analysis.types` says which diagnostics count."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from reviewlab.analysis.compare.change_index import strip_whitespace
from reviewlab.analysis.syntax.lowering import line as first_line
from reviewlab.analysis.syntax.lowering import text
from reviewlab.analysis.syntax.nodes import last_line
from reviewlab.core.finding import Evidence
from reviewlab.rules.example import Example, new_file
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.interfaces import _dynamic_type_exemptions as dynamics
from reviewlab.rules.interfaces import _guard_exemptions as guards
from reviewlab.rules.repeats import merge_repeats
from reviewlab.rules.rule import Hit, ProjectContext, ProjectRule, quote

if TYPE_CHECKING:
    from reviewlab.analysis.types.faults import NewFault

_LONGEST_SPAN = 10
_MAX_CITED = 5
_BESIDE_THE_PACKAGE = r"(docs?(_\w+)?|examples?|samples?|demos?|benchmarks?|scripts|tools|\.\w+)/"
_CREDIBLE = (3, 8)  # an older minimum has often been forgotten, and not meant


class _Verdict(NamedTuple):
    """A fault in words. It `is_certain` if the line fails whatever the declared types and installed versions."""

    title: str
    is_certain: bool
    evidence: tuple[Evidence, ...] = ()


def _judge_attribute(fault: "NewFault") -> _Verdict:
    if fault.module:
        return _Verdict(f"Module {quote(fault.module)} has no attribute {quote(fault.name)}", fault.is_module_known)
    classes = fault.members.find_classes(fault.owner)
    evidence = [Evidence("the class", found.path, line := first_line(found.source), line) for found in classes[:1]]
    # A library's class may have subclasses that we cannot see, and an assignment from outside may be to this.
    is_closed = bool(classes) and all(binding.owner for binding in fault.members.list_bindings(fault.name))
    # A base class may be one part of an object whose other parts are put together where we do not look.
    if is_closed and fault.classes == ["Self"] and fault.is_known_attribute:
        is_closed = not fault.members.find_family(fault.owner).descendants
    # Whether a stream gives text or bytes hangs on flags that ty may not follow.
    is_plain = fault.is_of_builtins and not fault.is_declared and fault.name not in ("decode", "encode")
    is_plain &= fault.owner != "Exception"
    # A descriptor or a decorator may turn a stored value into one of the project's classes that has the name.
    is_plain &= not (any(one.type == "attribute" for one in fault.origins) and fault.members.list_bindings(fault.name))
    is_certain = (is_plain or is_closed) and not fault.is_partly_known
    is_certain &= not (fault.is_declared and fault.is_known_attribute)
    subject = f"The bases of {quote(fault.owner)} have" if "<super" in fault.types[0] else f"{quote(fault.owner)} has"
    return _Verdict(f"{subject} no attribute {quote(fault.name)}", is_certain, tuple(evidence))


def _judge_import(fault: "NewFault") -> _Verdict:
    if fault.module:
        return _Verdict(f"Module {quote(fault.module)} has no {quote(fault.name)} to import", fault.is_module_known)
    if fault.modules.find_stem(fault.name, fault.change.path) is None:
        from reviewlab.analysis.types.certainty import find_full_name

        if full_name := find_full_name(fault):
            return _Verdict(f"{quote(fault.name)} can only be imported as {quote(full_name)}", False)
        return _Verdict(f"{quote(fault.name)} seems to misspell the project's own package", False)
    return _Verdict(f"The project has no module {quote(fault.name)}", True)


def _judge_call(fault: "NewFault") -> _Verdict:
    title = fault.diagnostic.message
    if fault.kind == "overloads":
        title = f"No form of {quote(fault.callee)} takes this number of arguments, or these keywords"
    is_known = fault.is_callee_own or not fault.has_dependencies
    return _Verdict(re.sub(r"bound method |function |\.__new__", "", title), is_known and fault.kind != "argument type")


def _judge_operation(fault: "NewFault") -> _Verdict:
    title = re.sub(
        r"^Method `__getitem__`.* type (`.*`)$", r"\1 cannot be indexed by a string", fault.diagnostic.message
    )
    for written, name in zip(fault.types, fault.classes, strict=True):
        title = title.replace(f"`{written}`", quote(name))
    return _Verdict(
        re.split(r" with no `| `tuple\[| on object of type `[^`]*`:", title)[0],
        fault.is_of_builtins and not fault.is_declared,
    )


def _judge_version(fault: "NewFault") -> _Verdict:
    minimum = fault.minimum
    assert minimum
    syntax = re.match(r"Cannot \w+ (.*) on Python", fault.diagnostic.message)
    named = fault.call or ".".join(filter(None, [fault.module, fault.name])) or fault.text
    subject = syntax[1] if syntax else quote(named if isinstance(named, str) else text(named))
    needed = f"Python {fault.needed_version}" if fault.needed_version else "a newer Python"
    title = "The use of {} needs {}, but the project supports {}.{}".format(subject, needed, *minimum.version)
    # A script beside the package may be meant for its developers' newer Python. A method is known only by name.
    is_named = bool(fault.module) or fault.kind in ("module", "syntax", "later addition")
    is_shipped = fault.is_in_package or fault.kind == "syntax"
    is_certain = is_shipped and is_named and not fault.name.startswith(".") and minimum.version >= _CREDIBLE
    return _Verdict(title, is_certain, (Evidence("the minimum version", minimum.path, minimum.line, minimum.line),))


def _is_beside_the_package(fault: "NewFault") -> bool:
    root = posixpath.dirname(fault.minimum.path) if fault.minimum else ""
    return re.match(_BESIDE_THE_PACKAGE, fault.change.path.removeprefix(root).lstrip("/")) is not None


def _judge_uncalled(fault: "NewFault") -> _Verdict:
    if not fault.callee:
        return _Verdict(f"{quote(fault.text)} returns a tuple, so this condition is always true", False)
    return _Verdict(f"{quote(fault.text)} is not called, so this condition is always true", False)


def _build_hit(faults: Sequence["NewFault"], verdict: _Verdict, exemption: str) -> Hit:
    """One hit for all of a file's reports of a fault. It is on the first that the change wrote."""
    fault, *others = sorted(faults, key=lambda fault: fault.diagnostic.line not in fault.change.added)
    path, start, end = fault.change.path, fault.diagnostic.line, fault.diagnostic.line
    if fault.call and last_line(fault.call) - first_line(fault.call) <= _LONGEST_SPAN:
        start, end = first_line(fault.call), last_line(fault.call)
    elif start not in fault.change.added:
        # The change broke this line by giving its variable another value.
        start = end = next((line for line in map(first_line, fault.origins) if line in fault.change.added), start)
    lines = sorted({other.diagnostic.line for other in (fault, *others)} - set(range(start, end + 1)))[:_MAX_CITED]
    cited = (Evidence("it fails here", path, line, line, fault.file.lines[line - 1].strip()) for line in lines)
    definition = fault.file.document.definition_at(fault.diagnostic.line)
    # Not ty's message or code: a dismissal must outlive a release that rewords them.
    identity = f"{definition.name if definition else ''} {fault.name} {strip_whitespace(fault.text)}"
    severity, evidence = "major" if verdict.is_certain else "minor", (*verdict.evidence, *cited)
    details: dict[str, Any] = {"severity": severity, "evidence": evidence, "exemption": exemption}
    quoted = fault.text if start <= fault.diagnostic.line <= end else fault.file.lines[start - 1].strip()
    return Hit(path, "new", start, end, verdict.title, identity, quoted, **details)


def _name_cause(fault: "NewFault") -> tuple[object, ...]:
    """What is equal for the faults that one edit would mend: all the uses of a wrong value, or of a wrong name."""
    if fault.kind == "module" and fault.name.startswith("."):
        return (re.sub(r"\w.*", "", fault.name),)  # a dot too few breaks them all
    is_of_a_variable = fault.kind == "attribute" and fault.origins != fault.operands
    if is_of_a_variable and fault.diagnostic.line not in fault.change.added:
        return tuple(fault.origins)
    return tuple(map(text, fault.operands)) if fault.kind == "operation" else fault.key


def _make_rule(
    kinds: Sequence[str],
    judge: Callable[["NewFault"], _Verdict],
    exemptions: Sequence[Exemption["NewFault"]],
    **fields: Any,
) -> ProjectRule[None]:
    def check(_: list[None], context: ProjectContext) -> Iterator[Hit]:
        groups: dict[tuple[object, ...], list[NewFault]] = defaultdict(list)
        calls = set()
        for fault in context.type_faults:
            # A misspelt keyword is both unknown and missing.
            if ("too new" if fault.is_too_new else fault.kind) in kinds and (fault.call or fault) not in calls:
                calls.add(fault.call or fault)
                groups[find_exemption(exemptions, fault), fault.change.path, fault.owner, _name_cause(fault)].append(
                    fault
                )
        hits = {
            _build_hit(faults, judge(faults[0]), str(exemption)): faults[0]
            for (exemption, *_), faults in groups.items()
        }
        # Two files that misuse a string, or lack a neighbour of one name, have two faults.
        local = {hit for hit, fault in hits.items() if fault.is_of_builtins or fault.name.startswith(".")}
        yield from merge_repeats(hits, lambda hit: hit.path + hit.identity if hit in local else hit.title)

    fields = {"severity": "major", "confidence": 0.9, "languages": ("Python",), **fields}
    return ProjectRule(needs_types=True, needs_whole_file=True, exemptions=exemptions, check=check, **fields)


_ORDER = " class Order:\n     def __init__(self):\n         self.tags = []\n"
_DATES = {"shop/__init__.py": '"""A shop."""', "shop/dates.py": "def months(count, zone):\n    return [zone] * count"}
_SUPPORTS_3_8 = {"pyproject.toml": '[project]\nrequires-python = ">=3.8"', "shop/__init__.py": '"""A shop."""'}

_NOT_SHIPPED: Exemption["NewFault"] = Exemption(
    "not-shipped",
    "it is an example or a developer's script, to which the package's minimum version need not apply",
    _is_beside_the_package,
    Example({**_SUPPORTS_3_8, "examples/config.py": "+import tomllib"}),
)

MISSING_ATTRIBUTE = _make_rule(
    ["attribute", "module attribute"],
    _judge_attribute,
    [
        *guards.GUARDS,
        guards.LEFT_OUT_OF_STUBS,
        guards.GENERATED,
        dynamics.SUBCLASS,
        dynamics.MIXIN,
        dynamics.DYNAMIC_ATTRIBUTES,
        dynamics.TRANSFORMED,
        dynamics.ASSIGNED_FROM_OUTSIDE,
        dynamics.FIRST_VALUE,
        dynamics.ANNOTATION,
    ],
    name="missing-attribute",
    summary="Code uses an attribute that its object, class or module does not have.",
    reason="Python raises `AttributeError` as soon as this line runs.",
    advice="Fix the attribute's name, or define it.",
    defers_to=["caller-left-behind", "null-dereference", "missing-await"],
    bad=[
        Example({"app.py": f"{_ORDER}+    def label(self):\n+        return self.tag  <- major"}),
        Example({"app.py": f"{_ORDER}+    def add(self, tag):\n+        self.tags.push(tag)  <- major"}),
        Example(
            {"app.py": f"{_ORDER}-        self.size = 1\n     def weigh(self):\n         return self.size  <- major"}
        ),
        Example({"app.py": ' def tags():\n-    text = ""\n+    text = []  <- major\n     return text.split()'}),
        Example(
            {
                **dict.fromkeys(("shop/__init__.py", "shop/cart.py", "shop/dates.py", "shop/prices.py"), "RATE = 1"),
                "shop/main.py": " import cart, dates, prices\n+print(prices.TAX)  <- major",
            }
        ),
        Example({**_DATES, "old.py": ' from shop import dates\n print "Python 2"\n+dates.years()  <- major'}),
        Example({**_DATES, "app.py": " import shop\n+shop.dates.years()  <- major"}),
        new_file("app.py", "import datetime", "started = datetime.now()  # type: ignore  <- major"),
        new_file("app.py", "def shout(name: str):", "    return name.uppercase()  <- minor"),
        new_file("app.py", "try:", "    input()", "except Exception as error:", "    print(error.code)  <- minor"),
        new_file("app.py", "import requests", "print(requests.get(input()).body)  <- minor"),
        new_file("app.py", "import pydantic", "class Tag(pydantic.BaseModel): ...", "print(Tag().name)  <- major"),
    ],
    near_misses=[
        Example({"app.py": f"{_ORDER}-    def label(self):\n+    def title(self):\n         return self.tag"}),
        Example({"shop/__init__.py": "RATE = 1", "shop/yaml.py": "RATE = 1", "shop/a.py": "+import yaml\n+yaml.load"}),
        Example({**_DATES, "shop/__init__.py": "dates = eval(input())", "a.py": " import shop\n+shop.dates.years()"}),
        Example({"old.py": ' import os\n print "Python 2"\n+os.tmpnam()'}),
        new_file("app.py", "from orm import Model", "class Order(Model):", "    def tag(self):", "        self.save()"),
        new_file(
            "app.py",
            "import ftplib",
            "class Loud:",
            "    def greet(self): return self.welcome",
            "class FTP(Loud, ftplib.FTP): ...",
        ),
        Example({"log.py": "import logging\nsetattr(logging, input(), 5)", "a.py": "+import logging\n+logging.TRACE"}),
    ],
)

BROKEN_IMPORT = _make_rule(
    ["module", "imported name"],
    _judge_import,
    [*guards.GUARDS, guards.LEFT_OUT_OF_STUBS, guards.GENERATED, dynamics.ASSIGNED_FROM_OUTSIDE],
    name="broken-import",
    summary="An import names a module of the project, or a name in a module, that does not exist.",
    reason="Python raises `ImportError` as soon as this line runs, which is most often when the program starts.",
    advice="Fix the name, or add the file that is missing.",
    defers_to=["caller-left-behind"],
    bad=[Example({**_DATES, "shop/ages.py": "+from shop.dates import years  <- major"})],
    near_misses=[
        new_file("app.py", "from a_dependency import anything"),
        Example({"compat.py": "from a_dependency import *", "app.py": "+from compat import anything"}),
    ],
)

WRONG_ARGUMENTS = _make_rule(
    ["arguments", "overloads", "argument type"],
    _judge_call,
    [*guards.GUARDS, dynamics.REPLACED, dynamics.NOT_ENFORCED, dynamics.FIRST_VALUE, dynamics.ANNOTATION],
    name="wrong-arguments",
    summary="A call does not fit the signature of what it calls.",
    reason="Python raises `TypeError` as soon as this call runs.",
    advice="Pass what the signature asks for.",
    cwe=628,
    defers_to=["caller-left-behind", "missing-await"],
    bad=[
        Example({**_DATES, "shop/ages.py": "+from shop.dates import months\n+year = months(12)  <- major"}),
        Example({**_DATES, "shop/ages.py": "+from .dates import months\n+year = months(12, tz=0)  <- major"}),
        new_file("app.py", "def label(first, last):", '    return " ".join(first, last)  <- major'),
        new_file(
            "a.py",
            "import abc",
            "class A(abc.ABC):",
            "    @abc.abstractmethod",
            "    def f(self): ...",
            "A()  <- major",
        ),
        new_file("app.py", "sizes = filter(size for size in [0, 1])  <- major"),
        new_file("app.py", "import json", 'settings = json.loads({"debug": True})  <- minor'),
    ],
    near_misses=[Example({**_DATES, "shop/ages.py": "+from shop.dates import months\n+year = months(*[12, 0])"})],
)

UNSUPPORTED_OPERATION = _make_rule(
    ["operation"],
    _judge_operation,
    [*guards.GUARDS, dynamics.TRANSFORMED, dynamics.FIRST_VALUE, dynamics.ANNOTATION],
    name="unsupported-operation",
    summary="A value is called, iterated, unpacked, indexed or combined in a way that its type does not allow.",
    reason="Python raises an error, most often `TypeError`, as soon as this line runs.",
    advice="Convert the value, or use the one that was meant.",
    cwe=704,
    defers_to=["caller-left-behind", "null-dereference", "broken-format", "missing-await"],
    bad=[
        new_file("app.py", "def label(items):", '    return "Items: " + len(items)  <- major'),
        new_file("app.py", "def first(rows):", "    rows = list(rows).sort()", "    return rows[0]  <- major"),
        new_file("app.py", "import pprint", "pprint(input())  <- minor"),
        Example({**_DATES, "app.py": "+from shop import dates\n+dates(1)  <- minor"}),
        new_file("app.py", 'print(("Items ")("sold"))  <- major'),
        new_file("app.py", "def size():", "    return 3, 4", "width, height, depth = size()  <- minor"),
        new_file("app.py", "from pathlib import Path", 'backup = Path(input()) + ".old"  <- minor'),
        new_file("app.py", "import os, time", "age = time.time() - os.stat(input())  <- minor"),
        new_file("app.py", "class Tag: ...", 'print(Tag()["name"])  <- minor'),
        new_file("app.py", "class Tag: ...", "def label(tag: Tag):", '    return tag["name"]  <- minor'),
        new_file("app.py", "def names(text):", '    return str(text).split()["name"]  <- major'),
        new_file("app.py", "class Tag:", "    @property", "    def name(self): ...", "Tag().name = 1  <- minor"),
    ],
    near_misses=[
        new_file("app.py", "def label(count):", '    return "Items: " + count'),
        Example({"tag.py": "import sys\nsys.modules[__name__] = print", "app.py": "+import tag\n+tag(1)"}),
    ],
)

NEEDS_NEWER_PYTHON = _make_rule(
    ["too new"],
    _judge_version,
    [*(guard for guard in guards.GUARDS if guard is not guards.PYTHON_2), _NOT_SHIPPED],
    name="needs-newer-python",
    summary="Code uses syntax or a part of the standard library that the project's oldest supported Python lacks.",
    reason="On that version, the module fails to import, or this line fails when it runs.",
    advice="Use the older form, or raise the project's minimum version.",
    cwe=1103,
    bad=[
        Example({**_SUPPORTS_3_8, "shop/config.py": "+import tomllib  <- major"}),
        Example({**_SUPPORTS_3_8, "shop/config.py": "+def load() -> list[dict]: ...  <- major"}),
        Example({**_SUPPORTS_3_8, "shop/config.py": "+def load(path: str | None): ...  <- major"}),
        Example({**_SUPPORTS_3_8, "app.py": "+match input():  <- major\n+    case _: ..."}),
        Example({**_SUPPORTS_3_8, "shop/config.py": '+print(f"{input("Name")}")  <- major'}),
        Example({"Dockerfile": "FROM python:3.11-slim", "app.py": '+print(f"{input("Name")}")  <- major'}),
        Example({**_SUPPORTS_3_8, "release.py": '+tag = input().removeprefix("v")  <- minor'}),
    ],
    near_misses=[
        new_file("app.py", "import tomllib"),
        Example({**_SUPPORTS_3_8, "shop/config.py": "+from __future__ import annotations\n+sizes: list[int] = []"}),
        Example({**_SUPPORTS_3_8, "app.py": "+import sys\n+if sys.version_info >= (3, 11):\n+    import tomllib"}),
    ],
)

FUNCTION_NOT_CALLED = _make_rule(
    ["uncalled"],
    _judge_uncalled,
    [guards.IGNORED_BEFORE, dynamics.REPLACED],
    name="function-not-called",
    summary="A condition tests a function itself and not its result, or a whole tuple and not the flag in it.",
    reason="Both are always true, so the condition decides nothing.",
    advice="Call it, or test the value that was meant.",
    severity="minor",
    confidence=0.8,
    cwe=480,
    bad=[
        new_file("app.py", "from pathlib import Path", 'if Path("a.txt").exists:  <- minor', "    print(1)"),
        new_file("app.py", "def check(word): return bool(word), word", "if check(input()):  <- minor", "    print(1)"),
    ],
    near_misses=[new_file("app.py", "def run(hook=None):", "    if hook:", "        hook()")],
)
