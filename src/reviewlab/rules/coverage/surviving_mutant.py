from reviewlab.rules.coverage.untested_change import MEASURED_LANGUAGES
from reviewlab.rules.example import Example
from reviewlab.rules.rule import ProofRule

RULE = ProofRule(
    name="surviving-mutant",
    summary="With `--mutants`: a small bug put into a changed line, which no test notices.",
    reason="The tests run the line, but do not check what it does.",
    advice="Add a test that fails with this edit. If no input can tell the two apart, the code may be redundant.",
    category="code_smell",
    languages=MEASURED_LANGUAGES,
    bad=[
        Example(
            {
                "parcels.py": """
                     def is_heavy(weight):
                    -    return False
                    +    return weight > 20  <- minor
                    """,
                "test_parcels.py": """
                    from parcels import is_heavy
                    def test_light():
                        assert not is_heavy(1)
                    """,
            }
        )
    ],
    near_misses=[
        Example(
            {
                "parcels.py": """
                     def is_heavy(weight):
                    -    return False
                    +    return weight > 20
                    """,
                "test_parcels.py": """
                     from parcels import is_heavy
                     def test_limit():
                         assert not is_heavy(20)
                    +    assert is_heavy(21)
                    """,
            }
        )
    ],
)
