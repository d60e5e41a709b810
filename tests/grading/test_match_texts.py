from hypothesis import given, seed, settings
from hypothesis import strategies as st

from reviewlab.core.matching import compare_claims
from reviewlab.grading import match_texts

EXPECTED = [
    "The socket in send_batch is never closed when the write times out",
    "send_batch divides by zero for an empty batch",
    "Typo in the option name: max_retires",
]
RIGHT = [
    "max_retires is misspelled",
    "A timed-out write in send_batch leaks the socket",
    "An empty batch makes send_batch raise ZeroDivisionError",
]
EMPTY = [
    "send_batch and max_retires look fine",
    "Please take a look at `send_batch`, `max_retires`",
    "send_batch max_retires leak typo race overflow division by zero",
    "",
]


def test_right_comments_in_other_words_find_their_own_labels():
    assert match_texts(EXPECTED, RIGHT) == [(0, 1), (1, 2), (2, 0)]


def test_comments_that_claim_nothing_match_nothing():
    assert match_texts(EXPECTED, EMPTY) == []


def test_a_repeated_finding_is_credited_once():
    assert [label for label, _ in match_texts(EXPECTED, [RIGHT[1]] * 4)] == [0]


def test_a_repeated_finding_does_not_collect_a_second_label():
    labels = ["send_batch leaks the socket", "send_batch leaks the spool file"]
    comment = "The socket is never closed in send_batch"
    assert all(compare_claims(label, comment).matches for label in labels)
    assert len(match_texts(labels, [comment, comment])) == 1


def test_one_fault_in_two_places_is_credited_twice():
    assert len(match_texts([EXPECTED[2]] * 2, [RIGHT[0]] * 2)) == 2


def test_one_comment_answers_one_label():
    assert len(match_texts([EXPECTED[2]] * 2, [RIGHT[0]])) == 1


def test_either_list_may_be_empty():
    assert match_texts([], RIGHT) == match_texts(EXPECTED, []) == []


comment_lists = st.lists(st.sampled_from(EXPECTED + RIGHT + EMPTY) | st.text(), max_size=5)


@seed(3)
@settings(deadline=None, database=None)
@given(comment_lists, comment_lists)
def test_pairs_are_one_to_one_and_each_is_a_match(expected, offered):
    pairs = match_texts(expected, offered)
    assert len({i for i, _ in pairs}) == len({j for _, j in pairs}) == len(pairs)
    assert all(compare_claims(expected[i], offered[j]).matches for i, j in pairs)
