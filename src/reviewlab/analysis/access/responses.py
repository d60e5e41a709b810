"""Refusals that do not stop the handler: a 401 or 403 that is sent or built, with the protected code still to come."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from reviewlab.analysis.access.operations import READS, find_write, is_work
from reviewlab.analysis.access.permissions import decides_access, to_phrase
from reviewlab.analysis.access.requirements import list_bodies
from reviewlab.analysis.cfg.flow import analyse_flow
from reviewlab.analysis.compare.checks import find_checks, find_exit, is_logging
from reviewlab.analysis.languages.access import access_of
from reviewlab.analysis.languages.control_flow import control_flow_of
from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import (
    has_raise,
    is_await,
    is_statement,
    list_functions_around,
    list_statements_after,
)
from reviewlab.core.patterns import Pattern

_MAX_STATEMENTS = 12  # that are read after a refusal
_STATUS = Pattern(r"(?i)40[13]|\w*(forbidden|unauthori[sz]ed|permission_?denied|access_?denied)\w*|forbid(async)?")
# Frameworks' calls that only write a response or build one. `abort`, `throw` and `halt` raise, and are not here.
_RETURNS = Pattern(
    r"status|sendStatus|code|json|send|end|writeHead|next|done|Error|WriteHeader|JSON|String|Status|NoContent|Abort\w*"
    r"|SendStatus|NewHTTPError|sendError|setStatus(Code)?|build|body|abortWith|send_error|send_response|set_status"
    r"|jsonify|make_response|\w*Response\w*|[A-Z]\w*(Exception|Error|Denied)|(HTTP)?(Forbidden|Unauthorized)|[rR]edirect"
    r"|sendRedirect|header|http_response_code|echo"
)
_HANDS_ON = {"next", "_next", "Next", "ServeHTTP", "doFilter", "call_next", "get_response", "done"}
_RELEASES = {"close", "mysqli_close", "fclose"}
_VERDICT_HOOKS = ("preHandle", "canActivate")
_IS_MIDDLEWARE = Pattern(r"\b(middleware|requires?|required|only|guard)\b")
_ASKS_IF_SENT = Pattern(r"headersSent|writableEnded|\.sent\b|IsAborted|Written|isCommitted|_finished")
_IN_A_BROWSER = Pattern(
    r"""from ["'](p?react|vue|svelte|solid-js|@angular/)|\bwindow\.(location|open)\b|\b(local|session)Storage\."""
    r"|\bdocument\.(getElementById|querySelector)|\bclassName="
)
_REQUESTS = {"req", "_req", "request", "ctx", "reply"}
_REDIRECTS = Pattern(r"(send|\w*Response\w*)?_?[rR]edirect")


class OpenRefusal(NamedTuple):
    """A refusal in a `branch`, and the `work` that is done all the same: None for the rest of a chain of handlers."""

    branch: n.Node
    refusal: n.Node
    work: n.Node | None
    is_certain: bool


def find_open_refusals(function: n.Function, file: FileSymbols) -> Iterator[OpenRefusal]:
    for block in function.find(n.Block):
        branch, holder = block.parent, block.enclosing(n.Function)
        refusal = next(filter(_refuses, block.statements), None) if isinstance(branch, n.If | n.Handler) else None
        if not (branch and holder and refusal and _is_on_a_server(refusal, file)):
            continue
        if n.last_name(refusal) == "header" and not _names_the_status(refusal) and not _is_about_access(branch):
            continue  # a script also goes back to its login page for other reasons
        if _needs_abort(holder) and _aborts_nothing(block, file):
            yield OpenRefusal(branch, refusal, None, True)
        elif not isinstance(find_exit(block), n.Jump) and all(
            _returns(one, file) for one in block.statements if one.line >= refusal.line
        ):
            works = sorted(_list_work(block, holder, file), key=lambda work: not _is_harmful(work))
            if works:
                yield OpenRefusal(
                    branch, refusal, works[0], _is_harmful(works[0]) and not _fails_first(branch, works[0])
                )


def _is_about_access(branch: n.Node) -> bool:
    return any(decides_access(check) for check in find_checks(branch) if check.holder is branch)


def _is_on_a_server(refusal: n.Node, file: FileSymbols) -> bool:
    """False of a client, which only reacts to a refusal that the server has enforced."""
    functions = (one for one in refusal.ancestors() if isinstance(one, n.Function))
    parameters = {name for function in functions for name in function.parameter_names}
    if parameters & _REQUESTS or any(one.text in parameters & {"w", "c", "res"} for one in refusal.find(n.Name)):
        return True
    is_an_answer = _names_the_status(refusal) or any(
        _REDIRECTS.fullmatch(one.name) or (one.name == "header" and _redirects(one)) for one in refusal.find(n.Call)
    )
    return is_an_answer and not _IN_A_BROWSER.search(file.document.text)


def _is_harmful(work: n.Node) -> bool:
    name = n.last_name(work)
    return bool(isinstance(work, n.Jump) or name in _HANDS_ON or find_write(work) or READS.match(to_phrase(name)))


def _refuses(statement: n.Node) -> bool:
    node = statement.operand if is_await(statement) else statement
    if isinstance(node, n.Assign):
        is_status = isinstance(node.target, n.Attribute) and to_phrase(node.target.name) in ("status", "status code")
        return is_status and node.value is not None and _names_the_status(node.value)
    if isinstance(node, n.Other) and node.kind == "expression_statement":  # Flask's `body, 403`
        return bool(node.parts) and _names_the_status(node.parts[-1])
    if not isinstance(node, n.Call) or is_logging(node) or not is_statement(statement):
        return False
    return _names_the_status(node) or (_redirects(node) and "login" in node.text.lower())


def _redirects(call: n.Call) -> bool:
    return call.name.lower().endswith("redirect") or (call.name == "header" and "location:" in call.text.lower())


def _names_the_status(code: n.Node) -> bool:
    names = (n.last_name(one) or one.text for one in code.walk() if isinstance(one, n.Name | n.Attribute | n.Literal))
    return not any(code.find(n.Function)) and any(map(_STATUS.fullmatch, names))


def _returns(statement: n.Node, file: FileSymbols, depth: int = 2) -> bool:
    """Whether a statement of the refusing branch is known not to raise."""
    call = statement.operand if is_await(statement) else statement
    if not isinstance(call, n.Call) or call.is_new or is_logging(call):
        return not has_raise(statement)
    callee = file.callee(call)
    if bodies := list_bodies(callee):
        inner = ((one, home) for body, home in bodies for one in body.find(n.Call) if _refuses(one))
        stops = any(has_raise(body) or "panic(" in body.text or _may_halt(body, home) for body, home in bodies)
        return not stops and bool(depth) and all(_returns(one, home, depth - 1) for one, home in inner)
    # Next.js, Bottle and others redirect by raising.
    if call.name == "redirect" and not call.receiver:
        return callee.external_name.startswith(("django.", "flask."))
    responders = access_of(file.document.language).responders
    return isinstance(callee, ClassSymbol) or bool(_RETURNS.fullmatch(call.name) or responders.fullmatch(call.name))


def _may_halt(code: n.Node, file: FileSymbols, depth: int = 2) -> bool:
    """Whether it ends the process, which is how a script ends a request, itself or in what it calls."""
    if not file.semantics.files_are_scripts:
        return False
    control, calls = control_flow_of(file.document.language), list(code.find(n.Call))
    names = [n.dotted(call.callee) for call in calls]
    if any(stops.fullmatch(name) for name in names for stops in (control.halting_calls, control.raising_calls)):
        return True
    callees = (pair for call in calls if depth for pair in list_bodies(file.callee(call)))
    return any(_may_halt(body, home, depth - 1) for body, home in callees)


def _needs_abort(function: n.Function) -> bool:
    """Whether it is Gin's middleware, after which the next handler runs even if it returns."""
    contexts = [parameter.name for parameter in function.parameters if parameter.type == "*gin.Context"]
    if not len(function.parameters) == len(contexts) == 1 or function.returns:
        return False
    names = " ".join(one.name for one in (function, *list_functions_around(function)))
    rest = (one for one in function.body.statements if not isinstance(one, n.If | n.Assign))
    only_checks = _IS_MIDDLEWARE.search(to_phrase(names)) and all(n.last_name(one) == "Set" for one in rest)
    return bool(only_checks) or f"{contexts[0]}.Next()" in function.text


def _aborts_nothing(block: n.Block, file: FileSymbols) -> bool:
    function = block.enclosing(n.Function)
    context = function.parameter_names[0] if function else ""
    statements = [*block.statements, *(() if find_exit(block) else list_statements_after(block.parent or block))]
    for call in (call for statement in statements for call in statement.find(n.Call)):
        bodies = list_bodies(file.callee(call))
        is_given_it = any(n.dotted(argument) == context for argument in call.args)
        may_abort = not bodies or any("Abort" in body.text or not _writes_only(body) for body, _ in bodies)
        if call.name.startswith("Abort") or call.name == "panic" or (is_given_it and may_abort):
            return False
    return True


def _writes_only(helper: n.Node) -> bool:
    return not any(map(is_work, helper.walk()))


def _list_following(branch: n.Node) -> Iterator[n.Node]:
    return islice(list_statements_after(branch), _MAX_STATEMENTS)


def _list_work(block: n.Block, function: n.Function, file: FileSymbols) -> Iterator[n.Node]:
    """What can be done after the refusal, unless a later test may tell that it was made."""
    branch, flow = block.parent or block, analyse_flow(function, file.document.language)
    tested = {check.node.key for check in find_checks(branch) if check.holder is branch}
    flags = {assign.target.key for assign in block.find(n.Assign)}
    is_aborted = any(call.name.startswith("Abort") for call in block.find(n.Call))  # then `Next` does nothing
    for node in (node for statement in _list_following(branch) for node in statement.walk()):
        hands_on = isinstance(node, n.Call) and node.name in _HANDS_ON and not is_aborted
        admits = function.name in _VERDICT_HOOKS and isinstance(node, n.Jump) and node.text.startswith("return true")
        is_done = (
            hands_on
            or admits
            or (is_work(node) and n.last_name(node) not in _RELEASES)
            or (isinstance(node, n.Assign) and isinstance(node.target, n.Index) and find_write(node))
        )
        if not is_done or _names_the_status(node) or node.enclosing(n.Function) is not function:
            continue
        if flow.reaches(block.statements[-1], node):
            tests = [test.node for test in flow.tests_at(node, compound=True) if test.node.offset > block.offset]
            is_told = any(part.key in tested | flags for test in tests for part in test.walk())
            is_told |= any(part.key in flags for part in node.walk())
            yield from [] if is_told or any(_ASKS_IF_SENT.search(test.text) for test in tests) else [node]


def _fails_first(branch: n.Node, work: n.Node) -> bool:
    """Whether the work uses the very value that was found to be absent, and so gives nothing away."""
    checks = [check for check in find_checks(branch) if check.holder is branch]
    uses = [use for statement in _list_following(branch) for use in statement.walk() if use.offset < work.end_offset]
    return all(check.kind in ("null", "empty") and any(map(check.protects, uses)) for check in checks) and bool(checks)
