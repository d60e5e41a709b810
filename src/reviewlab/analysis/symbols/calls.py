"""Signatures, and the binding of a call's arguments to their parameters."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from reviewlab.analysis.symbols.symbol import NO_TYPE, Type
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_spread

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.declarations import FunctionSymbol
    from reviewlab.analysis.symbols.file import FileSymbols


class Arguments(NamedTuple):
    """A call's arguments, bound to one signature. The last four fields are the ways in which they certainly misfit."""

    by_parameter: dict[str, n.Node]  # without what goes to a variadic parameter, or follows a spread
    missing: list[n.Parameter]
    surplus: list[n.Node]
    unknown: list[n.Keyword]
    repeated: list[n.Keyword]

    @property
    def fits(self) -> bool:
        return not (self.missing or self.surplus or self.unknown or self.repeated)


class Signature:
    """One way to call something. `parameters` are those that the call supplies, so `self` is not among them.

    `function` is None for a constructor that is generated from fields. `file` is where the parameters are written.
    """

    def __init__(
        self,
        file: "FileSymbols",
        parameters: Sequence[n.Parameter],
        function: n.Function | None = None,
        symbol: "FunctionSymbol | None" = None,
    ) -> None:
        self.file = file
        self.parameters = parameters
        self.function = function
        self.symbol = symbol
        self.is_unbound = False

    @classmethod
    def of(cls, symbol: "FunctionSymbol", function: n.Function) -> "Signature":
        parameters = function.parameters
        is_static = any(n.last_name(decorator) == "staticmethod" for decorator in function.decorators)
        has_receiver = symbol.file.semantics.explicit_self and symbol.scope.kind == "class" and not is_static
        has_receiver = has_receiver or n.EXTENSION in function.modifiers
        is_bound = has_receiver and parameters and not parameters[0].is_variadic
        return cls(symbol.file, parameters[1:] if is_bound else parameters, function, symbol)

    def unbind(self) -> "Signature":
        """The signature of a call through the class, which may have to pass the receiver first."""
        function = self.function
        if not function or any(n.last_name(decorator) == "classmethod" for decorator in function.decorators):
            return self
        is_outside = self.file.semantics.methods_outside_classes
        receiver = [n.Parameter(function.source, function.receiver or "_", kind="positional")] if is_outside else []
        unbound = Signature(self.file, [*receiver, *function.parameters], function, self.symbol)
        unbound.is_unbound = True
        return unbound

    @property
    def is_async(self) -> bool:
        return bool(self.function and self.function.is_async)

    @property
    def is_extension(self) -> bool:
        return bool(self.function and n.EXTENSION in self.function.modifiers)

    @property
    def is_overload(self) -> bool:
        """Whether it only declares a form of the definition that follows, as in Python and TypeScript."""
        if not self.function or self.file.semantics.overloads:
            return False
        is_marked = any(n.last_name(decorator) == "overload" for decorator in self.function.decorators)
        return is_marked or self.function.body.source == self.function.source

    @property
    def is_wrapped(self) -> bool:
        """Whether a decorator or a declared type may give callers another signature and result than these."""
        if not self.function:
            return False
        if self.symbol and any(binding.type for binding in self.symbol.bindings):
            return True
        decorators = self.function.decorators if self.file.semantics.decorators_wrap else []
        plain = self.file.scoping.plain_decorators
        return any(self.file.resolve_decorator(decorator).external_name not in plain for decorator in decorators)

    @property
    def returns(self) -> Type:
        """The result's type as declared: in Python, what awaiting an async function gives."""
        return self.file.parse_type(self.function.returns, self.function) if self.function else NO_TYPE

    def bind(self, call: n.Call) -> Arguments:
        """Binds the arguments as a strict language would. In JavaScript a misfit does not fail by itself."""
        kinds = {parameter.kind for parameter in self.parameters}
        positional = [parameter for parameter in self.parameters if parameter.kind in ("plain", "positional")]
        nameable = ("plain", "keyword", *["rest"] * self.file.semantics.overloads)
        named = {parameter.name for parameter in self.parameters if parameter.kind in nameable}
        given = [argument for argument in call.args if not is_spread(argument)]
        first_spread = next((at for at, argument in enumerate(call.args) if is_spread(argument)), len(call.args))
        pairs = list(zip(positional, call.args[:first_spread], strict=False))
        by_parameter = {parameter.name: argument for parameter, argument in pairs}
        unknown, repeated = [], []
        for keyword in (keyword for keyword in call.keywords if not keyword.name.startswith(".")):
            if keyword.name not in named:
                unknown += [keyword] * ("options" not in kinds)
            elif keyword.name in by_parameter:
                repeated.append(keyword)
            else:
                by_parameter[keyword.name] = keyword.value
        # Go lets one call's several results be another's arguments.
        passes_results = self.file.semantics.spreads_results and len(given) == 1 and isinstance(given[0], n.Call)
        filled = {parameter for parameter, _ in pairs}
        keywords = {keyword.name for keyword in call.keywords} & named
        absent = [one for one in self.parameters if one.required and one not in filled and one.name not in keywords]
        missing = [] if len(given) < len(call.args) or passes_results else absent
        return Arguments(by_parameter, missing, [] if "rest" in kinds else given[len(positional) :], unknown, repeated)
