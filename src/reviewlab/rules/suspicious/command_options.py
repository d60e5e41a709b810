"""The rules `option-without-type` and `option-not-defined`, for Python's argparse and optparse."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.languages.formats import read_constant
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_callee
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example, new_file
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit, ProjectContext, ProjectRule, limit_suspects, quote

_ADDERS = ("add_argument", "add_option")
_NAMESPACES = ("args", "opts", "options")
_QUANTITY = Pattern(r"(?i)^(\w+ ){0,3}number of\b|\bin (milli)?seconds\b")
_QUOTED_NAME = Pattern(r"""["']-{0,2}([A-Za-z][\w-]*)["'{%]""")

_Option = tuple[str, ParsedFile]


def _find_untyped(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    for call in function.find(n.Call):
        if call.name not in _ADDERS or any(map(call.keyword, ("type", "choices", "action", "nargs"))):
            continue
        flags = [flag for arg in call.args if (flag := read_constant(arg))]
        if not flags or len(flags) < len(call.args):
            continue
        flag = next((flag for flag in flags if flag.startswith("--")), flags[0])
        name = read_constant(call.keyword("dest")) or flag.lstrip("-").replace("-", "_")
        default = call.keyword("default")
        has_number = isinstance(default, n.Literal) and type(default.value) in (int, float)
        is_described = not read_constant(default) and _QUANTITY.search(read_constant(call.keyword("help")) or "")
        # Without a use in this file, nothing shows that the text is left as it is.
        if (has_number or is_described) and _list_reads(name, version):
            title = f"{quote(flag)} is a number but has no `type`, so a value from the command line is a string"
            exemption = find_exemption(_CONVERSIONS, (name, version))
            yield Hit(version.path, version.side, call.line, call.args[-1].line, title, flag, exemption=exemption)


def _list_reads(name: str, version: ParsedFile) -> list[str]:
    return [line for line in version.lines_by_word.get(name, ()) if re.search(rf"\w\.{name}\b", line)]


def _is_converted(option: _Option) -> bool:
    name, version = option
    return any(re.search(rf"\b(int|float|str|Decimal)\(.*{name}\b", line) for line in version.lines_by_word[name])


_CONVERSIONS: list[Exemption[_Option]] = [
    Exemption(
        "converted-where-used",
        "the code converts the option's value itself",
        _is_converted,
        new_file(
            "cli.py",
            'parser.add_argument("--jobs", default=2)',
            "start(int(parser.parse_args().jobs))",
            "show(args.jobs)",
        ),
    )
]


class _Read(NamedTuple):
    """A new read of `name` from what may be parsed options. `others` are the names that the file also reads there."""

    hit: Hit
    name: str
    others: set[str]


def _collect_reads(context: FileContext) -> Iterator[_Read]:
    version, seen = context.new, set[str]()
    for member in (member for pair in context.pairs if pair.after for member in pair.after.find(n.Attribute)):
        name, owner = member.name, n.last_name(member.owner)
        if owner not in _NAMESPACES or is_callee(member) or name in seen or name.startswith("_"):
            continue
        seen.add(name)
        if not _list_reads(name, context.old):
            others = {other for line in version.lines_by_word[owner] for other in re.findall(rf"{owner}\.(\w+)", line)}
            yield _Read(Hit.at(version, member, f"No option is stored as {quote(name)}"), name, others)


def _check_reads(reads: list[_Read], context: ProjectContext) -> Iterator[Hit]:
    tree = context.project.head
    paths = tree.paths_with([*_ADDERS, *(read.name for read in reads)], ["py"]) if reads else []
    text = "\n".join(texts := [tree.read(path) or "" for path in paths])
    parsers = "\n".join(source for source in texts if any(adder in source for adder in _ADDERS))
    defined = {match[1].replace("-", "_") for match in _QUOTED_NAME.finditer(parsers)}
    # Options may be made in a loop, from a prefix.
    prefixes = tuple(name for name in defined if name.endswith("_"))
    for hit, name, others in reads:
        # The object is known by the options that the file reads from it, or else by a like-named one.
        stem = name.partition("_")[0] + "_"
        is_like_one = others == {name} and any(option.startswith(stem) for option in defined)
        is_namespace = is_like_one or len(others & defined) * 2 >= len(others)
        if is_namespace and name not in defined and not name.startswith(prefixes) and not _is_stored(name, text):
            yield hit


def _is_stored(name: str, text: str) -> bool:
    """Whether some code gives an object this member: by assignment, by its name, as a keyword, or in a class."""
    ways = (
        rf"\.{name} *(:[^=\n]+)?=(?!=)",
        rf"[\"']{name}[\"']",
        rf"[(,]\s*{name}=",
        rf"^(    |\t)(def )?{name} *[:=(]",
    )
    return re.search("|".join(ways), text, re.MULTILINE) is not None


_PARSER = 'parser.add_argument("--out-dir")\nparser.add_argument("--quiet", action="store_true")'

OPTION_WITHOUT_TYPE = FileRule(
    name="option-without-type",
    summary="A command-line option stands for a number, but is parsed as text.",
    reason="It works with its default, and fails or compares wrongly as soon as someone gives the option.",
    advice="Add `type=int` or `type=float`.",
    confidence=0.8,
    cwe=704,
    languages=("Python",),
    needs_whole_file=True,
    exemptions=_CONVERSIONS,
    check=lambda context: context.find_new(_find_untyped),
    bad=[
        new_file("cli.py", 'parser.add_argument("--max-jobs", default=2)  <- minor', "start(args.max_jobs)"),
        new_file("cli.py", 'parser.add_argument("--wait", help="pause in seconds")  <- minor', "sleep(args.wait)"),
    ],
    near_misses=[new_file("cli.py", 'parser.add_argument("--jobs", type=int, default=2)', "start(args.jobs)")],
)

OPTION_NOT_DEFINED = ProjectRule(
    name="option-not-defined",
    summary="Code reads a command-line option under a name that no parser stores it under.",
    reason="Reading it raises `AttributeError`.",
    advice="Use the option's `dest`, or define the option.",
    confidence=0.8,
    languages=("Python",),
    needs_whole_file=True,
    collect=lambda context: limit_suspects(_collect_reads(context)),
    check=_check_reads,
    bad=[Example({"cli.py": _PARSER, "run.py": " def run(args):\n+    save(args.out_path, args.quiet)  <- minor"})],
    near_misses=[
        Example({"cli.py": _PARSER, "run.py": " def run(args):\n+    save(args.out_dir, args.quiet)"}),
        Example({"cli.py": _PARSER + "\nargs.out_path = None", "run.py": "+save(args.out_path, args.quiet)"}),
        Example({"cli.py": _PARSER, "run.py": " def draw(options):\n+    line(options.width, options.colour)"}),
    ],
)
