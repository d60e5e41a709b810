"""Where to start, so as to find every flow that a change to one file may have brought about.

That is in the changed functions and their callers. Callers in other files are sought only for a function whose summary
has become more dangerous: more of what it is given now reaches a sink or its result, or gets past its checks.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator

from reviewlab.analysis.compare.comparison import FileComparison
from reviewlab.analysis.compare.pairing import FunctionPair
from reviewlab.analysis.languages.registry import LANGUAGES, entry_of, languages_with, suffixes_like
from reviewlab.analysis.languages.testcode import TestCode
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.symbols.sources import Sources
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Definition
from reviewlab.analysis.syntax.lowering import block_of
from reviewlab.analysis.taint import guards
from reviewlab.analysis.taint.analyser import EntryPoint, interpret, start_run
from reviewlab.analysis.taint.values import Value
from reviewlab.core.change import Side
from reviewlab.core.paths import suffix
from reviewlab.core.patterns import Pattern
from reviewlab.settings.flow import FlowSettings

Entries = dict[Side, list[EntryPoint]]

_REQUEST_TYPE = Pattern(r"ResponseWriter|(gin|echo)\.Context|Response$")
_ROUTE = Pattern(r"""^[\w.]+\(\s*(\w+ ?= ?)?["']/""")
_CALLER_LEVELS = 3
_MAX_CALLERS = 40
_MAX_FILES = 20  # at each level
_MAX_SUMMARIES = 30
_FUEL_PER_SUMMARY = 500


def list_own(comparison: FileComparison, side: Side, is_wanted: Callable[[str], bool]) -> list[EntryPoint]:
    """One version of the changed functions, and of their callers in the same file, whose text `is_wanted`."""
    file = (comparison.new if side == "new" else comparison.old).symbols
    functions = (pair.after if side == "new" else pair.before for pair in comparison.pairs)
    # Loose statements have no one text.
    changed = [function for function in functions if function and (not function.name or is_wanted(function.text))]
    offsets = {function.offset for function in changed if function.name}
    offsets |= {node.offset for function in changed if not function.name for node in function.body.statements}
    users = (pair[side == "new"] for pair in comparison.shared(_find_own_users))
    wanted = (user for user in users if user.offset not in offsets and is_wanted(user.text))
    return [*(EntryPoint(function, file) for function in changed), *(_start_at(user, file) for user in wanted)]


def find_outside(comparison: FileComparison, settings: FlowSettings) -> Entries:
    """The untouched code of other files that leads to a function which has become more dangerous."""
    file = comparison.new.symbols
    entries: Entries = {"old": [], "new": []}
    if not file.project.layout.can_search:
        return entries
    edited = [pair for pair in comparison.pairs if _has_untouched_callers(pair)]
    worse = [pair for pair in edited[:_MAX_SUMMARIES] if _is_more_dangerous(comparison, pair, settings)]
    names = {name for pair in worse if pair.after for name in _list_names(pair.after, pair.owner, file)}
    names |= {user.name for user in _find_users(file.document.list_definitions("function"), names)}
    homes, seen = [file], {file.path}
    for _ in range(_CALLER_LEVELS):
        paths = [path for path in _search(file, names) if path not in seen and _may_import(file, path, homes)]
        seen.update(paths)
        found = _find_in_files(comparison.sources, paths[:_MAX_FILES], names, entries)
        homes = [entry.file for entry in found]
        # Nothing but the framework calls a handler that it was told of by a decorator.
        names = {entry.function.name for entry in found if not entry.function.decorators} - {""}
    return entries


def find_untouched_views(sources: Sources, template: str) -> Entries:
    entries: Entries = {"old": [], "new": []}
    word, paths = _search_views(sources, template)
    _find_in_files(sources, paths, {word}, entries)
    return entries


def find_views(sources: Sources, template: str) -> Iterator[list[EntryPoint]]:
    """The code that names a template, file by file."""
    word, paths = _search_views(sources, template)
    for file in filter(None, map(sources.symbols("new").file, paths)):
        code = [one for one in file.document.outline if one.kind != "class"]
        yield from filter(None, [[_start_at(user, file) for user in _find_users(code, {word})]])


def _search_views(sources: Sources, template: str) -> tuple[str, list[str]]:
    """The longest word of a template's name, and the files that hold the name in a string."""
    if suffix(template) == "blade":  # only PHP renders it, and PHP is not traced
        return "", []
    stem = template.rpartition("/")[2].partition(".")[0]
    word = max(re.findall(r"\w+", stem), key=len, default="")
    layout, traced = sources.symbols("new").layout, languages_with("flow")
    suffixes = tuple(ending for entry in LANGUAGES if entry.name in traced for ending in entry.suffixes)
    named = re.compile(rf"""["'`/]{re.escape(stem)}[."'`]""")
    paths = [path for path in (word and layout.search(word, suffixes)) or () if named.search(layout.read(path) or "")]
    return word, paths[:_MAX_FILES]


def _has_untouched_callers(pair: FunctionPair) -> bool:
    """Whether a function was edited so that its calls can stay as they are."""
    if not (pair.before and pair.after and pair.after.name):
        return False
    # The framework calls a handler, and its own flows are traced already.
    takes_a_request = any(_REQUEST_TYPE.search(parameter.type) for parameter in pair.after.parameters)
    if (takes_a_request and pair.after.returns in ("", "error", "void")) or any(
        _ROUTE.search(one.text) for one in pair.after.decorators
    ):
        return False
    before, after = ([one for one in function.parameters if one.required] for function in (pair.before, pair.after))
    return pair.before.name == pair.after.name and len(before) == len(after)


def _is_more_dangerous(comparison: FileComparison, pair: FunctionPair, settings: FlowSettings) -> bool:
    assert pair.before and pair.after
    if not (now := _summarise(EntryPoint(pair.after, comparison.new.symbols), settings)):
        return False
    before = _summarise(EntryPoint(pair.before, comparison.old.symbols), settings)
    return any(all(place != known or not earlier <= cleared for known, earlier in before) for place, cleared in now)


def _summarise(entry: EntryPoint, settings: FlowSettings) -> set[tuple[object, frozenset[str]]]:
    """Each place that a function certainly lets input reach, with the kinds of sink that it is safe for by then."""
    run = start_run(entry.file, settings, "argument")
    frame = next(interpret(run, [entry], _FUEL_PER_SUMMARY))
    names = [parameter.name for parameter in entry.function.parameters if parameter.required]
    places: list[tuple[object, Value]] = [("result", value) for _, value in frame.returned]
    places += [((flow.kind, flow.sink), Value((flow.taint,))) for flow in run.flows]
    places += [(("argument", at), frame.variables.get(name, Value())) for at, name in enumerate(names)]
    guards.assume_result(frame, holds=True)
    places += [(("accepted", at), frame.variables.get(name, Value())) for at, name in enumerate(names)]
    taints = ((place, taint) for place, value in places for taint in value.all_taints if taint.is_input)
    return {(place, taint.cleared - {"nosql"}) for place, taint in taints if not taint.uncertainty}


def _search(file: FileSymbols, names: Iterable[str]) -> list[str]:
    layout, suffixes = file.project.layout, suffixes_like(file.path)
    return sorted({path for name in sorted(names) for path in layout.search(name, suffixes) or ()})


def _may_import(file: FileSymbols, path: str, homes: list[FileSymbols]) -> bool:
    """Whether a file is beside one of `homes`, or names one: by its module, its folder, a class or a base of that."""
    if any(posixpath.dirname(path) == posixpath.dirname(home.path) for home in homes):
        return True
    words = set(re.findall(r"[\w-]+", file.project.layout.read(path) or ""))
    for home in homes:
        folder, _, name = home.path.rpartition("/")
        classes = (one.node for one in home.document.list_definitions("class") if isinstance(one.node, n.Class))
        names = {
            name.partition(".")[0],
            folder.rpartition("/")[2],
            *(one for cls in classes for one in (cls.name, *cls.bases)),
        }
        if not words.isdisjoint(names):
            return True
    return False


def _find_in_files(sources: Sources, paths: list[str], names: set[str], entries: Entries) -> list[EntryPoint]:
    """Adds the definitions that use one of `names` and are the same in both revisions. Gives the new ones."""
    old_project, new_project = sources.symbols("old"), sources.symbols("new")
    start = len(entries["new"])
    for path in (path for path in paths if entry_of(path) and not TestCode().includes(path, new_project.layout.read)):
        if (old := old_project.file(path)) and (new := new_project.file(path)):
            for before, after in _pair_users(old, new, names)[: _MAX_CALLERS - len(entries["new"])]:
                entries["old"].append(_start_at(before, old))
                entries["new"].append(_start_at(after, new))
    return entries["new"][start:]


def _start_at(definition: Definition, file: FileSymbols) -> EntryPoint:
    if isinstance(definition.node, n.Function):
        return EntryPoint(definition.node, file)
    body = block_of(definition.source, [definition.build_node()])
    return EntryPoint(n.Function(body.source, "", [], [], body), file)


def _find_own_users(comparison: FileComparison) -> list[tuple[Definition, Definition]]:
    if not comparison.file.before:
        return []
    file = comparison.new.symbols
    changed = ((one, pair.owner) for pair in comparison.pairs for one in (pair.before, pair.after) if one)
    names = {name for function, owner in changed for name in _list_names(function, owner, file)}
    return _pair_users(comparison.old.symbols, file, names)


def _pair_users(old: FileSymbols, new: FileSymbols, names: set[str]) -> list[tuple[Definition, Definition]]:
    """The definitions of a file that use these names and have not changed, in its old version and its new."""
    earlier = {_identify(one): one for one in old.document.outline if one.kind != "class"}
    same = {one: known for one in new.document.outline if (known := earlier.get(_identify(one)))}
    code = [one for one in same if "import" not in one.grammar_type]
    return [(same[user], user) for user in _find_users(code, names)]


def _identify(definition: Definition) -> tuple[str, str]:
    return definition.owner, definition.text.replace("\r", "")


def _list_names(function: n.Function, owner: str, file: FileSymbols) -> Iterator[str]:
    """The names by which other code reaches this function, or these loose statements."""
    if function.name:
        yield owner.rpartition(".")[2] if function.name == file.semantics.constructor else function.name
    else:
        yield from (n.last_name(node.target) for node in function.body.statements if isinstance(node, n.Assign))


def _find_users(definitions: list[Definition], names: set[str]) -> list[Definition]:
    texts = {definition: definition.text for definition in definitions}
    found: list[Definition] = []
    for _ in range(_CALLER_LEVELS):
        near = (definition for definition, text in texts.items() if any(name in text for name in names))
        level = [definition for definition in near if not names.isdisjoint(re.findall(r"\w+", texts[definition]))]
        for definition in level:
            del texts[definition]
        found += level
        names = {definition.name for definition in level}
    return found[:_MAX_CALLERS]
