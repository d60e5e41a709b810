import pytest

from reviewlab.core.matching.hedging import offers_alternatives


@pytest.mark.parametrize(
    "comment",
    [
        "The condition is inverted or the arguments are swapped, or it is off by one",
        "A race or a leak.",
        "This could be a null dereference or an off-by-one error in the loop over the rows.",
        "Either the offset is wrong or the page size is.",
        "Maybe the cursor is skipped, or maybe the rows are dropped.",
        "The admin check is gone, or the query is slow, or the header is wrong.",
        "Might be the missing await. Might be the transaction. Could be the empty list.",
        "It is the offset or the sort order; I can't tell which.",
        "One of these is wrong: the offset, the limit or the order.",
        "Is it the scale, or is the currency wrong, or is the total stale?",
    ],
)
def test_a_choice_of_faults_is_a_hedge(comment):
    assert offers_alternatives(comment)


@pytest.mark.parametrize(
    "comment",
    [
        "`user` may be null or undefined here.",
        "Zero or negative quantities pass the check.",
        "If write or cut throws, the lock is never released.",
        "Either restore the guard or document that callers check it.",
        "Update the import, or keep the old name as an alias.",
        "Restore the check, or else any user can export the accounts.",
        "This needs `and`, not `or`.",
        "The lock is never released, so the next request hangs or times out.",
        "The read/write lock is never released, which is a deadlock.",
        "Maybe I am missing something, but the reader is never closed on success or on failure.",
    ],
)
def test_a_choice_of_inputs_or_of_fixes_is_none(comment):
    assert not offers_alternatives(comment)
