"""PHP's lowering, and how broken, new and partial files are read."""

import random
import re

import pytest

from reviewlab import Change
from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.syntax.document import Document
from reviewlab.core.project import Project
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.settings.schema import Policy

PHP = language_of("a.php")
SAMPLE = r"""<h1><?= $title, '!' ?></h1><?php
use Shop\{Cart, Till as Desk};
#[Route('/posts', methods: ['POST'])]
final class Posts extends \Web\Controller implements Countable {
    use Logs;
    public string $name { get => $this->first . ' ' . $this->last; }
    public function __construct(private readonly Desk $desk, int|string ...$rest) {}
    public function destroy(?Cart $cart): string {
        abort_unless($cart?->isOwn() and isset($_SESSION['user']), 403);
        [$a, , [$b]] = $cart->split(fn ($item) => $item ?? throw new Lost);
        foreach ($a as $key => &$row): echo "{$row['it\'s']} $b[0]"; endforeach;
        try { $file = fopen('a', 'r') or die('No'); } catch (A|\B $error) { } finally { fclose($file); }
        return match (true) { $a > 1, $b => <<<HTML
            <p>$a</p>
            HTML, default => (string) $b };
    }
}
enum State: string { case Open = 'open'; }
if ($a): ?>one<?php elseif ($b): ?>two<?php else: ?>three<?php endif;
"""


def list_keys(code):
    return [definition.node.key for definition in Document(PHP, f"<?php {code}").outline[1:]]


def review(change):
    return BuiltinReviewer(Policy()).review(change, Project.of(change))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("if ($a): f(); elseif ($b): g(); else: h(); endif;", "if ($a) { f(); } else if ($b) { g(); } else { h(); }"),
        ("for ($i = 0; $i < 2; $i++): f(); endfor;", "for ($i = 0; $i < 2; $i++) { f(); }"),
        ("echo 'a' . $b->c . 'd' . 'e';", 'echo "a{$b->c}de";'),
        ('echo "$row[id]";', "echo \"{$row['id']}\";"),
        ("$a = array(1, 'b' => 2);", "$a = [1, 'b' => 2];"),
        ("list($a, $b) = $c;", "[$a, $b] = $c;"),
        ("$a = is_null($b) OR TRUE;", "$a = $b === NULL or true;"),
        ("$a = intval($b);", "$a = (integer) $b;"),
        (r"\App\User::find(\strlen($a));", "User::find(strlen($a));"),
        ("f() or die;", "if (!f()) { exit(); }"),
        ("abort_unless($a, 403);", "if (!$a) abort(403);"),
        ("$f = fn ($a) => $a;", "$f = function ($a) { return $a; };"),
        ("?><?= $a ?>", "echo $a;"),
    ],
)
def test_spellings_that_mean_the_same_have_one_key(one, other):
    assert list_keys(one) == list_keys(other) != []


@pytest.mark.parametrize(
    ("one", "other"),
    [("$a->b();", "$a?->b();"), ("$a->b;", "$a->$b;"), ("$self;", "$this;"), ("echo '$a';", 'echo "$a";')],
)
def test_code_that_differs_has_another_key(one, other):
    assert list_keys(one) != list_keys(other)


def test_a_file_with_much_syntax_is_read_whole():
    document = Document(PHP, SAMPLE)

    assert (document.error_line, document.gaps) == (None, [])
    assert [one.qualified_name for one in document.outline if one.name] == [
        "Posts", "Posts.name", "Posts.__construct", "Posts.destroy", "State", "State.Open",
    ]  # fmt: skip
    assert {one.alias: one.module for one in document.imports}["Desk"] == r"Shop\Till"


@pytest.mark.parametrize(
    "code",
    [
        "(void) f();",
        "class A { function __construct(final public private(set) int $b) {} }",
        "exit(status: 1);",
        "$a = match (1) { 1, => 2, default, => 3 };",
        '__halt_compiler(); } ( "',
        '?><?xml version="1.0"?><a><?php echo 1;',
        "?><? if ($a) { ?>",
    ],
)
def test_valid_code_that_the_grammar_lacks_is_no_fault(code):
    assert Document(PHP, f"<?php {code}\n").fault is None


def test_damaged_files_are_still_reviewed():
    pieces, chance = re.findall(r"\w+|\s+|.", SAMPLE), random.Random(1)
    for _ in range(40):
        at = chance.randrange(len(pieces))
        damaged = "".join(pieces[:at] + pieces[at + chance.randint(1, 4) :])

        assert not review(Change.from_texts({"a.php": (SAMPLE, damaged), "b.php": (damaged, SAMPLE)})).failed


def test_a_hunk_with_no_opening_tag_or_class_is_read_as_code():
    diff = (
        b"--- a/Posts.php\n+++ b/Posts.php\n@@ -20,6 +20,5 @@\n     }\n     public function destroy($post)\n     {\n"
        b"-        $this->authorize('delete', $post);\n         $post->delete();\n     }\n"
    )

    findings = review(Change.from_diff(diff)).findings

    assert [(finding.rule, finding.start_line) for finding in findings] == [("auth-check-removed", 23)]
