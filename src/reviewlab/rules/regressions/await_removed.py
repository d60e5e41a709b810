"""The rule `await-removed`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewlab.analysis.compare.checks import is_logging
from reviewlab.analysis.compare.delegation import in_new, list_uses
from reviewlab.analysis.compare.removals import Removal
from reviewlab.analysis.compare.revision import list_revisions
from reviewlab.analysis.languages.promises import promises_of
from reviewlab.analysis.languages.registry import languages_with
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_await, list_returned
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit, quote, replace_node

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.project import ProjectSymbols

_COLLECTIONS = {"Set", "Map", "WeakSet", "WeakMap", "Array", "[]"}
_PLAIN_METHODS = {"add", "set", "delete", "clear", "has", "push"}  # `get` and `pop` may give a stored promise


def check(context: FileContext) -> Iterator[Hit]:
    is_lazy = promises_of(context.new.document.language).is_lazy
    for revision in list_revisions(context):
        for waiting in revision.lost(n.Unary):
            call = waiting.operand
            if waiting.op != "await" or not isinstance(call, n.Call) or revision.is_lost(call):
                continue
            now = revision.counterpart(call)
            caller = now.enclosing(n.Function) or revision.after
            if isinstance(now, n.Call) and caller.is_async and _needs_its_result(now, is_lazy=is_lazy):
                target = context.new.symbols.target(now)
                # A promise that is dropped still runs, and that may be meant.
                fails = target and target.is_async and not target.is_wrapped and (is_lazy or _is_tested(now))
                yield Hit.at(
                    context.new,
                    now,
                    f"{quote(now)} is no longer awaited",
                    severity="major" if fails and not isinstance(now.parent, n.Jump) else None,
                    fix=replace_node(context.new, now, f"await {now.text}"),
                    exemption=find_exemption(_EXEMPTIONS, Removal(revision, waiting, now)),
                )


def _is_tested(call: n.Node) -> bool:
    return isinstance(call.parent, n.If) or (isinstance(call.parent, n.Unary) and call.parent.op == "not")


def _needs_its_result(call: n.Node, *, is_lazy: bool) -> bool:
    """Whether the call must be awaited here, and is not handed on to `gather` or, as a promise, to the caller."""
    if isinstance(call.parent, n.Assign) and call.parent.target.text == "_" and not is_lazy:
        return False  # the usual way to say that it is meant to run on its own
    return (
        is_lazy if isinstance(call.parent, n.Jump) else isinstance(call.parent, n.Block | n.Assign) or _is_tested(call)
    )


def _is_synchronous(removal: Removal) -> bool:
    file, call = in_new(removal.revision, removal.new)
    if isinstance(call, n.Call) and (target := file.target(call)):
        was_async = any(old.is_async for old in removal.revision.comparison.old.symbols.signatures(_find_call(removal)))
        return not target.is_async and (was_async or not _may_return_a_promise(target.function))
    if isinstance(call, n.Call) and call.receiver and call.name in _PLAIN_METHODS:
        holder = file.type_of(call.receiver)
        if (holder.symbol.external_name or holder.text.partition("<")[0]) in _COLLECTIONS:
            return True
    # The receiver's type is unknown, so a function of this name that the change makes synchronous may be the callee.
    name, old = n.last_name(call), removal.revision.comparison.old.symbols
    return _count_async(file.project, name) < _count_async(old.project, name)


def _count_async(project: "ProjectSymbols", name: str) -> int:
    paths = (path for path in project.layout.changed if f"{name}(" in (project.layout.read(path) or ""))
    outlines = (other.document.outline for path in paths if (other := project.file(path)))
    functions = [one.node for outline in outlines for one in outline if one.name == name and one.kind == "function"]
    return sum(isinstance(function, n.Function) and function.is_async for function in functions)


def _find_call(removal: Removal) -> n.Call:
    return next(removal.old.find(n.Call))


def _may_return_a_promise(function: n.Function | None) -> bool:
    if not function:
        return False
    results = list_returned(function)
    is_declared = any(name in function.returns for name in ("Promise", "Awaitable", "Coroutine", "Future", "Task"))
    return is_declared or any(n.last_name(result) in ("Promise", "then") for result in results)


def _is_awaited_later(removal: Removal) -> bool:
    if not isinstance(assign := removal.new.parent, n.Assign):
        return False
    uses = [use.node for use in list_uses(in_new(removal.revision, removal.new))]
    if uses == [removal.new]:
        return not isinstance(assign.target, n.Collection)  # it is kept in a field, for other code
    return any(removal.revision.is_gained(use.parent) for use in uses if use.parent and _can_wait(use.parent))


def _can_wait(user: n.Node) -> bool:
    is_wait = is_await(user) or n.last_name(user) == "then"
    return is_wait or (isinstance(user, n.Call | n.Collection | n.Loop) and not is_logging(user))


_EXEMPTIONS = (
    Exemption(
        "synchronous",
        "the callee is not asynchronous",
        _is_synchronous,
        Example({"tokens.js": """
             class Tokens {
            -  async issue(id) { return sign(id); }
            +  issue(id) { return sign(id); }
             }
        """, "login.js": """
             async function login(app, id) {
            -  const token = await app.tokens.issue(id);
            +  const token = app.tokens.issue(id);
               return { token };
             }
        """}),
    ),
    Exemption(
        "awaited-later",
        "the result is kept, and now awaited or handed on later",
        _is_awaited_later,
        Example({"page.py": """
             async def page(store):
            -    user = await store.user()
            -    return render(user, await store.cart())
            +    user = store.user()
            +    return render(*await asyncio.gather(user, store.cart()))
        """}),
    ),
)  # fmt: skip


RULE = FileRule(
    name="await-removed",
    summary="An asynchronous call is no longer awaited.",
    reason="The code goes on without its result or its errors. In Python the call never runs at all.",
    advice="Await it again, or hand it to something that does.",
    confidence=0.7,
    exemptions=_EXEMPTIONS,
    languages=languages_with("promises"),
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
        Example({"store.py": """
             async def save(order):
                 await disk.write(order)
        """, "orders.py": """
             from store import save
             async def place(order):
            -    await save(order)
            +    save(order)  <- major
            +    await notify(order)
        """}),
    ],
    near_misses=[
        Example({"hub.ts": """
             class Hub {
               private plugins: Set<Plugin>;
               async load(plugin: Plugin) {
            -    await this.plugins.add(plugin);
            +    this.plugins.add(plugin);
               }
             }
        """}),
        Example({"orders.js": """
             async function place(order) {
            -  return await store.save(order);
            +  return store.save(order);
             }
        """}),
    ],
)  # fmt: skip
