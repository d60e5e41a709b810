"""Exemptions for a type checker's fault that the code around it expects, or never reaches."""

import posixpath
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from reviewlab.analysis.syntax.lowering import text
from reviewlab.analysis.types.places import find_enclosing, is_evaluated, list_caught, list_conditions
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example, new_file
from reviewlab.rules.exemption import Exemption

if TYPE_CHECKING:
    from reviewlab.analysis.types.faults import NewFault

_PYTHON_VERSION = Pattern(r"(?i:version_info|sys\.(hex)?version|py(thon)?_?ver|(\b|_)(py(thon)?_?\d+|pypy)(\b|_))")
_ENVIRONMENT = Pattern(
    rf"{_PYTHON_VERSION.pattern}|__version__|VERSION|version\w* *[<>]|\bos\.name\b"
    r"|(?i:platform|(\b|_)(win(dows|32)?|linux)(\b|_))"
)
_IGNORED = Pattern(r"#\s*(type|ty|pyright|pyrefly): *ignore|pylint: *disable=.*(no-member|no-name|import-error)")
_PYTHON_2 = Pattern(
    r"(?m)^from __future__ import .*(print_function|division|absolute_import|unicode_literals|with_statement)"
    r"|^(import|from) (six|urllib2|urlparse|StringIO|cPickle|ConfigParser)\b"
    r"|\b(basestring|xrange)\b|\bunicode\(|\A#!.*python2"
)
_PYTHON_2_API = Pattern(
    r"iter(items|keys|values)|has_key|decode|encode|next|message|max(int)|getcwdu|i(zip|map|filter)\w*"
)


def _is_handled(fault: "NewFault") -> bool:
    caught = set(list_caught(fault.source))
    if fault.kind in ("module", "imported name") or find_enclosing(fault.source, "import_from_statement"):
        return not caught.isdisjoint(("ImportError", "ModuleNotFoundError", "Exception", "BaseException"))
    # A catch-all handler only hides any other fault.
    expected = ["AttributeError"] if fault.kind.endswith("attribute") else ["TypeError"]
    if fault.is_too_new or fault.kind == "operation":
        expected = ["AttributeError", "TypeError", "IndexError", "ValueError"]
    return fault.kind != "syntax" and not caught.isdisjoint(expected)


def _is_probed(fault: "NewFault") -> bool:
    name = re.escape(fault.name.rpartition(".")[2] if not fault.call else fault.called_name)
    if name and re.search(rf"""\b(hasattr|getattr|find_spec)\(.*["']{name}["']""", fault.file.text):
        return True
    operands = "|".join(re.escape(text(operand)) for operand in fault.operands)
    test = rf"\b(isinstance|hasattr|callable|type|is[a-z]+)\(({operands})[,)]" if operands else r"signature|argspec"
    return any(re.search(test, condition) for condition in list_conditions(fault.source))


def _depends_on_environment(fault: "NewFault") -> bool:
    is_foreign = fault.is_too_new or not _is_about_own_code(fault)
    # The built-in types are the same on every platform, and with every version of a dependency.
    test = _PYTHON_VERSION if fault.is_of_builtins else _ENVIRONMENT
    return fault.kind != "syntax" and is_foreign and any(map(test.search, list_conditions(fault.source)))


def _is_about_own_code(fault: "NewFault") -> bool:
    if module := fault.module or (fault.kind == "module" and fault.name):
        return fault.modules.find_stem(module, fault.change.path) is not None
    return bool(fault.members.find_classes(fault.owner)) if fault.owner else fault.is_callee_own


def _was_ignored(fault: "NewFault") -> bool:
    number = fault.diagnostic.line
    if not _IGNORED.search(line := fault.file.lines[number - 1]):
        return False
    olds = (old for at, old in fault.change.removed.items() if abs(fault.change.new_line_at(at) - number) <= 3)
    return number not in fault.change.added or any(line.partition("#")[2] in old for old in olds)


def _is_python_2(fault: "NewFault") -> bool:
    if fault.minimum or not _PYTHON_2.search(fault.file.text) or _is_about_own_code(fault):
        return False
    if fault.module:
        return fault.module in ("urllib", "string", "itertools", "sys", "os", "types", "collections", "time", "base64")
    texts_or_views = {"str", "bytes", "map", "filter", "zip", "range", "dict_keys", "dict_values", "dict_items"}
    is_renamed = _PYTHON_2_API.fullmatch(fault.name)
    return bool(is_renamed or (fault.kind != "attribute" and texts_or_views.intersection(fault.classes)))


def _is_left_out_of_stubs(fault: "NewFault") -> bool:
    if fault.is_too_new or fault.is_of_builtins:
        return False
    if fault.kind == "attribute":
        # A project's class may have the name of the one that it wraps.
        is_namesake = re.search(rf"import .*\b{fault.owner} as ", fault.file.text) and fault.classes != ["Self"]
        return fault.name.startswith("_") and bool(
            is_namesake or fault.members.find_family(fault.owner).has_foreign_base
        )
    if _is_about_own_code(fault):
        return False
    if fault.name.startswith("_"):
        return True
    import sysconfig

    stem = Path(sysconfig.get_path("stdlib"), *fault.module.split("."))
    for file in (stem.with_suffix(".py"), stem / "__init__.py") if fault.module else ():
        with suppress(OSError):
            return bool(re.search(rf"(?m)^(def |class |import )?{fault.name}\b *(\(|:|=|$)", file.read_text("latin-1")))
    return False


def _is_generated(fault: "NewFault") -> bool:
    modules, module = fault.modules, fault.module or fault.name
    if (stem := modules.find_stem(module, fault.change.path)) is None:
        return False
    if fault.module and (file := modules.find_file(stem)):
        content = modules.read(file) or ""
        if re.search(r"\b(globals|vars|locals)\(\)|sys\.modules\[|\bexec\(|@(enum\.)?global_enum", content):
            return True
        if not file.endswith("__init__.py"):
            return False
        stem = f"{stem}/{fault.name}"
    return modules.may_be_built(stem) or posixpath.basename(stem).endswith(("_pb2", "_pb2_grpc", "_version"))


HANDLED: Exemption["NewFault"] = Exemption(
    "error-handled",
    "a handler around it expects this very error",
    _is_handled,
    new_file("app.py", "import os", "try:", "    flag = os.O_SECRET", "except AttributeError:", "    flag = 0"),
)
PROBED: Exemption["NewFault"] = Exemption(
    "tested-first",
    "the code tests for the attribute, or the value's class, before it relies on it",
    _is_probed,
    new_file("app.py", "import os", 'if getattr(os, "O_SECRET", None):', "    flag = os.O_SECRET"),
)
ENVIRONMENT_BRANCH: Exemption["NewFault"] = Exemption(
    "version-or-platform-branch",
    "it runs only on some versions or platforms",
    _depends_on_environment,
    new_file("app.py", "import os, platform", 'if platform.system() == "Plan9":', "    flag = os.O_SECRET"),
)
NOT_EVALUATED: Exemption["NewFault"] = Exemption(
    "only-for-type-checkers",
    "it is under `TYPE_CHECKING` or in an annotation that is never evaluated",
    lambda fault: fault.kind != "syntax" and not is_evaluated(fault.source, fault.file),
    new_file("app.py", "import typing", "if typing.TYPE_CHECKING:", "    Size = typing.Sizeable"),
)
IGNORED_BEFORE: Exemption["NewFault"] = Exemption(
    "ignored-before",
    "its line told type checkers to ignore it before the change",
    _was_ignored,
    Example({"app.py": " import os\n-flag = os.O_RDONLY  # type: ignore\n+flag = os.O_SECRET  # type: ignore"}),
)
PYTHON_2: Exemption["NewFault"] = Exemption(
    "python-2",
    "the file is written for Python 2, where this works",
    _is_python_2,
    new_file("app.py", "from __future__ import print_function", "print(dict(size=1).iteritems())"),
)
LEFT_OUT_OF_STUBS: Exemption["NewFault"] = Exemption(
    "left-out-of-stubs",
    "the name is private or undocumented, so its library's stubs would not list it",
    _is_left_out_of_stubs,
    new_file("app.py", "import socket", "timeout = socket._GLOBAL_DEFAULT_TIMEOUT"),
)
GENERATED: Exemption["NewFault"] = Exemption(
    "generated-module",
    "the module is made by a build, or makes its names as it runs",
    _is_generated,
    Example({"codes.py": "globals().update(OK=200)", "app.py": "+import codes\n+status = codes.OK"}),
)

GUARDS = (HANDLED, PROBED, ENVIRONMENT_BRANCH, NOT_EVALUATED, IGNORED_BEFORE, PYTHON_2)
