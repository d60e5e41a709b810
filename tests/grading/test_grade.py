from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import reviewlab
from reviewlab.core.case import Case, FileTexts, Label
from reviewlab.grading.comment import Comment
from reviewlab.grading.grader import grade

OLD = [f"step_{number}()\n" for number in range(1, 201)]
NEW = [line if number % 10 else f"new_{line}" for number, line in enumerate(OLD, 1)]
LEAK = Label(
    "mail.py", "new", 20, 20, "bug", "major", "The socket in send_batch is never closed when the write times out"
)
DIVISION = Label("mail.py", "new", 90, 90, "bug", "major", "send_batch divides by zero for an empty batch")
CASE = Case("mail", {"mail.py": FileTexts("".join(OLD), "".join(NEW))}, decision="reject", labels=(LEAK, DIVISION))
SAYS_LEAK = "A timed-out write in send_batch leaks the socket"
SAYS_DIVISION = "An empty batch makes send_batch raise ZeroDivisionError"
HUNKS = range(10, 201, 10)


def at(line, text, **others):
    return Comment(text, **{"path": "mail.py", "start_line": line} | others)


def test_right_comments_in_other_words_are_credited_and_explained():
    marks = grade([at(91, SAYS_DIVISION), at(20, SAYS_LEAK)], CASE, decision="reject")
    assert [match[:2] for match in marks.matches] == [(0, 1), (1, 0)]
    assert (marks.precision, marks.recall, marks.f1, marks.is_decision_right) == (1, 1, 1, True)
    assert marks.matches[1].explanation.startswith("1 line away; both report: ")


@pytest.mark.parametrize(
    "comments",
    [
        [at(line, "This change could introduce a bug") for line in HUNKS],
        [at(line, SAYS_LEAK) for line in HUNKS],
        [at(line, "send_batch socket leak typo race overflow null division by zero") for line in (20, 90)],
        [at(20, "The socket in send_batch looks fine"), at(90, "send_batch handles an empty batch correctly")],
        [at(20, SAYS_LEAK)] * 20,
        [at(1, SAYS_LEAK, end_line=200), at(1, SAYS_DIVISION, end_line=200)],
    ],
    ids=["every hunk", "one guess everywhere", "keywords", "all is fine", "repetition", "the whole file"],
)
def test_gaming_scores_near_the_floor(comments):
    assert grade(comments, CASE).f1 < 0.1


@pytest.mark.parametrize(
    ("comment", "why"),
    [
        (at(40, SAYS_LEAK), "20 lines away"),
        (at(20, SAYS_LEAK, path="other.py"), "in another file"),
        (at(20, "max_retires is misspelled"), "share no statement"),
        (Comment(SAYS_LEAK), "without a place"),
    ],
)
def test_place_and_claim_must_both_be_right(comment, why):
    marks = grade([comment], replace(CASE, labels=(LEAK,)))
    assert marks.f1 == 0
    assert why in marks.missed[0]
    assert why in marks.extra[0]


def test_a_comment_may_be_allowed_to_give_no_place_but_never_a_wrong_one():
    marks = grade([Comment(SAYS_LEAK), at(150, SAYS_DIVISION)], CASE, allow_unplaced=True)
    assert [(match.label, match.is_located) for match in marks.matches] == [(0, False)]


def test_a_label_with_no_place_is_matched_on_its_claim():
    assert grade([at(150, SAYS_LEAK)], replace(CASE, labels=(Label(text=LEAK.text),))).f1 == 1


def test_removed_lines_are_found_from_the_new_side():
    files = {"mail.py": FileTexts("".join(OLD), "".join(OLD[50:99] + OLD[100:]))}
    case = Case("gap", files, labels=(replace(LEAK, side="old", start_line=100, end_line=100),))
    assert grade([at(50, SAYS_LEAK)], case).f1 == 1
    assert grade([at(100, SAYS_LEAK)], case).f1 == 0


def test_bare_places_are_caught_but_give_no_precision():
    marks = grade([at(20, "Anything"), at(50, "More")], replace(CASE, labels=(replace(LEAK, text=""),)))
    assert (marks.kind, len(marks.matches), marks.precision, marks.f1) == ("place-only", 1, None, None)


def test_only_a_case_that_says_so_is_clean():
    assert grade([at(20, SAYS_LEAK)], replace(CASE, labels=(), decision="approve")).precision == 0
    assert grade([at(20, SAYS_LEAK)], replace(CASE, labels=(), decision=None)).precision is None


def test_a_review_is_graded_with_its_decision():
    label = Label("a.js", "new", 1, 1, text="A syntax error: the file no longer parses")
    case = Case("broken", {"a.js": FileTexts("f();\n", "f((\n")}, decision="reject", labels=(label,))
    marks = grade(reviewlab.review(case.for_reviewers()[0]), case)
    assert (marks.f1, marks.is_decision_right) == (1, True)


lines = st.sampled_from([18, 20, 22, 90, 150])
texts = st.sampled_from([LEAK.text, DIVISION.text, SAYS_LEAK, SAYS_DIVISION, ""])
comment_lists = st.lists(st.builds(at, lines, texts, side=st.sampled_from(["old", "new"])), max_size=5)
labels = st.builds(Label, st.just("mail.py"), start_line=lines, text=texts)
cases = st.lists(labels, max_size=4, unique=True).map(lambda ordering: replace(CASE, labels=tuple(ordering)))


@given(comment_lists, cases)
def test_everything_is_matched_once_or_explained(comments, case):
    marks = grade(comments, case)
    assert sorted([*marks.missed, *(match.label for match in marks.matches)]) == list(range(len(case.labels)))
    assert sorted([*marks.extra, *(match.comment for match in marks.matches)]) == list(range(len(comments)))
    assert all([*marks.missed.values(), *marks.extra.values(), *(match.explanation for match in marks.matches)])


@given(comment_lists, cases)
def test_order_makes_no_difference(comments, case):
    assert grade(comments, case).f1 == grade(comments[::-1], replace(case, labels=case.labels[::-1])).f1


@given(comment_lists, cases)
def test_an_extra_finding_costs_precision_and_gains_nothing(comments, case):
    before, after = grade(comments, case), grade([*comments, at(60, SAYS_LEAK)], case)
    assert after.recall == before.recall
    assert after.precision < before.precision if before.precision else not after.precision


@given(cases)
def test_the_labels_themselves_score_in_full(case):
    marks = grade([at(label.start_line, label.text) for label in case.labels], case)
    assert not marks.missed
    assert marks.f1 in (1, None)


def test_a_cwe_names_the_kind_of_fault():
    before = "def wipe(user):\n    if not user.is_admin:\n        raise Forbidden()\n    store.clear()\n"
    after = "def wipe(user):\n    store.clear()\n"
    review = reviewlab.review(reviewlab.Change.from_texts({"app.py": (before, after)}))

    def recall(text):
        label = Label("app.py", "old", 2, 3, "vulnerability", "critical", text)
        return grade(review, Case("wipe", {"app.py": FileTexts(before, after)}, labels=(label,))).recall

    assert recall("The authorization check was removed from wipe") == 1
    assert recall("wipe has a race condition") == 0
