"""How ASP.NET is told to check a request."""

import posixpath
from typing import TYPE_CHECKING

from reviewlab.analysis.languages.access import Access
from reviewlab.analysis.symbols.layout import Layout, list_ancestors
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.paths import is_test
from reviewlab.core.patterns import Pattern

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.file import FileSymbols

_WORDS = (
    "FallbackPolicy", "SetFallbackPolicy", "AuthorizeFilter", "AuthorizeAttribute", "RequireAuthorization",
    "AutoValidateAntiforgeryTokenAttribute",
)  # fmt: skip
_CODE = r"(?m)^(?![ \t]*//).*"
_GLOBAL = {
    "login": Pattern(
        rf"{_CODE}(FallbackPolicy\s*=(?!\s*null)|SetFallbackPolicy\(|Filters\.Add\W+(new )?Authorize(Filter|Attribute)"
        r"|\.Map(\w*Controller\w*|RazorPages)\([^;]*\.RequireAuthorization\()"
    ),
    "antiforgery": Pattern(rf"{_CODE}Filters\.Add\W+(new )?AutoValidateAntiforgeryToken"),
}
_ANY_USER = Pattern(r'(?i)"?(\w+\.)*(require)?(default\w*|authenticated(users?)?|(logged|signed)in)(policy)?"?')


def _read_check(use: n.Node) -> str:
    """A policy or a role asks for a privilege, unless its name says otherwise. With neither, any user will do."""
    if isinstance(use, n.Class):
        return f"permission {use.name}" if any(base.endswith("AuthorizeAttribute") for base in use.bases) else ""
    name = use.callee if isinstance(use, n.Call) else use
    if n.dotted(name) != ("Authorize" if use.grammar_type == "attribute" else "RequireAuthorization"):
        return ""
    given = [one for one in use.children[1:] if getattr(one, "name", "") != "AuthenticationSchemes"]
    values = (one.value if isinstance(one, n.Keyword) else one for one in given)
    asked = " ".join([use.text.partition("(")[0].partition("<")[2], *(one.text for one in values)]).strip()
    return "login" if not asked or _ANY_USER.fullmatch(asked) else f"permission {asked}"


def _find_project(layout: Layout, path: str) -> str:
    files = (other for folder in list_ancestors(path) for other in layout.folders.get(folder, ()))
    return next((other for other in files if other.endswith(".csproj")), "")


def _list_global(file: "FileSymbols") -> list[str]:
    """What a fallback policy or a global filter asks for. A library may be part of any application."""
    layout = file.project.layout
    project = _find_project(layout, file.path)
    home = posixpath.dirname(project) if "Sdk.Web" in (layout.read(project) or "") else ""
    paths = (path for path in layout.search_any(_WORDS, ("cs",)) or () if not home or path.startswith(f"{home}/"))
    texts = [layout.read(path) or "" for path in paths if not is_test(path)]
    return [phrase for phrase, pattern in _GLOBAL.items() if any(map(pattern.search, texts))]


ACCESS = Access(
    read_check=_read_check,
    list_global=_list_global,
    hooks=("OnAuthorization", "OnAuthorizationAsync", "OnActionExecuting", "OnActionExecutionAsync", "InvokeAsync"),
    route_signs=Pattern(r"\[.*\b(Http(Get|Post|Put|Patch|Delete)|Route)\b|\.Map(Get|Post|Put|Patch|Delete|Methods)?\("),
    installer_signs=Pattern(r"\.(RequireAuthorization|AddEndpointFilter)\b"),
    responders=Pattern(r"Forbid(Async)?|Challenge(Async)?|Unauthorized|StatusCode|Write(AsJson)?Async|Redirect\w*"),
)
