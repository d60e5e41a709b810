import os
import subprocess
import sys
from itertools import permutations

import pytest
from hypothesis import given, seed
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from reviewlab.core.matching import assign, compare_claims, same_claim
from reviewlab.core.matching.claim import MAX_CHARACTERS, read_claim

untimed = hypothesis_settings(deadline=None, database=None)

PARAPHRASES = [
    ("user may be None here", "possible null dereference of user"),
    ("`load_cart` can return None, and its total is read", "NullPointerException when load_cart finds no total"),
    ("The report file is never closed", "Resource leak: the report file stays open after an exception"),
    ("SQL injection through the `sort_key` parameter", "sort_key is concatenated into the SQL query"),
    ("Off-by-one in the loop over rows", "The loop reads past the end of rows"),
    ("Off-by-one in the loop over rows", "The loop over rows stops one short"),
    ("The export has no admin check", "The export is open without authorization"),
    ("Race condition on hit_count", "Two threads can increment hit_count at once"),
    ("flushQueue() isn't awaited", "Missing await on flushQueue"),
    ("Division by zero when scores is empty", "Raises ZeroDivisionError for an empty list of scores"),
    ("The except block swallows the parse error", "Errors from parsing are silently ignored"),
    ("Mutable default argument `tags`", "The default for tags is shared between calls"),
    ("The expiry check is inverted", "The comparison with the expiry is the wrong way round"),
    ("The password is written to the log", "Password logged in plain text"),
    ("`retry_delay` is never used", "Unused variable retry_delay"),
    ("The discount is subtracted after tax", "Tax is added before the discount gets subtracted"),
]
OTHER_FAULTS = [
    ("user may be None here", "order may be None here"),
    ("`user_id` may be None", "`order_id` may be None"),
    ("user_name may be None when the query is built", "user_name is concatenated into the SQL query"),
    ("The report file is never closed", "The report file is opened without an encoding"),
    ("Race condition on hit_count", "hit_count overflows after a year"),
    ("flushQueue() isn't awaited", "flushQueue() has no timeout"),
    ("The user email may be None", "The user email is sent to the analytics service"),
    ("parse_price rounds down", "parse_price rejects negative amounts"),
    ("The session token is compared with ==, a timing attack", "The session token is hard-coded"),
]
EXPECTED = "fetch_profile returns None for a deleted account, so render_badge crashes"


@pytest.mark.parametrize(("first", "second"), PARAPHRASES)
def test_a_claim_in_other_words_is_merged(first, second):
    assert same_claim(first, second)
    assert same_claim(second, first)


@pytest.mark.parametrize(("first", "second"), PARAPHRASES)
def test_a_claim_in_other_words_is_credited(first, second):
    assert compare_claims(first, second).matches
    assert compare_claims(second, first).matches


@pytest.mark.parametrize(("first", "second"), OTHER_FAULTS)
def test_different_faults_on_one_line_stay_apart(first, second):
    assert not same_claim(first, second)
    assert not same_claim(second, first)


def test_titles_with_bodies_are_merged_by_their_claim():
    unchecked = "Missing null check\n`find_order` gives None for an unknown id, and `order.total` is read at once."
    crashes = "Crash on unknown order\nIf no row exists, `order` is None and reading `order.total` raises."
    rounded = "Money held as a float\n`order.total` loses precision when the result of `find_order` is summed."
    assert same_claim(unchecked, crashes)
    assert not same_claim(unchecked, rounded)


def test_a_fault_mentioned_in_passing_does_not_merge_two_findings():
    injected = "SQL injection\n`table_name` comes from the form and reaches execute, where an attacker can drop rows."
    leaked = "Cursor is never closed\nEach request leaks a cursor until the pool is exhausted and the worker stalls."
    assert not same_claim(injected + " The attacker could also leak addresses.", leaked)


@pytest.mark.parametrize(
    "comment",
    [
        "fetch_profile render_badge",
        "fetch profile, render badge",
        "`fetch_profile`, `render_badge`: needs attention",
        "I looked at fetch_profile and render_badge",
        "Consider reviewing fetch_profile; render_badge might have a serious problem at runtime",
        "The function fetch_profile could return the wrong value to render_badge",
        "While skimming I paused over fetch_profile and render_badge",
    ],
)
def test_naming_the_identifiers_earns_nothing(comment):
    assert compare_claims(EXPECTED, comment).score == 0


def test_setting_the_right_names_against_each_other_is_a_claim():
    expected = "Incorrect use of orderGrossPrice instead of orderNetPrice"
    assert compare_claims(expected, "Tax is charged on orderGrossPrice and not taken from orderNetPrice").matches
    assert not compare_claims(expected, "I should not have skimmed orderGrossPrice and orderNetPrice so late").matches


def test_naming_an_exception_is_not_saying_that_it_is_thrown():
    expected = "Raises ZeroDivisionError in mean_score"
    assert compare_claims(expected, "Have a look at ZeroDivisionError, mean_score").score == 0
    assert compare_claims("LookupError in mean_score", "mean_score throws a LookupError").matches


def test_the_same_fault_in_other_code_earns_nothing():
    assert compare_claims("`retry_delay` is unused", "`page_size` is unused").score == 0


def test_folders_and_line_numbers_do_not_dilute_a_claim():
    comment = "render_badge crashes on a None profile in "
    located = compare_claims(EXPECTED, comment + "site/views/cards/badge.py lines 40-44")
    assert located == compare_claims(EXPECTED, comment + "badge.py")


@pytest.mark.parametrize(
    "comment",
    [
        "No problem with fetch_profile returning None for a deleted account",
        "The None from fetch_profile is handled correctly by render_badge",
        "render_badge handles the None from fetch_profile correctly",
        "fetch_profile is never None for a deleted account",
        "I don't see any null issue in render_badge",
        "fetch_profile returns None for a deleted account, which is fine",
        "fetch_profile returns None for a deleted account. No change needed.",
    ],
)
def test_saying_that_the_code_is_fine_earns_nothing(comment):
    assert compare_claims(EXPECTED, comment).score == 0
    assert not same_claim(EXPECTED, comment)


@pytest.mark.parametrize(
    "comment",
    [
        "The layout looks good, but render_badge crashes when fetch_profile gives None",
        "render_badge crashes when fetch_profile gives None. Otherwise this looks fine.",
        "There is no null check between fetch_profile and render_badge",
        "The None from fetch_profile is not handled correctly by render_badge",
        "render_badge no longer handles the None from fetch_profile correctly",
        "Make sure that a None from fetch_profile is handled properly in render_badge",
    ],
)
def test_a_complaint_survives_the_polite_words_around_it(comment):
    assert compare_claims(EXPECTED, comment).matches


@pytest.mark.parametrize(
    "comment",
    [
        "fetch_profile render_badge null race leak",
        "fetch_profile may have a null dereference, a race, an overflow, an injection or a typo",
        "null account deleted crash cache buffer socket thread index token header cookie queue retry stream encoding",
    ],
)
def test_keyword_stuffing_earns_nothing(comment):
    assert compare_claims(EXPECTED, comment).score == 0
    assert not same_claim(EXPECTED, comment)


def test_padding_lowers_the_score_and_repetition_does_not_raise_it():
    comment = "render_badge crashes on a None profile. "
    plain = compare_claims(EXPECTED, comment).score
    assert compare_claims(EXPECTED, comment * 5).score == plain
    assert compare_claims(EXPECTED, comment + "The sidebar colours clash with the footer.").score < plain


def test_the_explanation_gives_the_grounds():
    assert compare_claims("user may be None", "null user").explanation == "both report: null value; shared words: user"
    assert "different faults: race against overflow" in (
        compare_claims("Race on the visit counter", "The visit counter overflows").explanation
    )


def test_the_result_does_not_depend_on_the_hash_seed():
    program = f"from reviewlab.core.matching import *; print([compare_claims(*pair) for pair in {PARAPHRASES!r}])"
    outputs = {
        subprocess.check_output([sys.executable, "-c", program], env={**os.environ, "PYTHONHASHSEED": hash_seed})
        for hash_seed in ("1", "2")
    }
    assert len(outputs) == 1


@pytest.mark.parametrize("filler", ["a", "no ", "`", "a.", "a/", "Aa", " "])
def test_only_the_start_of_a_long_comment_is_read(filler):
    start = filler * MAX_CHARACTERS
    assert read_claim(start * 500 + " deadlock") == read_claim(start)


fragments = st.sampled_from([word for pair in PARAPHRASES for text in pair for word in text.split()])
comments = st.lists(fragments | st.text(st.characters(), max_size=8), max_size=12).map(" ".join)


@seed(1)
@untimed
@given(comments, comments)
def test_any_text_gets_a_bounded_score_and_a_symmetric_merge(first, second):
    comparison = compare_claims(first, second)
    assert 0 <= comparison.score <= 1
    assert comparison.explanation
    assert same_claim(first, second) == same_claim(second, first)
    assert same_claim(first, first)


@st.composite
def score_matrices(draw):
    columns = draw(st.integers(0, 5))
    score = st.sampled_from([-1.0, 0.0, 0.5]) | st.floats(0, 1)
    return draw(st.lists(st.lists(score, min_size=columns, max_size=columns), max_size=5))


def best_total(scores):
    slots = range(max(len(scores), len(scores[0]) if scores else 0))
    return max(
        sum(max(row[column], 0) for row, column in zip(scores, order, strict=False) if column < len(row))
        for order in permutations(slots)
    )


@seed(2)
@hypothesis_settings(untimed, max_examples=300)
@given(score_matrices())
def test_the_assignment_is_one_to_one_and_as_good_as_brute_force(scores):
    pairs = assign(scores)
    assert len({row for row, _ in pairs}) == len({column for _, column in pairs}) == len(pairs)
    assert all(scores[row][column] > 0 for row, column in pairs)
    assert sum(scores[row][column] for row, column in pairs) == pytest.approx(best_total(scores))


def test_the_assignment_gives_up_the_best_pair_for_a_better_total():
    assert assign([[0.9, 0.8], [0.7, 0.0]]) == [(0, 1), (1, 0)]
