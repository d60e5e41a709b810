"""The rule `owner-filter-dropped`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewlab.analysis.compare.revision import list_revisions
from reviewlab.core.finding import Severity
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import WITH_CONTROL_FLOW, FileContext, FileRule, Hit, describe, quote
from reviewlab.rules.stated_intent import PLAIN_INTENT

if TYPE_CHECKING:
    from reviewlab.analysis.access.drops import Drop

_MAX_LINES = 10


def check(context: FileContext) -> Iterator[Hit]:
    for revision in list_revisions(context):
        from reviewlab.analysis.access.drops import find_drops

        for drop in revision.shared(find_drops):
            query, lost = drop.query, quote(drop.filter.description)
            title = f"In {describe(revision)}, the query is no longer limited by {lost}"
            if drop.is_helper:
                title = f"{describe(revision)} no longer goes through {lost}, which checks whose record it is"
            exemption = find_exemption(_EXEMPTIONS, drop)
            lines = query.line, min(query.end_line, query.line + _MAX_LINES)
            severity: Severity | None = "critical" if not exemption and drop.is_certain else None
            yield Hit(context.path, "new", *lines, title, query.key, query.text, severity=severity, exemption=exemption)


_EXEMPTIONS: list[Exemption["Drop"]] = [
    Exemption(
        "owner-used-otherwise",
        "new code in the function tests the owner, or hands it on",
        lambda drop: drop.is_handed_on,
        Example({"store.py": """
             def load(db, tenant, key):
            -    return db.query(Plan).filter(Plan.tenant == tenant, Plan.id == key).one()
            +    return scoped(db, tenant).query(Plan).filter(Plan.id == key).one()
        """}),
    ),
    Exemption(
        "limited-elsewhere",
        "a function or constant that the query now uses has the filter",
        lambda drop: drop.is_limited_elsewhere,
        Example({"store.py": """
             class Plans:
                 def visible(self):
                     return self.db.query(Plan).filter(Plan.tenant == self.tenant)
                 def load(self, key):
            -        return self.db.query(Plan).filter(Plan.tenant == self.tenant, Plan.id == key).one()
            +        return self.visible().filter(Plan.id == key).one()
        """}),
    ),
    Exemption(
        "access-checked-instead",
        "the function checks the user's rights in another way, or every caller now does",
        lambda drop: drop.is_checked_instead,
        Example({"store.py": """
            +@admin_required
             def load(db, tenant, key):
            -    return db.query(Plan).filter(Plan.tenant == tenant, Plan.id == key).one()
            +    return db.query(Plan).filter(Plan.id == key).one()
        """}),
    ),
]  # fmt: skip

RULE = FileRule(
    name="owner-filter-dropped",
    summary="A query is no longer limited to the user's or tenant's own records.",
    reason="One user can now read or change another's records.",
    advice="Limit the query to the owner again, or check who owns the record before it is used.",
    category="vulnerability",
    confidence=0.7,
    cwe=639,
    languages=WITH_CONTROL_FLOW,
    check=check,
    defers_to=("auth-check-removed",),
    bad=[
        Example({"notes.ts": """
             async function drop(req) {
            -  await prisma.note.deleteMany({ where: { id: req.params.id, userId: req.user.id } });
            +  await prisma.note.deleteMany({ where: { id: req.params.id } });  <- critical
             }
        """}),
        Example({"notes.py": """
             def count(request):
            -    return Note.objects.filter(owner=request.user).count()
            +    return Note.objects.filter().count()  <- minor
            +def count_own(request):
            +    return Note.objects.filter(
            +        owner=request.user
            +    ).count()
        """}),
        Example({"Notes.java": """
             class Notes {
                 Note load(long id, long tenantId) {
            -        return repository.findByIdAndTenantId(id, tenantId).orElseThrow();
            +        return repository.findById(id).orElseThrow();  <- minor
                 }
             }
        """}),
    ],
    near_misses=[
        Example({"notes.js": "-Note.create({ text, userId: user.id });\n+Note.create({ text });"}),
    ],
    exemptions=[*_EXEMPTIONS, *PLAIN_INTENT],
)  # fmt: skip
