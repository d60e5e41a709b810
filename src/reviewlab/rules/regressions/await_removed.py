"""The rule `await-removed`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.comparison import FileComparison
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.languages.python import PYTHON
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import Example
from reviewlab.rules.rule import FileContext, FileRule, Hit, quote


def check(context: FileContext) -> Iterator[Hit]:
    for revision in list_revisions(context):
        if _awaits_something_new(revision):
            continue
        for waiting in revision.lost(n.Unary):
            call = waiting.operand
            if waiting.op != "await" or not isinstance(call, n.Call) or revision.is_lost(call):
                continue
            now, is_async = revision.counterpart(call), _is_async(context, call.name)
            caller = now.enclosing(n.Function) or revision.after
            if is_async is not False and "async" in caller.modifiers and _needs_its_result(now, revision):
                title = f"{quote(now)} is no longer awaited"
                yield Hit.at(context.new, now, title, severity="major" if is_async else None)


def _awaits_something_new(revision: Revision) -> bool:
    has_loop = any(loop.text.startswith(("async for", "for await")) for loop in revision.gained(n.Loop))
    return has_loop or any(unary.op == "await" for unary in revision.gained(n.Unary))


def _is_async(context: FileComparison, name: str) -> bool | None:
    """Whether the function is async; None if neither this file nor the change defines it."""
    own = [definition.node for definition in context.new.named(name, "function")]
    if own:
        return all(isinstance(node, n.Function) and "async" in node.modifiers for node in own)
    return False if context.change_index.added.defines(name, besides=context.path) else None


def _needs_its_result(call: n.Node, revision: Revision) -> bool:
    """Whether the call must be awaited here, and is not handed on to `gather` or, in JavaScript, to the caller."""
    parent = call.parent
    if isinstance(parent, n.Jump):
        return revision.comparison.new.document.language is PYTHON
    return isinstance(parent, n.Block | n.If | n.Assign) or (isinstance(parent, n.Unary) and parent.op == "not")


RULE = FileRule(
    name="await-removed",
    summary="An asynchronous call is no longer awaited.",
    reason="The code goes on without its result or its errors. In Python the call never runs at all.",
    advice="Await it again, or hand it to something that does.",
    confidence=0.7,
    languages=("Python", "JavaScript", "TypeScript"),
    check=check,
    bad=[
        Example({"orders.py": """
             async def place(order):
            -    await store.save(order)
            +    store.save(order)  <- minor
                 return order.id
        """}),
        Example({"login.ts": """
             async function login(name: string, word: string) {
            -  if (await matches(name, word)) return start(name);
            +  if (matches(name, word)) return start(name);  <- minor
             }
        """}),
    ],
    near_misses=[
        Example({"orders.js": """
             async function place(order) {
            -  return await store.save(order);
            +  return store.save(order);
             }
        """}),
    ],
)  # fmt: skip
