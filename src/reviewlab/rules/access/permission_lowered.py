"""The rule `permission-lowered`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewlab.analysis.access.losses import list_guardable_revisions
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.regressions._fixes import rewrite
from reviewlab.rules.rule import WITH_CONTROL_FLOW, FileContext, FileRule, Hit, describe, quote
from reviewlab.rules.stated_intent import STATED_INTENT

if TYPE_CHECKING:
    from reviewlab.analysis.access.lowerings import Lowering

_MAY_CHECK = Pattern(
    r"(?i)perm|role|auth|requir|guard|access|scope|secur|policy|abilit|acl|can|may|allow|enforce|depends|admin|owner"
    r"|staff|super|user|manage|write|edit|delete"
)


def check(context: FileContext) -> Iterator[Hit]:
    if not (context.file.added and any(map(_MAY_CHECK.search, context.file.removed.values()))):
        return
    from reviewlab.analysis.access.lowerings import find_lowerings

    for revision in list_guardable_revisions(context):
        for lowering in revision.shared(find_lowerings):
            old, new = lowering.old, lowering.new
            yield Hit.at(
                context.new,
                new,
                f"{describe(revision)} now requires only {quote(new)}, not {quote(old)}",
                severity="critical" if lowering.lets_readers_write else None,
                fix=rewrite(revision, old, new),
                exemption=find_exemption(_EXEMPTIONS, lowering),
            )


_EXEMPTIONS: list[Exemption["Lowering"]] = [
    Exemption(
        "only-reads",
        "the code behind it only reads, which is what the new permission allows",
        lambda lowering: lowering.swaps_actions and lowering.writes is False,
        Example({"api.py": "-@needs_scope('write')\n+@needs_scope('read')\n def list_tags():\n     return tags.all()"}),
    ),
    Exemption(
        "permission-renamed",
        "the old name is no longer defined, or the new one stands for the same code",
        lambda lowering: lowering.is_renamed,
        Example({
            "roles.py": "-ADMIN = 1\n+MANAGER = 1",
            "api.py": """
                 import roles
                -@require_role(roles.ADMIN)
                +@require_role(roles.MANAGER)
                 def purge(): store.clear()
            """,
        }),
    ),
    Exemption(
        "stricter-check-added",
        "the change makes the old check somewhere else, or adds another to this function",
        lambda lowering: lowering.is_made_up_for,
        Example({"api.py": """
            -@require_role("admin")
            +@require_role("member")
             def drop(user, post):
            +    if post.owner != user:
            +        abort(403)
                 post.delete()
        """}),
    ),
]  # fmt: skip

RULE = FileRule(
    name="permission-lowered",
    summary="An access check now asks for a lesser role or permission.",
    reason="Users who lack the old right can now do this.",
    advice="Ask for the old right again. If access is meant to be wider, dismiss this and say why.",
    category="vulnerability",
    confidence=0.7,
    cwe=863,
    languages=WITH_CONTROL_FLOW,
    check=check,
    defers_to=("auth-check-removed", "auth-check-weakened"),
    bad=[
        Example({"api.py": """
            -@permission_required("blog.delete_post")
            +@permission_required("blog.view_post")  <- critical
             def drop(request, pk):
                 Post.objects.get(pk=pk).delete()
        """}),
        Example({"Accounts.java": """
             class Accounts {
            -    @RolesAllowed("ADMIN")
            +    @RolesAllowed({"ADMIN", "USER"})  <- minor
                 void close(long id) { repository.deleteById(id); }
             }
        """}),
    ],
    near_misses=[
        Example({"routes.js": '-app.put("/a", hasRole("admin", "editor"), f);\n+app.put("/a", hasRole("editor"), f);'}),
    ],
    exemptions=[*_EXEMPTIONS, *STATED_INTENT],
)  # fmt: skip
