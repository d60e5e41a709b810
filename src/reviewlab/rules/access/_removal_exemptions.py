"""The reasons for which `auth-check-removed` withholds a lost check. The cheaper questions come first."""

from typing import TYPE_CHECKING

from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption

if TYPE_CHECKING:
    from reviewlab.analysis.access.replacements import Replacements

EXEMPTIONS: list[Exemption["Replacements"]] = [
    Exemption(
        "not-about-the-user",
        "it refused a request, but not for who sent it",
        lambda candidate: not candidate.lost,
        Example({"views.py": """
             def invite(team, email):
            -    if team.is_full():
            -        raise PermissionDenied()
                 team.add(email)
        """}),
    ),
    Exemption(
        "check-still-made",
        "the same check still comes first, in this function or in what it calls",
        lambda candidate: candidate.is_still_made,
        Example({"views.py": """
             def only_admins(user):
                 if not user.is_admin:
                     raise PermissionDenied()

             def delete_report(user, report):
                 only_admins(user)
            -    if not user.is_admin:
            -        raise PermissionDenied()
                 report.delete()
        """}),
    ),
    Exemption(
        "replaced-by-another-check",
        "the function now makes another check of the user, which may or may not be as strict",
        lambda candidate: any(one.is_read for one in candidate.successors) or candidate.is_reimplemented,
        Example({
            "views.py": """
                +from gate import vet
                 def delete_report(user, report):
                -    require_admin(user)
                +    vet(user, report)
                     report.delete()
            """,
            "gate.py": """
                def vet(user, report):
                    if report.owner_id != user.id:
                        raise PermissionDenied()
            """,
        }),
    ),
    Exemption(
        "replaced-by-an-unread-check",
        "what replaces it is named as an access check, though its code could not be read",
        lambda candidate: any(not one.is_read for one in candidate.successors) or candidate.is_superseded,
        Example({"views.py": """
            -@admin_required
            +@permission_required("store.clear")
             def purge():
                 store.clear()
        """}),
    ),
    Exemption(
        "check-renamed",
        "its definition is gone, and its code now stands under another name",
        lambda candidate: candidate.is_renamed or candidate.is_moved,
        Example({"views.py": """
            -def require_admin(user):
            +def vet(user):
                 directory.demand(user, "wheel")

             def delete_report(user, report):
            -    require_admin(user)
            +    vet(user)
                 report.delete()
        """}),
    ),
    Exemption(
        "reworked-with-new-checks",
        "much of the function was rewritten, with new checks on some of its paths",
        lambda candidate: candidate.is_reworked_with_checks,
        Example({"views.py": """
             def publish(user, post):
            -    if not user.is_staff:
            -        raise PermissionDenied()
            +    if post.is_draft:
            +        post.revision += 1
            +        post.editor = user
            +    elif not user.has_perm("posts.publish"):
            +        raise PermissionDenied()
            +    else:
            +        post.published = now()
            +        post.publisher = user
                 post.save()
        """}),
    ),
    Exemption(
        "split-off-with-its-code",
        "the function was split, and the check went with the code that it protects",
        lambda candidate: candidate.is_split_off,
        Example({"views.py": """
             def close(user, account):
            +    return account.summary()
            +
            +def close_now(user, account):
                 if not user.is_admin:
                     raise PermissionDenied()
                 ledger.settle(account, by=user)
                 account.delete(by=user)
                 return account.summary()
        """}),
    ),
    Exemption(
        "checked-by-the-class",
        "the check has moved between the class and its methods",
        lambda candidate: candidate.is_on_the_class,
        Example({"Accounts.java": """
            +@PreAuthorize("hasRole('ADMIN')")
             class Accounts {
            -    @PreAuthorize("hasRole('ADMIN')")
                 void close(long id) { repository.deleteById(id); }
             }
        """}),
    ),
    Exemption(
        "checked-by-the-router",
        "a router, or the whole application, now makes the check",
        lambda candidate: candidate.is_on_the_router,
        Example({
            "routes.js": '-router.get("/me", requireAuth, show);\n+router.get("/me", show);',
            "app.js": '-app.use("/api", router);\n+app.use("/api", requireAuth, router);',
        }),
    ),
    Exemption(
        "checked-by-the-callers",
        "every call and route that leads here makes the check first",
        lambda candidate: candidate.is_on_the_callers,
        Example({
            "views.py": "-@login_required\n def report(request):\n     return render(request)",
            "urls.py": """
                 import views
                -patterns = [path("report/", views.report)]
                +patterns = [path("report/", login_required(views.report))]
            """,
        }),
    ),
]  # fmt: skip
