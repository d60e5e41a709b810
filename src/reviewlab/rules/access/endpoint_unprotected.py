"""The rule `endpoint-unprotected`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewlab.analysis.languages.access import access_of
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import WITH_CONTROL_FLOW, FileContext, FileRule, Hit, cite, quote

if TYPE_CHECKING:
    from reviewlab.analysis.access.siblings import Gap

_MAY_DECLARE = Pattern(
    r"(?i:[@.](get|post|put|patch|delete|all|any|handle(func)?|\w*route|api_view|action|websocket)|\b(re_)?path)"
    r"\(\s*($|[\"'`]/|[\"'`][A-Z]+ /|\"\"|'')|^\s*(@|#\[)|\bpath\(|\.route\("
    r"|^\s*\.(post|put|patch|delete)\(|^export .*\b[A-Z]{3,6}\b"
    r"|\(request\b|\(_?req\b|ResponseWriter|(gin|echo)\.Context|fiber\.Ctx|^class .*(View|Resource|Handler)"
    r"|def (get|post|put|patch|delete)\("
)
_MAX_LINES = 10


def check(context: FileContext) -> Iterator[Hit]:
    signs = access_of(context.new.document.language).route_signs
    if not any(_MAY_DECLARE.search(line) or signs.search(line) for line in context.file.added.values()):
        return
    from reviewlab.analysis.access.routes import list_routes

    touched = (one for one in context.new.document.outline if context.adds_any(range(one.line, one.end_line + 1)))
    if not any(route.node.line in context.file.added for route in list_routes(context.new.symbols, touched)):
        return
    from reviewlab.analysis.access.siblings import Siblings

    for gap in Siblings(context).find_gaps():
        endpoint, node, guard = gap.endpoint.route, gap.endpoint.route.node, gap.guard
        title = f"{quote(endpoint.name)} lacks a check like {quote(guard.text)}, which the endpoints beside it have"
        yield Hit(
            context.path,
            "new",
            node.line,
            min(node.end_line, node.line + _MAX_LINES),
            title,
            endpoint.name,
            quote=context.new.lines[node.line - 1].strip(),
            evidence=tuple(cite(one.file, one.route.node, "this one is checked") for one in gap.siblings[:2]),
            exemption=find_exemption(_EXEMPTIONS, gap),
        )


def _add_view(*lines: str) -> Example:
    views = (f' @app.post("/{name}")\n @login_required\n def {name}(): notes.{name}()\n' for name in ("save", "drop"))
    return Example({"views.py": "".join(views) + "\n".join(f"+{line}" for line in lines)})


def _add_class_view(wrapper: str, marker: str = "") -> Example:
    views = "".join(f" class {name}(LoginRequiredMixin, ListView):\n     model = {name}\n" for name in ("Tag", "Pin"))
    urls = f'from views import Notes\nurlpatterns = [path("notes/", {wrapper}(Notes.as_view()))]'
    return Example({"views.py": f"{views}+class Notes(ListView):{marker}\n+    model = Note", "urls.py": urls})


_EXEMPTIONS: list[Exemption["Gap"]] = [
    Exemption(
        "public-by-nature",
        "it is marked as public, or is of a kind that must work before one has signed in",
        lambda gap: gap.endpoint.is_public,
        _add_view('@app.post("/signup")', "def signup(): users.create(request.form)"),
    ),
    Exemption(
        "touches-no-data",
        "it only gives a fixed answer or page",
        lambda gap: gap.endpoint.touches_no_data,
        _add_view('@app.get("/colours")', 'def colours(): return jsonify(["red"])'),
    ),
    Exemption(
        "takes-a-secret",
        "it reads a token or a signature, which may stand for a login",
        lambda gap: gap.endpoint.takes_a_secret,
        _add_view('@app.get("/shared/<token>")', "def shared(token): return notes.find(token)"),
    ),
    Exemption(
        "serves-the-caller",
        "it works with the signed-in user, and names no other record",
        lambda gap: gap.serves_the_caller,
        Example({"routes.js": """
             router.put("/users/:id", signedIn, requireAdmin, edit);
             router.delete("/users/:id", signedIn, requireAdmin, drop);
            +router.put("/users/me", signedIn, (req, res) => req.user.update({ name: req.body.name }));
        """}),
    ),
    Exemption(
        "checked-further-out",
        "its class, its route or the application makes the check",
        lambda gap: gap.is_covered,
        _add_view(
            '@app.post("/purge")', "def purge(): notes.clear()", "@app.before_request", "def gate(): require_login()"
        ),
    ),
]  # fmt: skip

RULE = FileRule(
    name="endpoint-unprotected",
    summary="A new endpoint lacks the access check that those beside it have.",
    reason="Callers whom the other endpoints refuse can use this one.",
    advice="Add the same check. If the endpoint is meant to be open, dismiss this and say why.",
    category="vulnerability",
    confidence=0.6,
    cwe=862,
    needs_whole_file=True,
    languages=WITH_CONTROL_FLOW,
    check=check,
    bad=[
        Example({"routes.js": """
             router.get("/notes", requireAuth, list);
             router.post("/notes", requireAuth, create);
            +router.delete("/notes/:id", remove);  <- minor
        """}),
        _add_class_view("never_cache", "  <- minor"),
    ],
    near_misses=[_add_class_view("login_required")],
    exemptions=_EXEMPTIONS,
)  # fmt: skip
