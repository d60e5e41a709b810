"""The rule `permission-not-awaited`."""

from collections.abc import Iterator
from dataclasses import replace

from reviewlab.analysis.access.permissions import names_a_check, names_a_refusal, to_phrase
from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.languages.registry import languages_with
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import has_raise, is_await, list_statements_after
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.rule import FileContext, Hit, ProjectContext, ProjectRule, quote, replace_node

_MAY_CHECK = Pattern(
    r"\b(can|may|has|is|check|verify|assert|ensure|require|validate|enforce|must|auth\w*|perm\w*|owns|allowed|guard)\b"
)
_DECIDES = Pattern(r"^(can|may) |\b(perm\w*|auth[oe]\w\w+|access|allowed|admin|owner|owns|role|password)\b")
_PENDING = Pattern(r"(Mono|Flux|Uni|Completable(Future)?|CompletionStage)\b")
_CONSEQUENCE = "The check cannot refuse anyone in time, so the code behind it runs for everyone."


def collect(context: FileContext) -> Iterator[Hit]:
    return context.find_new(_find)


def _find(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    # With overloads, reading what every statement calls would mean opening much of the project.
    reads_all = function.is_async and not version.document.language.semantics.overloads
    for call in function.find(n.Call):
        is_suspect = (reads_all and isinstance(call.parent, n.Block)) or _MAY_CHECK.search(to_phrase(call.name))
        if is_suspect and not is_await(call.parent) and _is_bypassed(call, version):
            fix = replace_node(version, call, f"await {call.text}") if function.is_async else None
            title = f"{quote(call)} is not awaited, so it refuses no one"
            yield Hit.at(version, call, title, identity=f"{function.name} {call.key}", fix=fix)


def _is_bypassed(call: n.Call, version: ParsedFile) -> bool:
    from reviewlab.analysis.access.operations import is_work
    from reviewlab.analysis.promises import PromiseUses

    if not version.document.language.load("promises"):
        return _is_dropped_publisher(call, version)
    promises = PromiseUses(version.symbols)
    if promises.classify(call).kind == "dropped":
        following = (node for statement in list_statements_after(call) for node in statement.walk())
        if not any(map(is_work, following)) or not promises.is_promise(call):
            return False
        target = version.symbols.target(call)
        body = target.function.body if target and target.function else None
        return body is not None and (names_a_check(call.name) or (has_raise(body) and names_a_refusal(body.text)))
    mistake = promises.find_mistake(call)
    branch = mistake.node.enclosing(n.If) if mistake and mistake.kind == "tested" else None
    if not (mistake and branch):
        return False
    # A promise is truthy. That lets everyone in only if truth admits.
    is_negated = isinstance(mistake.node.parent, n.Unary)
    refuses = names_a_refusal(branch.then.text) or has_raise(branch.then)
    is_about_access = names_a_refusal(branch.text) or _DECIDES.search(to_phrase(call.name))
    return bool(is_about_access) and (is_negated or not refuses)


def _is_dropped_publisher(call: n.Call, version: ParsedFile) -> bool:
    """Whether a check gives a future or a reactive stream that nothing waits for, while the work goes on."""
    if not (isinstance(call.parent, n.Block) and names_a_check(call.name) and any(list_statements_after(call))):
        return False
    target = version.symbols.target(call)
    return bool(target and target.function and _PENDING.match(target.function.returns))


def check(hits: list[Hit], context: ProjectContext) -> Iterator[Hit]:
    """Where a rule about `await` has a hit, that one is made critical, so that its dismissals still hold."""
    for hit in hits:
        is_reported = False
        for name in ("await-removed", "missing-await"):
            others = context.file_hits.get(name, [])
            for at, other in enumerate(others):
                if other.path == hit.path and hit.line <= other.line <= hit.end_line:
                    others[at] = replace(other, severity="critical", cwe=863, consequence=_CONSEQUENCE)
                    is_reported = True
        yield from [] if is_reported else [hit]


RULE = ProjectRule(
    name="permission-not-awaited",
    summary="An asynchronous access check is called without `await`.",
    reason=_CONSEQUENCE,
    advice="Await the check.",
    category="vulnerability",
    severity="critical",
    confidence=0.9,
    cwe=863,
    languages=(*languages_with("promises"), "Java"),
    collect=collect,
    check=check,
    bad=[
        Example({"Notes.java": """
             class Notes {
                 Mono<Void> requireOwner(long id) { return owners.find(id).switchIfEmpty(Mono.error(new Denied())); }
            +    Mono<Void> drop(long id) {
            +        requireOwner(id);  <- critical
            +        return notes.delete(id);
            +    }
             }
        """}),
        Example({"notes.js": """
             async function assertOwner(user, id) {
               if (!(await owns(user, id))) throw new ForbiddenError();
             }
            +async function drop(user, id) {
            +  assertOwner(user, id);  <- critical
            +  await notes.delete(id);
            +}
        """}),
    ],
    near_misses=[
        Example({"notes.js": """
             async function checkQuota(user) { await quotas.refresh(user); }
            +async function drop(user, id) {
            +  checkQuota(user);
            +  await notes.delete(id);
            +}
        """}),
    ],
)  # fmt: skip
