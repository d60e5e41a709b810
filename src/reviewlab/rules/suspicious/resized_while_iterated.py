"""The rule `resized-while-iterated`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.languages.library import library_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_overwritten, is_reference
from reviewlab.rules.example import new_file, new_method
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileRule, Hit, cite, limit_suspects, quote

_Resize = tuple[n.Node, ParsedFile]


def _find_resizes(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    resizers = library_of(version.document.language).resizers
    changes: list[tuple[n.Node, n.Node]] = [
        (call, call.receiver) for call in function.find(n.Call) if call.name in resizers and call.receiver
    ]
    deleted = (
        item for item in function.find(n.Index) if item.parent and item.parent.grammar_type == "delete_statement"
    )
    changes += [(item, item.owner) for item in deleted]
    changes += [(item, item.owner) for item in function.find(n.Index) if _adds_key(item)]
    for change, collection in limit_suspects(found for found in changes if found[0].enclosing(n.Loop)):
        for loop in change.ancestors():
            if (
                isinstance(loop, n.Loop)
                and _iterates_over(loop, collection)
                and _goes_on(change, loop, function, version)
            ):
                title = f"{quote(change)} changes the size of {quote(collection)} while the loop runs over it"
                exemption = find_exemption(_EXEMPTIONS, (collection, version))
                yield Hit.at(version, change, title, evidence=(cite(version, loop, "the loop"),), exemption=exemption)


def _adds_key(item: n.Index) -> bool:
    """Whether it stores under a string that is built from the loop's own key, and that nothing else looks up."""
    if not isinstance(item.index, n.Template) or not is_overwritten(item) or not (loop := item.enclosing(n.Loop)):
        return False
    key = next(loop.target.find(n.Name), None) if loop.target else None
    is_derived = (
        key and any(name.id == key.id for name in item.index.find(n.Name)) and item.index.text[2:-1] != f"{{{key.id}}}"
    )
    return bool(is_derived) and loop.body.text.count(item.index.text) == 1


def _iterates_over(loop: n.Loop, collection: n.Node) -> bool:
    source = loop.iterable
    if isinstance(source, n.Call) and source.name in ("items", "keys", "values", "keySet", "entrySet"):
        source = source.receiver
    elif isinstance(source, n.Call) and source.name == "enumerate" and source.args:
        source = source.args[0]
    if source is None or source.key != collection.key or not is_reference(collection):
        return False
    # The name may have been given a copy by then.
    return not any(assign.op == "=" and assign.target.key == source.key for assign in loop.body.find(n.Assign))


def _goes_on(change: n.Node, loop: n.Loop, function: n.Function, version: ParsedFile) -> bool:
    """Whether the same run of the loop takes another item after the change."""
    from reviewlab.analysis.cfg.flow import analyse_flow

    if change.enclosing(n.Function) is not loop.enclosing(n.Function) or not (loop.iterable and loop.body.statements):
        return False
    flow = analyse_flow(function, version.document.language).flow_around(change)
    return loop.body in change.ancestors() and flow.reaches(change, change, avoiding=[loop.iterable])


def _allows_changes(resize: _Resize) -> bool:
    collection, version = resize
    lines = version.lines_by_word.get(n.last_name(collection), [])
    return any(word in text for text in lines for word in ("Concurrent", "CopyOnWrite"))


_EXEMPTIONS: list[Exemption[_Resize]] = [
    Exemption(
        "concurrent-collection",
        "the collection is of a kind that may change during a loop",
        _allows_changes,
        new_method("void drop(CopyOnWriteArrayList<Job> jobs)", "for (Job job : jobs) jobs.remove(job);"),
    )
]


RULE = FileRule(
    name="resized-while-iterated",
    summary="A loop adds to or removes from the collection that it runs over.",
    reason="A Python list skips the next item. Its dictionaries and sets, and Java's collections, raise an error.",
    advice="Loop over a copy, or collect the changes and apply them afterwards.",
    confidence=0.85,
    languages=("Python", "Java"),
    needs_whole_file=True,
    exemptions=_EXEMPTIONS,
    check=lambda context: context.find_new(_find_resizes),
    bad=[
        new_file("a.py", "def tag(env):", "    for key in env:", '        env[f"old_{key}"] = 1  <- minor'),
        new_file(
            "jobs.py",
            "def prune(jobs):",
            "    for name, job in jobs.items():",
            "        if job.done:",
            "            del jobs[name]  <- minor",
        ),
        new_method("void prune(List<Job> jobs)", "for (Job job : jobs) if (job.done) jobs.remove(job);  <- minor"),
    ],
    near_misses=[
        new_file("a.py", "def tag(env):", "    for key in env:", '        env[f"{key}"] = 1'),
        new_file("a.py", "def tidy(env):", "    for key in env:", "        env = dict(env)", "        del env[key]"),
        new_file("jobs.py", "def prune(jobs):", "    for job in list(jobs):", "        jobs.remove(job)"),
        new_method("void prune(List<Job> jobs)", "for (Job job : jobs) if (job.done) { jobs.remove(job); break; }"),
    ],
)
