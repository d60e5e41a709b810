"""The rule `missing-await`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.finding import Fix, Severity
from reviewlab.rules.correctness._new_calls import cite_signature, find_name_line
from reviewlab.rules.example import Example, new_file
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileRule, Hit, cite, quote, replace_node

if TYPE_CHECKING:
    from reviewlab.analysis.promises import PromiseUses, Use

_MISTAKES = {
    "tested": "is tested, and is always true",
    "compared": "is compared in place of its result",
    "read": "is used as if it were its result",
    "dropped": "is never awaited, so it does not run",
    "returned": "is returned, so the caller's `await` does not run it",
    "unguarded": "is not awaited, so the `try` around it cannot catch its failure",
}


def _find_mistakes(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    if not (calls := list(function.find(n.Call))):
        return
    from reviewlab.analysis.promises import PromiseUses

    promises = PromiseUses(version.symbols)
    for call in calls:
        if call.name in promises.rules.predicate_takers and call.receiver and call.args:
            yield from _check_predicate(call, call.receiver, promises, version)
        use = promises.classify(call)
        is_assigned = isinstance(call.parent, n.Assign)
        is_suspect = _judge(use, promises) or is_assigned
        if is_suspect and promises.is_promise(call) and (mistake := _judge(use, promises) or _follow(use, promises)):
            yield _build_hit(call, mistake, promises.rules.noun, version)


def _judge(use: "Use", promises: "PromiseUses") -> "Use | None":
    """The use, with its kind of mistake, if it would be one for a promise."""
    if use.kind == "compared" and use.node.parent:
        others = (operand for operand in use.node.parent.children if operand is not use.node)
        # Two promises may be compared to see which is the latest.
        return use if isinstance(use.node, n.Call) or all(isinstance(one, n.Literal) for one in others) else None
    if use.kind not in ("dropped", "returned"):
        return use if use.kind in _MISTAKES else None
    function = use.node.enclosing(n.Function)
    is_async = function is not None and "async" in function.modifiers
    if promises.rules.is_lazy:
        hands_on = function and any(word in function.returns for word in ("Awaitable", "Coroutine"))
        return use if use.kind == "dropped" or (is_async and not hands_on) else None
    return use._replace(kind="unguarded") if is_async and _is_all_that_is_tried(use.node) else None


def _is_all_that_is_tried(node: n.Node) -> bool:
    """Whether a `try` holds this and awaits nothing. Beside an `await`, a bare call may be meant for the background."""
    attempt = next((outer for outer in node.ancestors() if isinstance(outer, n.Try | n.Function)), None)
    if not isinstance(attempt, n.Try) or not attempt.handlers or attempt.body not in node.ancestors():
        return False
    return not any(unary.op == "await" for unary in attempt.body.find(n.Unary))


def _follow(use: "Use", promises: "PromiseUses") -> "Use | None":
    uses = list(promises.follow(use))
    is_awaited = any(later.kind == "awaited" for later in uses)
    mistakes = (_judge(later, promises) for later in uses if later.kind == "read" or not is_awaited)
    return next((mistake for mistake in mistakes if mistake and mistake.kind != "unguarded"), None)


def _build_hit(call: n.Call, mistake: "Use", noun: str, version: ParsedFile) -> Hit:
    target, line = version.symbols.target(call), find_name_line(call)
    evidence = cite_signature(target, "is asynchronous") if target else ()
    if mistake.node not in (call, *call.ancestors()):
        evidence += (cite(version, mistake.node, "uses it"),)
    severity: Severity = "minor" if mistake.kind in ("returned", "unguarded") else "major"
    is_unguarded = mistake.kind == "unguarded" and target and target.function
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
    if not function or "async" not in function.modifiers or isinstance(call.parent, n.With):
        return None
    if not isinstance(call.parent, n.Attribute | n.Index):
        return replace_node(version, call, f"await {call.text}")
    # In `await load().name`, the `await` is there but applies to the member.
    is_misplaced = any(isinstance(outer, n.Unary) and outer.op == "await" for outer in call.ancestors())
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


def _is_array(node: n.Node, version: ParsedFile) -> bool:
    return version.symbols.type_of(node).symbol.external_name in version.symbols.scoping.sequence_types


def _catches_everything(function: n.Function | None) -> bool:
    waits = [unary for unary in function.find(n.Unary) if unary.op == "await"] if function else []
    attempts = [wait.enclosing(n.Try) for wait in waits]
    return bool(waits) and all(
        attempt and attempt.handlers and not any(jump.kind == "raise" for jump in attempt.find(n.Jump))
        for attempt in attempts
    )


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
    check=lambda context: context.find_new(_find_mistakes),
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
        new_file("wait.py", "import asyncio", "async def wait():", "    asyncio.sleep(1)  <- major"),
        new_file("show.ts", *_TYPESCRIPT, '  const { length } = load("a");  <- major', "}"),
        new_file("show.ts", *_TYPESCRIPT, "  return codes.filter((code) => load(code));  <- major", "}"),
        new_file("show.ts", *_TYPESCRIPT, '  try { load("a"); } catch { warn(); }  <- minor', "}"),
    ],
    near_misses=[
        new_file("show.py", *_PYTHON, "    return await gather(*[load(one) for one in code])"),
        new_file("show.py", *_PYTHON, "    item = load(code)", "    item = await item", "    return item.name"),
        new_file("rows.py", "async def rows(): yield 1", "async def show():", "    async for row in rows(): pass"),
        new_file("jobs.py", "from tasks import job", "@job", "async def send(): pass", "send()"),
        new_file("show.ts", *_TYPESCRIPT, '  load("a");', '  codes.length && load("b").then(print);', "}"),
        new_file("show.ts", *_TYPESCRIPT, '  const next = codes[0] ? load("a") : null;', "  if (next) use(next);", "}"),
    ],
)  # fmt: skip
