"""Python's exceptions."""

import builtins

from reviewlab.analysis.languages.exceptions import Exceptions


def _list_python_ancestry(name: str) -> list[str]:
    if name == "JSONDecodeError":
        return [name, *_list_python_ancestry("ValueError")]
    error = getattr(builtins, name, None)
    return [cls.__name__ for cls in error.__mro__[:-1]] if isinstance(error, type) else []


EXCEPTIONS = Exceptions(
    list_ancestry=_list_python_ancestry,
    broad_errors=("Exception", "BaseException"),
    import_errors=("ImportError", "ModuleNotFoundError"),
    asks_by_catching=True,
)
