"""Types, where they are declared or plain to see: an annotation, a constructor, a return type or a field."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.declarations import FunctionSymbol, TypeAlias, Variable
from reviewlab.analysis.symbols.extensions import may_be_in_subclass
from reviewlab.analysis.symbols.scoping import Binding
from reviewlab.analysis.symbols.symbol import NO_TYPE, UNKNOWN, External, Missing, Symbol, Type, Usage
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import Source

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.calls import Signature
    from reviewlab.analysis.symbols.file import FileSymbols
    from reviewlab.analysis.symbols.scopes import Scope

_MAX_TYPE_LENGTH = 400
_MAX_ASSIGNMENTS = 16
_NULL = Type(is_nullable=True, text="null")


class Types:
    """The types in one file. They do not depend on the flow of control, so a test narrows nothing."""

    def __init__(self, file: "FileSymbols") -> None:
        self._file = file
        self._scoping = file.scoping

    def parse(self, written: str, at: Source | None) -> Type:
        return self._parse(written.strip(), self._file.scope_at(at)) if written else NO_TYPE

    def parse_base(self, written: str, scope: "Scope") -> Symbol:
        name = self._scoping.split_type(written).name
        symbol = self._file.lookup_dotted(name, scope, "type") if name.lstrip("\\")[:1].isidentifier() else UNKNOWN
        if not symbol and self._scoping.is_dynamic and name[:1].isidentifier():
            symbol = self._file.lookup_dotted(name, scope, "value")
        symbol = symbol.follow()
        return symbol if isinstance(symbol, ClassSymbol | External) else UNKNOWN

    def _parse(self, written: str, scope: "Scope") -> Type:
        if written in self._scoping.null_types:
            return _NULL
        if not 0 < len(written) <= _MAX_TYPE_LENGTH:
            return NO_TYPE
        name, given = self._scoping.split_type(written)
        arguments = tuple(self._parse(argument, scope) for argument in given)
        if name == "|":
            return _unite(arguments)._replace(text=written)
        if name in ("[]", "tuple", "map"):
            return Type(External(name), arguments, text=written)
        if name in ("Self", "this"):
            return Type(next((one.cls for one in scope.chain() if one.cls), None) or UNKNOWN, text=written)
        symbol = self._file.lookup_dotted(name, scope, "type") if name else UNKNOWN
        if isinstance(symbol, TypeAlias):
            return symbol.type
        if isinstance(symbol := symbol.follow(), Variable) and symbol.value and not self._file.semantics.static_types:
            value, file = symbol.value, symbol.file
            return file.project.answer((symbol, "alias"), lambda: file.parse_type(value.text, value), NO_TYPE)
        if symbol.external_name in self._scoping.transparent_types:
            return arguments[0] if arguments else NO_TYPE
        is_class = isinstance(symbol, ClassSymbol | External) and symbol.external_name not in self._scoping.top_types
        return Type(symbol if is_class else UNKNOWN, arguments, text=written)

    def infer(self, node: n.Node) -> Type:
        return self._file.project.answer((self, node), lambda: self._infer(node), NO_TYPE)

    def _infer(self, node: n.Node) -> Type:
        if n.is_null(node):
            return _NULL
        if name := self._scoping.literal_types.get(node.grammar_type):
            return Type(External(name), is_exact=True)
        match node:
            case n.Name() if not self._file.semantics.explicit_self and self._scoping.is_receiver(node):
                return Type(self._file.find_receiver(node.source) or UNKNOWN)
            case n.Name() | n.Attribute():
                return self._of_symbol(self._file.resolve(node))
            case n.Call():
                return self._infer_call(node)
            case n.Cast():
                inner = self.infer(node.value)._replace(is_nullable=False)
                return self.parse(node.type, node.source) if node.type else inner
            case n.Unary(op="await"):
                inner = self.infer(node.operand)
                if inner.symbol.external_name in self._scoping.future_types:
                    return inner.argument(-1)
                return inner if inner.symbol.external_name.endswith("()") else NO_TYPE
            case n.Unary(op="&" | "*"):
                return self.infer(node.operand)
            case n.Conditional():
                return _join([self.infer(node.then), self.infer(node.otherwise)])
            case n.Index() if "slice" not in node.index.label:
                owner = self.infer(node.owner)
                is_mapping = owner.symbol.external_name in self._scoping.mapping_types
                return owner.argument(1) if is_mapping else self._of_item(owner)
        return NO_TYPE

    def _of_symbol(self, symbol: Symbol) -> Type:
        if isinstance(symbol, FunctionSymbol) and symbol.is_property:
            return symbol.signatures[0].returns
        return symbol.type if isinstance(symbol, Variable) else NO_TYPE

    def _of_item(self, collection: Type) -> Type:
        return collection.argument(0) if collection.symbol.external_name in self._scoping.sequence_types else NO_TYPE

    def _infer_call(self, call: n.Call) -> Type:
        callee = self._file.callee(call)
        if call.is_new and self._file.semantics.methods_outside_classes:
            return self.parse(call.callee.text, call.source)
        if isinstance(callee, ClassSymbol):
            return NO_TYPE if callee.shape.builds_itself else Type(callee, is_exact=not call.members)
        if name := callee.external_name:
            is_class = call.is_new or (self._file.semantics.callable_classes and self._scoping.names_a_class(name))
            return Type(callee if is_class else External(f"{name}()"))
        signatures = [one for one in self._file.signatures(call) if one.bind(call).fits]
        return _join(map(self._of_result, signatures)) if isinstance(callee, FunctionSymbol) else NO_TYPE

    def _of_result(self, signature: "Signature") -> Type:
        function = signature.function
        if not function or signature.is_wrapped:
            return NO_TYPE
        result, futures = signature.returns, self._scoping.future_types
        if not function.returns:
            result = self._file.project.answer((function, "result"), lambda: _infer_result(signature), NO_TYPE)
        is_generator = "yield" in function.text
        if signature.is_async and result.symbol.external_name not in futures and not is_generator:
            return Type(External(futures[0]), (result,))
        return result

    def infer_variable(self, variable: Variable) -> Type:
        bindings = variable.bindings
        if variable.owner and variable.name in variable.owner.enum_members:
            return Type(variable.owner, is_exact=True)
        is_fixed = self._file.semantics.static_types  # a variable keeps the type that it starts with
        if declared := next((binding for binding in bindings if binding.type), None):
            found = self.parse(declared.type, declared.source)
            # Python lets `path: str` be rebound to `Path(path)`.
            rebound = (self._of_binding(one) for one in bindings[:_MAX_ASSIGNMENTS] if not (one.type or is_fixed))
            if variable.is_local and any(other and not _is_kind_of(other, found) for other in rebound):
                return NO_TYPE
        elif is_fixed and bindings[0].value and variable.is_local:
            found = self._of_binding(bindings[0])
        elif len(bindings) > _MAX_ASSIGNMENTS or (not is_fixed and variable.name in variable.scope.writes):
            return NO_TYPE
        else:
            found = _join(map(self._of_binding, bindings))
        if variable.owner and self._scoping.descriptor_method and self._may_be_descriptor(variable, found):
            return NO_TYPE
        return found._replace(is_exact=False) if found.is_exact and variable.is_reassigned else found

    def _may_be_descriptor(self, field: Variable, type_: Type) -> bool:
        """Whether reading a field of the class's body may give something other than the value that it was set to."""
        if name := type_.symbol.external_name:
            first = field.bindings[0]
            is_in_body = self._file.scope_at(first.source).kind == "class"
            return is_in_body and not first.type and not self._scoping.is_standard(name)
        return isinstance(type_.symbol.member(self._scoping.descriptor_method), FunctionSymbol)

    def _of_binding(self, binding: Binding) -> Type:
        if binding.kind == "receiver":
            return Type(self._file.enclosing_class(binding.source) or UNKNOWN)
        if binding.kind != "variable" or not binding.value or not (value := self._file.lower(binding.value)):
            return NO_TYPE
        whole = self.infer(value)
        if binding.step == "item":
            return self._of_item(whole)
        if binding.step == "enter":
            if not isinstance(enter := whole.symbol.member("__enter__"), FunctionSymbol):
                return whole if whole.symbol.external_name else NO_TYPE
            return _join(map(self._of_result, enter.signatures))
        if isinstance(binding.step, int):
            if whole.symbol.external_name == "tuple":
                return whole.argument(0 if whole.argument(1).text == "..." else binding.step)
            # Go's `value, ok := ...`
            return whole if self._file.semantics.spreads_results and binding.step == 0 else NO_TYPE
        return whole

    def find_member(self, type_: Type, name: str, usage: Usage) -> Symbol:
        """A member of a value. In a dynamic language, it is missing only if no subclass can have it."""
        cls, found = type_.symbol, type_.symbol.member(name, usage)
        if (
            not (isinstance(found, Missing) and isinstance(cls, ClassSymbol))
            or type_.is_exact
            or not self._scoping.is_dynamic
        ):
            return found
        is_open = cls.shape.is_abstract or self._file.project.answer(
            (cls, name), lambda: may_be_in_subclass(cls, name), True
        )
        return UNKNOWN if is_open else found


def _infer_result(signature: "Signature") -> Type:
    """The one class that every `return` gives. A function that only raises or passes is there to be overridden."""
    function = signature.function
    if not function or "yield" in function.text:
        return NO_TYPE
    jumps = (jump for jump in function.find(n.Jump) if jump.kind == "return" and jump.enclosing(n.Function) is function)
    found = _join(signature.file.type_of(jump.value) if jump.value else _NULL for jump in jumps)
    return found._replace(is_exact=False, is_nullable=False) if found else NO_TYPE


def _is_kind_of(one: Type, other: Type) -> bool:
    return one.symbol == other.symbol or (
        isinstance(one.symbol, ClassSymbol) and bool(one.symbol.inherits(other.symbol))
    )


def _unite(types: Iterable[Type]) -> Type:
    types = list(types)
    options = [option for one in types if one is not _NULL for option in one.options or [one]]
    is_nullable = any(one.is_nullable for one in types)
    if len(options) == 1:
        return options[0]._replace(is_nullable=is_nullable)
    return Type(is_nullable=is_nullable, options=tuple(options))


def _join(types: Iterable[Type]) -> Type:
    """The type that several values share, apart from null."""
    types = list(types)
    others = [one for one in types if one is not _NULL]
    if len(types) == 1 and others:
        return others[0]
    if not others or any(one.symbol != others[0].symbol for one in others):
        return NO_TYPE
    arguments = others[0].arguments if all(one.arguments == others[0].arguments for one in others) else ()
    is_nullable = len(others) == len(types) and all(one.is_nullable for one in others)
    return Type(others[0].symbol, arguments, is_nullable, all(one.is_exact for one in others))
