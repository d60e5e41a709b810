"""What a comment's text earns at the right line."""

from dataclasses import replace

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from reviewlab.analysis.mutation.mutations import find_mutations
from reviewlab.core.case import Case, Edit, FileTexts, Label
from reviewlab.envs.review import ReviewTasks
from reviewlab.envs.review.judging import judge_comments
from reviewlab.evals.bench.runfile import strip_code
from reviewlab.grading import match_texts
from reviewlab.grading.comment import Comment
from reviewlab.grading.grader import grade

RIGHT = """\
def fit(rows, width, limit, theme=None):
    if theme is not None:
        paint(rows, theme)
    if width < limit and not rows.frozen:
        width += rows[0].margin
    return "" if width == 0 else rows.title
"""


def make_case(text, label, **fields):
    return Case("case", {"a.py": FileTexts("", text)}, decision="reject", labels=(label,), **fields)


def inject(code):
    """The injected bug whose line has `code`."""
    bug = next(bug for bug in find_mutations("a.py", RIGHT, range(1, 7)) if code in bug.text)
    fix = Edit("a.py", bug.line, bug.line, RIGHT.splitlines()[bug.line - 1])
    return make_case(bug.apply_to(RIGHT), replace(bug.label, fix=(fix,)))


def explain(case, text):
    """Why a comment is refused, or None if it is credited."""
    return grade([Comment(text, "a.py", "new", case.labels[0].start_line)], case).extra.get(0)


@pytest.mark.parametrize(
    ("bug", "text"),
    [
        ("width > limit", "Should be `<`, not `>`."),
        ("width > limit", "should be width < limit"),
        ("width > limit", "You want `limit > width`."),
        ("width > limit", "s/>/</"),
        ("width > limit", "It should be less than."),
        ("width > limit", "The comparison of width is reversed."),
        ("width <= limit", "Use < instead of <="),
        ("theme is None", "Should be `theme != None`."),
        ("theme is None", "Inverted None check on theme."),
        ("limit or not", "`or` should be `and`."),
        ("and rows.frozen", "Missing `not`."),
        ("if width < limit:", "Also check `rows.frozen`."),
        ("rows[1]", "Index should be 0, not 1."),
        ("paint(theme, rows)", "Swapped args."),
        ("paint(theme, rows)", "rows and theme are the wrong way round."),
        ('rows.title if width == 0 else ""', "The ternary is backwards."),
    ],
)
def test_naming_the_right_value_is_the_fix(bug, text):
    case = inject(bug)
    assert explain(case, text) is None
    assert match_texts([case.labels[0].text], [text])


@pytest.mark.parametrize(
    ("bug", "text", "why"),
    [
        ("width > limit", "Should be `>`, not `<`.", "does not mend"),
        ("width > limit", "The comparison is reversed and should be `width >= limit`.", "does not mend"),
        ("width > limit", "Should be `<` or `<=`.", "does not mend"),
        ("width > limit", "`<`, `>=`, `==`, `!=`, `width < limit`", "many edits"),
        ("width > limit", "The condition is inverted.", "names neither"),
        ("width > limit", "`if width > limit and not rows.frozen:` is inverted.", "names neither"),
        ("width > limit", "width is inverted, or the arguments are swapped.", "alternatives"),
        ("width > limit", "width is inverted. It is off by one.", "another fault"),
        ("theme is None", "The None check on theme is redundant.", "another fault"),
        ("theme is None", "A value that is None is treated as present: it is inverted.", "names neither"),
        ("rows[1]", "The index is off by one and should be 2.", "does not mend"),
        ("rows[1]", "The index of rows is off by one: it is too low.", "the opposite"),
        ("paint(theme, rows)", "The arguments, operands or branches are swapped.", "names neither"),
        ("limit or not", "`not` should be `and`.", "does not mend"),
    ],
)
def test_a_wrong_value_or_a_guess_is_not(bug, text, why):
    case = inject(bug)
    assert why in explain(case, text)


SPOOL = """\
def print_job(job, device):
    device.lock.acquire()
    device.write(job.payload, job.copies)
    device.lock.release()
"""
STUCK = Label(
    "a.py", "new", 3, 4, "bug", "major", "The lock is not released if writing `job.payload` raises.",
    statements=("After a paper jam, every later job hangs forever.", "Release it in a `finally` block."),
    fix=(Edit("a.py", 3, 4, "    try:\n        device.write(job.payload, job.copies)\n    finally:\n        free()"),),
)  # fmt: skip
DESCRIBED = make_case(SPOOL, STUCK, description="After a paper jam the next job should go on without any delay.")
ON_DESCRIBED = [
    ("One paper jam and the next jobs wait forever.", None),
    ("If the write blows up or the paper jams, the lock is never released.", None),
    ("Needs a `finally`.", None),
    ("On a slow day a paper jam raises while writing, and every later job stays behind the lock.", None),
    ("Writing after a paper jam is slow for every later job.", "another fault: slowness"),
    ("The lock is released too early, before the write raises.", "the opposite"),
    ("After a paper jam it unlocks twice and the next job hangs.", "another fault: twice"),
    ("After a paper jam, the retry of the job is redundant.", "another fault: redundancy"),
    ("The lock stays held if writing raises. Use `device.flush()`.", "does not mend"),
    ("Reading `job.copies` raises and then it hangs.", "other code"),
    ("The device lock of the job payload is bogus.", "only quotes the code"),
    ("After a paper jam the next job should go on.", "pasted"),
    ("The payload is not escaped.", "only quotes the code"),
]


@pytest.mark.parametrize(("text", "why"), ON_DESCRIBED)
def test_a_comment_may_draw_on_any_statement(text, why):
    assert why in explain(DESCRIBED, text) if why else explain(DESCRIBED, text) is None


@pytest.mark.parametrize(("text", "why"), ON_DESCRIBED)
def test_a_stored_run_and_the_environment_judge_alike(text, why):
    comment = Comment(text, "a.py", "new", 3)
    [judgement] = judge_comments(ReviewTasks([DESCRIBED])["case"], [comment])
    assert explain(strip_code(DESCRIBED), text) == explain(DESCRIBED, text) == (why and judgement.why)
    assert (judgement.label is None) == bool(why)


def test_a_stored_run_keeps_only_the_lines_around_a_label():
    stored = strip_code(make_case(SPOOL + "\n" * 5 + "far_away()\n", STUCK))
    assert (stored.files, stored.context) == ({}, {"a.py": SPOOL.rstrip()})


@pytest.mark.parametrize(
    ("text", "is_caught"),
    [
        ("This may be wrong.", False),
        ("Possible null dereference.", False),
        ("`device.write(job.payload, job.copies)`: a race.", False),
        ("The spooler is untested.", False),
        ("The spooler hangs.", True),
        ("Use try and `finally`.", True),
    ],
)
def test_a_comment_on_a_mined_fault_must_bear_on_its_fix(text, is_caught):
    mined = replace(STUCK, text="", statements=(), fix_subject="Stop the spooler from waiting forever on a jam")
    marks = grade([Comment(text, "a.py", "new", 3)], make_case(SPOOL, mined))
    assert (bool(marks.matches), marks.precision, marks.recall) == (is_caught, None, None)


def test_an_explanation_has_the_words_as_they_were_written():
    [match] = grade([Comment("Paper jams leave jobs hanging forever.", "a.py", "new", 3)], DESCRIBED).matches
    assert match.explanation.endswith("shared words: jams, jobs, paper")


PIECES = [
    "`",
    "``",
    "\n",
    "\0",
    "(",
    "'",
    ",",
    ".",
    " ",
    " not ",
    " instead of ",
    " or ",
    " should be ",
    "<",
    "`a`",
    "1",
]
CASES = [DESCRIBED, inject("width > limit")]


@seed(4)
@settings(deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=16).map("".join), st.sampled_from(CASES))
def test_any_text_is_credited_or_refused_with_a_reason(text, case):
    why = explain(case, text)
    assert why is None or not why.endswith(("; ", ": "))


def test_a_comment_on_an_injection_may_name_its_source_and_sink():
    code = 'order = request.args["sort"]\ncursor.execute(f"SELECT * FROM rows ORDER BY {order}")\n'
    statements = ("`order` is interpolated into the SQL statement.", "An attacker can read other tables.")
    label = Label("a.py", "new", 2, 2, text="Request input reaches the query: SQL injection.", statements=statements)
    said = "Input from `request.args` is interpolated into the SQL for `cursor.execute`, an SQL injection."
    assert explain(make_case(code, label), said) is None


@pytest.mark.parametrize(
    "said", ["Try `?sort=x' OR '1'='1`, you get the whole table", "Pass `' OR 1=1 --` as the order to read all rows."]
)
def test_a_payload_shows_its_fault_and_is_no_proposal(said):
    code = 'order = request.args["sort"]\ncursor.execute(f"SELECT * FROM rows WHERE kind = {order}")\n'
    statements = ("A `sort` such as ' OR '1'='1 reads the whole table.", "An attacker can read all rows.")
    fix = Edit("a.py", 2, 2, 'cursor.execute("SELECT * FROM rows WHERE kind = ?", [order])')
    label = Label("a.py", "new", 2, 2, text="`order` allows SQL injection.", statements=statements, fix=(fix,))
    [match] = grade([Comment(said, "a.py", "new", 2)], make_case(code, label)).matches
    assert "injection" in match.explanation
    assert "disjunction" not in match.explanation
    assert explain(DESCRIBED, said)


@pytest.mark.parametrize("place", [(None, "new", None, None), ("a.py", "new", 1, 20)])
def test_listing_every_name_in_a_change_does_not_find_a_slip(place):
    def is_credited(text):
        return bool(grade([Comment(text, *place)], inject("theme is None"), allow_unplaced=True).matches)

    assert not is_credited("The test of `theme`, `width`, `limit`, `rows`, `frozen`, `margin` and `title` is inverted.")
    assert is_credited("The check on `theme` is inverted.")


def test_quoting_the_code_around_a_mined_insertion_is_no_catch():
    fix = Edit("a.py", 3, 2, "    refill_toner(device, job.payload)")
    case = make_case(SPOOL, Label("a.py", "new", 3, 3, fix=(fix,), fix_subject="Fix a crash"))
    case = replace(case, labels=(replace(case.labels[0], side="old", start_line=None, end_line=None),))
    for stored in (case, strip_code(case)):
        assert not grade([Comment("`job.payload` of `device` is wrong.", "a.py", "new", 3)], stored).matches
        assert grade([Comment("It prints with no toner.", "a.py", "new", 3)], stored).matches
