"""The rule `wrong-argument-count`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.paths import is_test
from reviewlab.core.text import count
from reviewlab.rules.example import Example, new_file
from reviewlab.rules.interfaces._new_calls import check_new_calls, cite_signature, find_name_line
from reviewlab.rules.repeats import merge_repeats
from reviewlab.rules.rule import FileRule, Hit, quote

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.calls import Signature


def _check_call(call: n.Call, version: ParsedFile) -> Iterator[Hit]:
    if version.document.language.semantics.has_checkers:
        yield from _check_untyped_call(call, version)
        return
    # A tagged template passes its pieces, and a literal with fields is no call.
    if call.keywords or not call.text.endswith(")") or call.source.has_error:
        return
    if title := _describe_misuse(call, version):
        yield Hit.at(version, call.callee, title, identity=f"{call.callee.key} misused")
        return
    signatures = version.symbols.signatures(call)
    if not signatures or not all(_rejects(signature, call, version) for signature in signatures):
        return
    if version.symbols.semantics.overloads and not call.is_new and not _knows_every_overload(call, version):
        return
    nearest = min(signatures, key=lambda signature: abs(len(signature.parameters) - len(call.args)))
    missing, name = nearest.bind(call).missing, quote(call.name)
    if missing:
        title = f"{name} is called without {quote(missing[0].name)}, which it needs"
    else:
        title = f"{name} takes {count(len(nearest.parameters), 'argument')}, but is given {len(call.args)}"
    line, evidence = find_name_line(call), cite_signature(nearest, "declares the parameters")
    identity = f"{call.callee.key} {len(call.args)}"
    hit = Hit(version.path, version.side, line, line, title, identity, quote=call.name, evidence=evidence)
    if _is_checked(nearest, call, version) or any(_fails_without(parameter, nearest) for parameter in missing):
        yield hit
    else:
        yield replace(hit, severity="minor", consequence="The function computes with `undefined`.")


def _check_untyped_call(call: n.Call, version: ParsedFile) -> Iterator[Hit]:
    """What ty cannot judge: a method of a value that has no known type, but is named after a class of this file."""
    receiver = n.last_name(call.receiver).replace("_", "").lower()
    for method in version.named(call.name, "function") if receiver and not hasattr(dict, call.name) else ():
        # Inside the class, a namesake is mostly the library's object that it wraps.
        here, function = version.document.definition_at(call.line), method.node
        if method.owner.lower() != receiver or (here and here.owner == method.owner) or not call.receiver:
            continue
        from reviewlab.analysis.symbols.calls import Signature

        is_known = version.symbols.type_of(call.receiver) or version.symbols.resolve(call.callee)
        if isinstance(function, n.Function) and not (function.decorators or is_known):
            signature = Signature(version.symbols, function.parameters[1:], function)
            if not signature.bind(call).fits:
                title = f"This call does not fit the parameters of {quote(method.qualified_name)}"
                evidence = cite_signature(signature, "declares the parameters")
                yield Hit.at(version, call.callee, title, severity="minor", evidence=evidence)


def _describe_misuse(call: n.Call, version: ParsedFile) -> str:
    """What is wrong with a call whatever its arguments: a class with no `new`, or the wrong number of results."""
    from reviewlab.analysis.languages.nulls import list_result_types
    from reviewlab.analysis.symbols.classes import ClassSymbol

    file, holder = version.symbols, call.parent
    if file.scoping.is_dynamic and not file.semantics.callable_classes and not call.is_new and call.name != "super":
        cls = file.callee(call)
        if isinstance(cls, ClassSymbol) and cls.shape.kind == "class" and cls.constructors:
            return f"{quote(call.name)} is a class, and is called without `new`"
    if file.semantics.spreads_results and isinstance(holder, n.Assign) and holder.value is call:
        target, taken = file.target(call), len(holder.target.items) if isinstance(holder.target, n.Collection) else 1
        given = len([*filter(None, list_result_types(target.function))]) if target and target.function else taken
        if given != taken:
            return f"{quote(call.name)} gives {count(given, 'result')}, but is assigned to {count(taken, 'variable')}"
    return ""


def _is_checked(signature: "Signature", call: n.Call, version: ParsedFile) -> bool:
    from reviewlab.analysis.languages.unbound import load_unbound

    is_typed = version.symbols.semantics.checks_arity and signature.file.semantics.checks_arity
    return is_typed and not load_unbound(version.symbols).escapes_checks(call.callee, version.symbols)


def _rejects(signature: "Signature", call: n.Call, version: ParsedFile) -> bool:
    arguments, function = signature.bind(call), signature.function
    if (
        arguments.fits
        or signature.is_wrapped
        or not signature.file.is_whole
        or is_test(signature.file.path)  # a test's stand-in for a library's class
        or (function and function.source.has_error)
    ):
        return False
    if _is_checked(signature, call, version):
        # TypeScript lets a call leave out a parameter whose type may be `void`.
        types = (signature.file.parse_type(one.type, one).text or one.type for one in arguments.missing)
        return bool(arguments.surplus) or any("void" not in map(str.strip, type_.split("|")) for type_ in types)
    # Surplus arguments are ignored, and nearly always harmless.
    return any(_fails_without(one, signature) or _is_only_computed_with(one) for one in arguments.missing)


def _fails_without(parameter: n.Parameter, signature: "Signature") -> bool:
    """Whether a function, in a language that leaves a missing argument undefined, always looks inside this one."""
    from reviewlab.analysis.cfg.flow import analyse_flow
    from reviewlab.analysis.cfg.nullness import find_dereferenced

    if not (function := signature.function) or parameter.name[:1] in "{[":
        return function is not None
    flow = analyse_flow(function, signature.file.document.language)
    return any(
        n.dotted(owner := find_dereferenced(node, flow.control)) == parameter.name
        and owner is not None
        and node.enclosing(n.Function) is function
        and not node.enclosing(n.Try)
        and not flow.tests_at(node, compound=True)
        and [step.node for step in flow.definitions_of(owner)] == [parameter]
        for node in function.body.walk()
    )


def _is_only_computed_with(parameter: n.Parameter) -> bool:
    """Whether a function does nothing with a parameter but arithmetic or text, some of it outside any branch."""
    function = parameter.enclosing(n.Function)
    uses = [name for name in function.body.find(n.Name) if name.id == parameter.name] if function else []
    branches = (n.If, n.Conditional, n.Switch)
    return all(
        isinstance(use.parent, n.Template) or (isinstance(use.parent, n.Operation) and use.parent.op in "+-*/%")
        for use in uses
    ) and any(not any(isinstance(outer, branches) for outer in use.ancestors()) for use in uses)


def _knows_every_overload(call: n.Call, version: ParsedFile) -> bool:
    from reviewlab.analysis.symbols.classes import ClassSymbol

    symbols = version.symbols
    if call.receiver:
        classes = [symbols.type_of(call.receiver).symbol or symbols.resolve(call.receiver)]
    else:
        classes = [scope.cls for scope in symbols.scope_at(call.source).chain() if scope.cls]
        # An inherited method is overloaded in the class that calls it, too.
        if getattr(symbols.callee(call), "owner", None) not in classes:
            return False
    return all(
        isinstance(cls, ClassSymbol) and not (cls.list_unread_bases(call.name) or cls.may_generate(call.name))
        for cls in classes
    )


RULE = FileRule(
    name="wrong-argument-count",
    summary="A new call to a function of the project has the wrong number of arguments or results, or lacks `new`.",
    reason="The call does not compile, or fails as soon as it runs.",
    advice="Call it as it is declared.",
    severity="major",
    confidence=0.9,
    cwe=685,
    languages=("Python", "Java", "JavaScript", "TypeScript", "Go"),
    defers_to=["caller-left-behind", "wrong-arguments"],
    needs_whole_file=True,
    check=lambda context: merge_repeats(check_new_calls(context, _check_call)),
    bad=[
        new_file("a.py", "class Cart:", "    def add(self, code): ...", "def buy(cart):", "    cart.add()  <- minor"),
        Example({
            "tax.ts": "export function addTax(cents: number, rate: number, round = true) { return cents * rate; }",
            "cart.ts": '+import { addTax } from "./tax";\n+export const total = addTax(100);  <- major',
        }),
        Example({
            "shop/Cart.java": "class Cart {\n    void add(String code) {}\n    void add(String code, int count) {}\n}",
            "shop/Till.java": "+class Till {\n+    void scan(Cart cart) { cart.add(); }  <- major\n+}",
        }),
        Example({"cart.go": """
             package shop
             type Cart struct{}
             func (c *Cart) Add(code string) {}
            +func scan(c *Cart) { c.Add("tea", 2) }  <- major
        """}),
        Example({"cart.go": """
             package shop
             func price(code string) (cents int, err error) { return }
            +func scan() { cents := price("tea") }  <- major
        """}),
        new_file("Row.java", "record Row(int id, int size) {", "    Row copy() { return new Row(id); }  <- major", "}"),
        new_file("cart.js", "class Cart {}", "const cart = Cart();  <- major"),
        Example({"mail.js": """
             function greet(text, user) { return text + user.name; }
            +greet("Hello");  <- major
            +greet("Hello", guest, "!");
        """}),
        new_file("tax.js", "const addTax = (cents, rate) => cents * rate;", "addTax(1);  <- minor", "addTax(2);"),
    ],
    near_misses=[
        new_file("a.py", "class Cart:", "    def add(self, code):", "        self.cart.add(code, 1)"),
        new_file("tax.js", "const addTax = (cents, rate) => (rate ? cents * rate : cents);", "addTax(100);"),
        new_file("mail.ts", "// @ts-nocheck", "function send(text, urgent) { post(text, urgent); }", 'send("Hello");'),
        Example({
            "mail.ts": "exports.send = (text: string, urgent: boolean) => post(text, urgent);",
            "app.ts": '+const mail = require("./mail");\n+mail.send("Hello");',
        }),
        new_file("Row.java", "record Row(int id) { Row {} Row() { this(0); } Row next() { return new Row(id + 1); } }"),
        new_file("mail.js", "function greet(text, user) { return user ? user.name : text; }", 'greet("Hello");'),
        new_file("mail.js", "function greet(user) { user = user || {}; return user.name; }", "greet();"),
        new_file("done.ts", "function finish(result: string | void) {}", "finish();"),
        new_file("Rows.java", "class Rows extends Table {", "    void add(int row) { add(row, 1); }", "}"),
        new_file("Row.java", "class Row {", "    String toString(int width) { return toString(); }", "}"),
        new_file("Row.java", "@AllArgsConstructor class Row { int id; Row() {} Row copy() { return new Row(id); } }"),
        new_file("sum.go", "package sum", "func add(a, b int) {}", "func run() { add(pair()) }"),
    ],
)  # fmt: skip
