"""Small PHP changes, each reviewed with every rule.

In `tests/data/php`, a case is `=== name: rule severity` (or `quiet`), and then the diff of each `::: path`.
"""

import re
from pathlib import Path

import pytest

from reviewlab import Change
from reviewlab.core.project import Project
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.settings.schema import Policy

REMOVED = ["auth-check-removed critical"]
GATE = " <?php\n if (!isset($_SESSION['user_id'])) { header('Location: login.php'); exit; }"


def list_cases():
    for path in sorted((Path(__file__).parents[1] / "data/php").glob("*.txt")):
        for case in re.split(r"(?m)^=== ", path.read_text())[1:]:
            heading, *files = re.split(r"(?m)^::: (.*)\n", case)
            name, _, expected = heading.strip().rpartition(": ")
            diffs = dict(zip(files[::2], files[1::2], strict=True))
            yield pytest.param(diffs, [] if expected == "quiet" else [expected], id=f"{path.stem}: {name}")


def review(diffs, line_end="\n"):
    texts = {
        path: tuple(
            "".join(row[1:] + line_end for row in diff.splitlines() if row[:1] not in ("", other)) for other in "+-"
        )
        for path, diff in diffs.items()
    }
    change = Change.from_texts(texts)
    unchanged = {path: before for path, (before, after) in texts.items() if before == after}
    result = BuiltinReviewer(Policy()).review(change, Project.of(change, unchanged))
    assert not result.failed
    assert not result.unread or any(finding.rule == "syntax-broken" for finding in result.findings)
    return sorted(f"{finding.rule} {finding.severity}" for finding in result.findings)


@pytest.mark.parametrize(("diffs", "expected"), list(list_cases()))
def test_a_change_gets_the_finding_that_it_should(diffs, expected):
    assert review(diffs) == expected
    assert review(diffs, "\r\n") == expected


@pytest.mark.parametrize(
    "check",
    [
        "$this->authorize('update', $post);",
        "Gate::authorize('update', $post);",
        "abort_unless($request->user()->can('update', $post), 403);",
        "abort_if(Gate::denies('update', $post), 403);",
        "abort_if($post->user_id !== auth()->id(), 403);",
        "abort_unless(Auth::check(), 401);",
        "throw_unless($request->user()->isAdmin(), AuthorizationException::class);",
        "if ($request->user()->cannot('update', $post)) { abort(403); }",
        "if (! Gate::allows('update', $post)) { return redirect('/'); }",
        "if (Auth::guest()) { return redirect()->route('login'); }",
        "if ($post->user_id != Auth::id()) { abort(404); }",
        "$this->denyAccessUnlessGranted('EDIT', $post);",
        "if (!$this->isGranted('ROLE_ADMIN')) { throw $this->createAccessDeniedException(); }",
        "if ($post->getOwner() !== $this->getUser()) { throw $this->createAccessDeniedException(); }",
        "if (!$this->isCsrfTokenValid('delete', $request->get('token'))) { return $this->redirectToRoute('home'); }",
        "if (!current_user_can('delete_posts')) { wp_die('No.'); }",
        "if (!current_user_can('manage_options')) { return; }",
        "if (!is_user_logged_in()) { wp_send_json_error(); }",
        "check_admin_referer('delete-post');",
        "check_ajax_referer('delete-post', 'nonce');",
        "if (!isset($_POST['nonce']) || !wp_verify_nonce($_POST['nonce'], 'delete')) { wp_die(); }",
        "$this->checkPermission('posts-delete');",
        "if (!Session::hasAccess('admin')) { Response::error(403); }",
    ],
)
def test_a_check_that_a_method_loses_is_reported(check):
    diff = f" <?php\n class Posts {{\n function destroy($request, $post) {{\n-{check}\n $post->delete();\n }}\n }}"

    assert review({"Posts.php": diff}) == REMOVED


@pytest.mark.parametrize(
    "check",
    [
        "require_login();",
        "if (!isset($_SESSION['user_id'])) { header('Location: login.php'); exit; }",
        "if (empty($_SESSION['username'])) { header('Location: index.php'); exit(); }",
        "if (!isset($_SESSION['loggedin']) || $_SESSION['loggedin'] !== true) { header('location: /'); die; }",
        "if ($_SESSION['role'] !== 'admin') { http_response_code(403); die('No'); }",
        "if (($_SESSION['role'] ?? '') != 'admin'): die('No'); endif;",
        "is_admin() or die('No');",
        "isset($_SESSION['uid']) || exit;",
        "if (!hash_equals($_SESSION['csrf'], $_POST['csrf'])) exit('Bad token');",
        "require_once __DIR__ . '/auth_check.php';",
    ],
)
def test_a_check_that_a_script_loses_is_reported_however_far_its_work_is(check):
    between = "".join(f" $step{number} = {number};\n" for number in range(8))
    diff = f" <?php\n session_start();\n-{check}\n{between} $posts->delete($_POST['id']);"

    assert review({"delete.php": diff, "auth_check.php": GATE}) == REMOVED
