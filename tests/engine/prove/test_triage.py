import pytest

from reviewlab.engine.prove.triage import drops_cases

TEST = (
    "ROWS = [(1, 1), %s]\n@pytest.mark.parametrize('want, x', ROWS)\ndef test_it(x, want):\n    assert f(x) == want\n"
)


@pytest.mark.parametrize(
    ("case", "is_dropped"), [("(-1, -5)", False), ("pytest.param(-1, -5, id='low')", False), ("(0, 0)", True)]
)
def test_a_case_is_updated_only_if_its_inputs_stay(case, is_dropped):
    assert drops_cases(TEST % "(0, -5)", TEST % case, "test_it", failing=1) == is_dropped
