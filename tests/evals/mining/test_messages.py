import pytest

from reviewlab.evals.mining.messages import find_blamed_ids, is_fix, is_ordinary


@pytest.mark.parametrize(
    "message",
    [
        "Fix off-by-one in pagination",
        "fix(parser): keep the last token",
        "Fix formatting of negative numbers (fixes #12)",
        "Fix a crash on empty input, and add tests",
        "Fix rounding and add a test",
        "[CLI-12] Fixed NPE in Option",
        "Add a null check to fix the login",
        "Handle an empty cart\n\nCloses #7",
    ],
)
def test_a_fix_is_known_by_its_message(message):
    assert is_fix(message.partition("\n")[0], message)
    assert not is_ordinary(message)


@pytest.mark.parametrize(
    "message",
    [
        "Fix typo",
        "Fix the flaky test",
        "Fix formatting",
        "Minor fixes",
        "docs: fix the example",
        "Add a compact option (fixes #783)",
        "Allow a prefix on fixtures",
        "Handle themes",
        'Revert "Fix rounding"',
    ],
)
def test_chores_and_features_are_not_fixes(message):
    assert not is_fix(message, message)


@pytest.mark.parametrize(
    ("message", "ids"),
    [
        ('Mend it\n\nFixes: 1a2b3c4d5e6f ("Add it")', ["1a2b3c4d5e6f"]),
        ("This reverts commit abcdef1.", ["abcdef1"]),
        ("Regressed in https://example.invalid/a/b/commit/abcdef1", ["abcdef1"]),
        ("Fixes #1234567", []),
        ("Use the helper introduced in abcdef1", []),
    ],
)
def test_a_stated_cause_is_read(message, ids):
    assert find_blamed_ids(message) == ids
