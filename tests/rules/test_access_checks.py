"""A lost access check is cleared by what the code in its place does, and never by its being there."""

import pytest

from reviewlab import Change
from reviewlab.core.project import Project
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.rules.registry import load_rules
from reviewlab.settings.schema import Policy

REVIEWER = BuiltinReviewer(Policy(rules={name: "on" if "auth-check" in name else "off" for name in load_rules()}))


def run(files, context=None):
    change = Change.from_texts(files)
    result = REVIEWER.review(change, Project.of(change, context))
    assert not result.failed
    return result


def judge(files, context=None):
    """The severity of each finding, and the name of each exemption."""
    result = run(files, context)
    return " ".join([*(one.severity for one in result.findings), *(one.why.split(":")[0] for one in result.withheld)])


def swap(path, template, old, new):
    return {path: (template.replace("HERE", old), template.replace("HERE", new))}


GATE = """\
import functools, logging
def vet(user):
    if not user.is_admin:
        raise PermissionDenied()
def vet_deeply(user):
    vet(user)
def is_boss(user):
    return user.role == "admin"
def answer(user):
    if not user.is_admin:
        return HttpResponseForbidden()
def check_permission(user):
    logging.info("checked")
def greet(user):
    if user.is_admin:
        logging.info("hello")
def signed_in(user):
    if not user.is_authenticated:
        raise PermissionDenied()
def stop():
    raise PermissionDenied()
def deny():
    logging.info("denied")
def bosses(view):
    @functools.wraps(view)
    def wrapper(request):
        if request.user.is_admin:
            return view(request)
        raise PermissionDenied()
    return wrapper
def timed(view):
    def wrapper(request):
        return view(request)
    return wrapper
def role_required(view):
    return view
staff = user_passes_test(lambda user: user.is_staff)
"""
VIEW = "from gate import *\ndef purge(user, store):\n    HERE\n    store.clear()\n"
TEST = "if not user.is_admin:\n        raise PermissionDenied()"


@pytest.mark.parametrize("old", [TEST, "require_admin(user)", "vet(user)"])
@pytest.mark.parametrize(
    "new",
    [
        "pass",
        "unknown(user)",
        "greet(user)",
        "check_permission(user)",
        "answer(user)",
        "is_boss(user)",
        "signed_in(user)",
        "if store.is_locked:\n        raise PermissionDenied()",
        "if store.is_large:\n        vet_deeply(user)",
        "def later():\n        vet_deeply(user)",
        "try:\n        vet_deeply(user)\n    except Exception:\n        pass",
    ],
)
def test_what_checks_nothing_clears_nothing(old, new):
    assert judge(swap("views.py", VIEW, old, new), {"gate.py": GATE}) == "critical"


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("vet_deeply(user)", "check-still-made"),
        ("if refusal := answer(user):\n        return refusal", "check-still-made"),
        ("if not is_boss(user):\n        return None", "replaced-by-another-check"),
        ("acl.require_role(user, 'ops')", "replaced-by-an-unread-check"),
    ],
)
def test_a_check_in_its_place_withholds_the_finding(new, expected):
    assert judge(swap("views.py", VIEW, TEST, new), {"gate.py": GATE}) == expected


def test_a_check_after_the_code_is_too_late():
    after = VIEW.replace("HERE", "pass") + "    vet(user)\n"

    assert judge({"views.py": (VIEW.replace("HERE", TEST), after)}, {"gate.py": GATE}) == "critical"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("admin_required", "timed", "critical"),
        ("admin_required", "role_required", "critical"),
        ("admin_required", "elsewhere.cache(60)", "critical"),
        ("admin_required", "bosses", "check-still-made"),
        ("admin_required", "staff", "replaced-by-an-unread-check"),
        ("login_required", "bosses", "check-still-made"),
        ("bosses", "timed", "critical"),
        ("timed", "bosses", ""),
        ("csrf_protect", "bosses", "critical"),
    ],
)
def test_a_decorator_is_read(old, new, expected):
    view = "from gate import *\n@HERE\ndef purge(request):\n    store.clear()\n"

    assert judge(swap("views.py", view, old, new), {"gate.py": GATE}) == expected


def test_a_dependency_is_read_through_an_alias():
    view = "from deps import *\n@app.get('/')\ndef show(HERE):\n    store.clear()\n"
    context = {
        "deps.py": "Known = Annotated[User, Depends(get_current_user)]\nAnyone = Annotated[User, Depends(guess)]\n"
    }
    old = "user=Depends(get_current_user)"

    assert judge(swap("api.py", view, old, "user: Known"), context) == "check-still-made"
    assert judge(swap("api.py", view, old, "user: Anyone"), context) == "critical"


@pytest.mark.parametrize(("base", "expected"), [("Private", "check-still-made"), ("Plain", "critical")])
def test_a_base_class_is_read(base, expected):
    bases = "class Private(LoginRequiredMixin): pass\nclass Plain(Paged): pass\n"
    view = "from bases import *\nclass Reports(HERE, View):\n    model = Report\n"

    assert judge(swap("views.py", view, "LoginRequiredMixin", base), {"bases.py": bases}) == expected


@pytest.mark.parametrize(("other", "expected"), [("vet(user)", "checked-by-the-callers"), ("pass", "critical")])
def test_every_caller_must_check(other, expected):
    caller = "from gate import vet\nfrom views import purge\ndef run(user):\n    {}\n    purge(user, STORE)\n"
    context = {"gate.py": GATE, "one.py": caller.format("vet(user)"), "two.py": caller.format(other)}

    assert judge(swap("views.py", VIEW, TEST, "pass"), context) == expected


@pytest.mark.parametrize(
    ("new", "expected"),
    [("stop()", ""), ("deny()", "critical"), ("notify(user)", "critical"), ("seen = 1", "critical")],
)
def test_a_refusal_must_still_stop(new, expected):
    view = VIEW.replace("HERE", "if not user.is_admin:\n        HERE")

    assert judge(swap("views.py", view, "abort(403)", new), {"gate.py": GATE}) == expected


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("gate.vet(user);", "check-still-made"),
        ("gate.note(user);", "critical"),
        ("gate.checkPermission(user);", "critical"),
    ],
)
def test_a_java_callee_is_read(new, expected):
    test = "if (!user.isAdmin()) { throw new AccessDeniedException(); }"
    gate = f"package a;\nclass Gate {{\nvoid vet(User user) {{ {test} }}\nvoid note(User user) {{ seen.add(user); }}\n"
    gate += "void checkPermission(User user) {}\n}\n"
    shop = "package a;\nclass Shop {\nGate gate;\nvoid close(User user) {\nHERE\nstore.clear();\n}\n}\n"

    assert judge(swap("a/Shop.java", shop, test, new), {"a/Gate.java": gate}) == expected


@pytest.mark.parametrize(("new", "expected"), [("@Bosses", "check-still-made"), ("@Timed", "critical")])
def test_a_java_annotation_is_read(new, expected):
    old = "@PreAuthorize(\"hasRole('ADMIN')\")"
    context = {
        "a/Bosses.java": f"package a;\n{old}\n@interface Bosses {{}}\n",
        "a/Timed.java": "package a;\n@interface Timed {}\n",
    }
    shop = "package a;\nclass Shop {\nHERE\nvoid close() {\nstore.clear();\n}\n}\n"

    assert judge(swap("a/Shop.java", shop, old, new), context) == expected


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("if err := vet(user); err != nil {\nreturn err\n}", "check-still-made"),
        ("vet(user)", "critical"),
        ("_ = vet(user)", "critical"),
        ("if err := note(user); err != nil {\nreturn err\n}", "critical"),
    ],
)
def test_a_go_callee_is_read_and_its_error_must_be_used(new, expected):
    test = "if !user.IsAdmin() {\nreturn ErrForbidden\n}"
    gate = f"package a\nfunc vet(user User) error {{\n{test}\nreturn nil\n}}\n"
    gate += "func note(user User) error { return nil }\n"
    shop = "package a\nfunc Close(user User) error {\nHERE\nstore.Clear()\nreturn nil\n}\n"

    assert judge(swap("a/shop.go", shop, test, new), {"a/gate.go": gate, "go.mod": "module m\n"}) == expected


@pytest.mark.parametrize("suffix", ["js", "ts"])
@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ('router.delete("/a", bosses, drop);', "check-still-made"),
        ('router.delete("/a", slow, drop);', "critical"),
        ('router.delete("/a", unknown, drop);', "critical"),
        ('router.use(bosses);\nrouter.delete("/a", drop);', "checked-by-the-router"),
        ('router.delete("/a", drop);\nrouter.use(bosses);', "critical"),
        ('router.use("/b", bosses);\nrouter.delete("/a", drop);', "critical"),
        ('other.use(bosses);\nrouter.delete("/a", drop);', "critical"),
        ('router.get("/b", bosses, show);\nrouter.delete("/a", drop);', "critical"),
    ],
)
def test_middleware_is_read_and_must_cover_the_route(suffix, new, expected):
    gate = "export const bosses = (req, res, next) => { if (!req.user.isAdmin) return res.sendStatus(403); next(); };\n"
    gate += "export function slow(req, res, next) { setTimeout(next, 9); }\n"
    routes = 'import { bosses, slow } from "./gate";\nHERE\n'
    old = 'router.delete("/a", requireAdmin, drop);'

    assert judge(swap(f"routes.{suffix}", routes, old, new), {f"gate.{suffix}": gate}) == expected


def test_a_check_for_reading_does_not_replace_one_for_writing():
    gate = "def can_edit(user, post): return post.owner == user\ndef can_view(user, post): return user.is_active\n"
    view = (
        "from gate import *\ndef edit(user, post):\n    if not HERE(user, post):\n        abort(403)\n    post.save()\n"
    )

    assert judge(swap("views.py", view, "can_edit", "can_view"), {"gate.py": gate}) == "minor"
    assert "minor" not in judge(swap("views.py", view, "can_view", "can_edit"), {"gate.py": gate})


@pytest.mark.parametrize(
    ("path", "template", "old", "new"),
    [
        ("a.py", "def f(user):\nHERE    store.clear()\n", f"    {TEST}\n", ""),
        ("a.py", "def f(user):\nHERE    store.clear()\n", "    require_admin(user)\n", ""),
        ("a.py", "import os\nHEREdef f():\n    os.sync()\n", "from auth import login_required\n@login_required\n", ""),
        ("a.py", "def f(user):\n    if HEREuser.is_admin:\n        abort(403)\n    store.clear()\n", "not ", ""),
        ("a.py", "def f(request, pk):\n    return Post.objects.get(pk=pkHERE)\n", ", owner=request.user", ""),
        ("A.java", "class A {\nHERE  void f() { store.clear(); }\n}\n", '  @RolesAllowed("ADMIN")\n', ""),
        ("a.ts", 'router.delete("/a", HEREdrop);\n', "requireAdmin, ", ""),
        ("a.js", "async function f(req) {\nHERE  store.clear();\n}\n", "  await requireAdmin(req);\n", ""),
        ("a.go", "package a\nfunc F(u U) {\nHERE\tdrop()\n}\n", "\tif !u.IsAdmin() {\n\t\treturn\n\t}\n", ""),
    ],
)
def test_the_fix_gives_back_the_old_file(path, template, old, new):
    before, after = (files := swap(path, template, old, new))[path]
    (finding,) = run(files).findings
    lines = after.split("\n")
    lines[finding.fix.start_line - 1 : finding.fix.end_line] = [finding.fix.replacement]

    assert "\n".join(lines) == before


def test_no_fix_reads_a_variable_that_is_gone():
    before = f"def f(user):\n    {TEST}\n    store.clear()\n"
    (finding,) = run({"a.py": (before, "def f():\n    store.clear()\n")}).findings

    assert finding.fix is None


def test_the_fix_command_restores_the_check(repo):
    before = VIEW.replace("HERE", TEST)
    repo.commit({"views.py": before}, "Start")
    repo.write({"views.py": VIEW.replace("    HERE\n", "")})
    repo.review()

    assert repo.run("fix", "--apply").returncode == 0
    assert (repo.root / "views.py").read_text() == before
