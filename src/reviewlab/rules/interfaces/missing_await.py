"""The rule `missing-await`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import has_raise, is_await
from reviewlab.core.finding import Fix, Severity
from reviewlab.core.text import count, find_words
from reviewlab.rules.example import Example, new_file
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.interfaces._new_calls import cite_signature, find_name_line
from reviewlab.rules.repeats import merge_repeats
from reviewlab.rules.rule import FileContext, FileRule, Hit, cite, quote, replace_node

if TYPE_CHECKING:
    from reviewlab.analysis.promises import PromiseUses, Use

_MAX_SHOWN = 5
_DOUBTFUL = ("returned", "unguarded", "floating")
_MISTAKES = {
    "tested": "is tested, and is always true",
    "compared": "is compared in place of its result",
    "read": "is used as if it were its result",
    "passed": "is passed in place of its result",
    "dropped": "is never awaited, so it does not run",
    "returned": "is returned, so the caller's `await` does not run it",
    "unguarded": "is not awaited, so the `try` around it cannot catch its failure",
    "floating": "is not awaited, so this async function reports success before the work is done",
}


def check(context: FileContext) -> Iterator[Hit]:
    words = find_words("\n".join(context.file.added.values()))

    def find(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
        for call in function.find(n.Call):
            variable = n.dotted(call.parent.target) if isinstance(call.parent, n.Assign) else ""
            if version.side == "old" or variable in words or context.adds_any(range(call.line, call.end_line + 1)):
                yield from _check_call(call, version)

    hits = list(context.find_new(find))
    yield from (hit for hit in hits if hit.severity != "minor")
    yield from merge_repeats(hit for hit in hits if hit.severity == "minor")
    for pair in context.pairs:
        if pair.before and pair.after and "async" in set(pair.after.modifiers) - set(pair.before.modifiers):
            yield from _check_callers(pair.after, context, {(hit.path, hit.line) for hit in hits})


def _check_call(call: n.Call, version: ParsedFile) -> Iterator[Hit]:
    from reviewlab.analysis.promises import PromiseUses

    promises = PromiseUses(version.symbols)
    if call.name in promises.rules.predicate_takers and call.receiver and call.args:
        yield from _check_predicate(call, call.receiver, promises, version)
    if call.name == promises.rules.visitor and call.args and _waits_in_vain(call, call.args[0]):
        title, line = f"{quote(call.name)} does not wait for its async callback", find_name_line(call)
        yield Hit(version.path, version.side, line, line, title, call.callee.key, quote=call.name, severity="minor")
    if mistake := promises.find_mistake(call):
        yield _build_hit(call, mistake, promises.rules.noun, version)


def _check_callers(function: n.Function, context: FileContext, reported: set[tuple[str, int]]) -> Iterator[Hit]:
    """The old calls of a function that has just become asynchronous."""
    from reviewlab.analysis.promises import find_mistaken_callers

    evidence = []
    for file, call, mistake in find_mistaken_callers(context.new.symbols, function):
        line = find_name_line(call)
        is_new = context.change_index.added.has_lines(file.document.lines[line - 1])
        if mistake.kind not in _DOUBTFUL and not is_new and (file.path, line) not in reported:
            evidence.append(cite(file, line, f"what it gives {_MISTAKES[mistake.kind]}"))
    if evidence:
        name, line = function.name, function.line + function.text.partition("async")[0].count("\n")
        title = f"{quote(name)} is now asynchronous, but is not awaited in {count(len(evidence), 'place')}"
        yield Hit(
            context.path, "new", line, line, title, identity=name, quote=name, evidence=tuple(evidence[:_MAX_SHOWN])
        )


def _build_hit(call: n.Call, mistake: "Use", noun: str, version: ParsedFile) -> Hit:
    target, line = version.symbols.target(call), find_name_line(call)
    evidence = cite_signature(target, "is asynchronous") if target else ()
    if mistake.node not in (call, *call.ancestors()):
        evidence += (cite(version, mistake.node, "uses it"),)
    severity: Severity = "minor" if mistake.kind in _DOUBTFUL else "major"
    is_unguarded = mistake.kind in ("unguarded", "floating") and target and target.function
    return Hit(
        version.path, version.side, line, line, f"The {noun} from {quote(call.callee)} {_MISTAKES[mistake.kind]}",
        identity=call.callee.key,
        quote=call.name,
        severity=severity,
        evidence=evidence,
        fix=_insert_await(call, version),
        exemption=find_exemption([_CATCHES_ITS_OWN], target.function) if is_unguarded and target else "",
    )  # fmt: skip


def _insert_await(call: n.Call, version: ParsedFile) -> Fix | None:
    function = call.enclosing(n.Function)
    if not function or not function.is_async or isinstance(call.parent, n.With):
        return None
    if not isinstance(call.parent, n.Attribute | n.Index):
        return replace_node(version, call, f"await {call.text}")
    # In `await load().name`, the `await` is there but applies to the member.
    is_misplaced = any(is_await(outer) for outer in call.ancestors())
    return None if is_misplaced else replace_node(version, call, f"(await {call.text})")


def _check_predicate(call: n.Call, receiver: n.Node, promises: "PromiseUses", version: ParsedFile) -> Iterator[Hit]:
    # What is awaited afterwards is some library's method, which may well await its callback.
    if promises.classify(call).kind == "awaited" and not _is_array(receiver, version):
        return
    symbols = version.symbols
    is_foreign = symbols.callee(call) and not _is_array(receiver, version)
    if not is_foreign and promises.is_async_callback(call.args[0]):
        title = f"The callback of {quote(call.name)} gives a promise, which is always true"
        line = find_name_line(call)
        yield Hit(
            version.path, version.side, line, line, title, identity=call.callee.key, quote=call.name,
            severity="major" if _is_array(receiver, version) else "minor",
        )  # fmt: skip


def _waits_in_vain(call: n.Call, callback: n.Node) -> bool:
    """Whether an async function goes on, as if they were done, after calls of an async callback."""
    functions = (callback, call.enclosing(n.Function))
    is_async = all(isinstance(function, n.Function) and function.is_async for function in functions)
    return is_async and isinstance(call.parent, n.Block)


def _is_array(node: n.Node, version: ParsedFile) -> bool:
    return version.symbols.type_of(node).symbol.external_name in version.symbols.scoping.sequence_types


def _catches_everything(function: n.Function | None) -> bool:
    waits = [unary for unary in function.find(n.Unary) if unary.op == "await"] if function else []
    attempts = [wait.enclosing(n.Try) for wait in waits]
    return bool(waits) and all(attempt and attempt.handlers and not has_raise(attempt) for attempt in attempts)


_CATCHES_ITS_OWN: Exemption[n.Function | None] = Exemption(
    "callee-catches-its-errors",
    "the called function catches the failures of all that it awaits",
    _catches_everything,
    new_file(
        "sync.js",
        "async function push() { try { await upload(); } catch (error) { log(error); } }",
        "async function save() { try { write(); push(); } catch (error) { log(error); } }",
    ),
)
_PYTHON = ("async def load(code):", "    return await fetch(code)", "async def show(code):")
_TYPESCRIPT = ("async function load(code: string) { return code; }", "async function show(codes: string[]) {")


RULE = FileRule(
    name="missing-await",
    summary="A promise or coroutine is used in place of its result, or a coroutine is never awaited.",
    reason="A promise is always true and has none of its result's members. In Python the call does not even run.",
    advice="Await the call.",
    severity="major",
    confidence=0.9,
    languages=("Python", "JavaScript", "TypeScript"),
    defers_to=["await-removed"],
    check=check,
    exemptions=[_CATCHES_ITS_OWN],
    bad=[
        Example({
            "seats.ts": "export function isFree(seat: string): Promise<boolean> { return ask(seat); }",
            "book.ts": """
                +import { isFree } from "./seats";
                +export const label = (seat: string) => (isFree(seat) ? "free" : "taken");  <- major
            """,
        }),
        new_file("show.py", *_PYTHON, "    load(code)  <- major"),
        new_file("show.py", *_PYTHON, "    item = load(code)  <- major", "    return item.name"),
        new_file("show.py", *_PYTHON, "    return await load(code)['name']  <- major"),
        new_file("show.py", *_PYTHON, "    return load(code)  <- minor"),
        new_file("show.py", *_PYTHON, "    item = load(code)  <- major"),
        new_file("show.ts", *_TYPESCRIPT, '  await load(load("a"));  <- major', "}"),
        Example({
            "quota.py": "-def is_full(user):\n+async def is_full(user):  <- major\n     return user.files > 9",
            "upload.py": "from quota import is_full\ndef upload(user):\n    if is_full(user): raise Full",
        }),
        new_file("wait.py", "import asyncio", "async def wait():", "    asyncio.sleep(1)  <- major"),
        new_file("show.ts", *_TYPESCRIPT, '  const { length } = load("a");  <- major', "}"),
        new_file("show.ts", *_TYPESCRIPT, "  return codes.filter((code) => load(code));  <- major", "}"),
        new_file("show.ts", *_TYPESCRIPT, '  try { load("a"); } catch { warn(); }  <- minor', "}"),
        new_file("show.ts", *_TYPESCRIPT, '  load("a");  <- minor', "  return true;", "}"),
        new_file("show.ts", *_TYPESCRIPT, "  codes.forEach(async (one) => { await load(one); });  <- minor", "}"),
    ],
    near_misses=[
        new_file("show.ts", *_TYPESCRIPT, '  return load?.("a") ?? 0;', "}"),
        new_file("show.py", *_PYTHON, "    return await gather(*[load(one) for one in code])"),
        new_file("show.py", *_PYTHON, "    item = load(code)", "    item = await item", "    return item.name"),
        new_file("rows.py", "async def rows(): ...", "async def show():", "    async for row in rows(): pass"),
        new_file("jobs.py", "from tasks import job", "@job", "async def send(): pass", "send()"),
        new_file("show.ts", *_TYPESCRIPT, '  load("a");', '  codes.length && load("b").then(print);', "}"),
        new_file("show.ts", *_TYPESCRIPT, '  const next = codes[0] ? load("a") : null;', "  if (next) use(next);", "}"),
    ],
)  # fmt: skip
