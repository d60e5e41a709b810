"""How each language says that it cannot go on, besides raising."""

from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.syntax import nodes as n

_ERROR_MAKERS = ("errors.New", "fmt.Errorf", "log.Fatal", "log.Fatalf", "log.Panic", "log.Panicf")
_EXHAUSTION_CHECKS = ("typing.assert_never", "typing_extensions.assert_never")


def is_failure(statement: n.Node, file: FileSymbols) -> bool:
    """Whether a statement raises, returns a new error, or asserts that it is never reached."""
    if isinstance(statement, n.Jump) and statement.kind == "raise":
        return True
    if isinstance(statement, n.Assert):
        return isinstance(statement.condition, n.Literal) and not statement.condition.value
    if isinstance(statement, n.If | n.Switch | n.Loop | n.Try):
        return False
    if statement.text.partition("=")[0].rstrip().endswith(": never") or " satisfies never" in statement.text:
        return True
    return any(_fails(call, file) for call in statement.find(n.Call))


def _fails(call: n.Call, file: FileSymbols) -> bool:
    if target := file.target(call):
        return bool(target.function and target.function.returns in ("never", "Never", "NoReturn"))
    return file.callee(call).external_name in (*_ERROR_MAKERS, *_EXHAUSTION_CHECKS)
