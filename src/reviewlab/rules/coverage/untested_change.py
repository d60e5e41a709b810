from reviewlab.rules.example import Example
from reviewlab.rules.rule import ProofRule

MEASURED_LANGUAGES = ("Python", "Java", "JavaScript", "TypeScript", "Go")

_TEST = """
    from shipping import fee
    def test_fee():
        assert fee(1) == 5
    """

RULE = ProofRule(
    name="untested-change",
    summary="With `--prove`: changed logic that no test runs.",
    reason="The tests would pass whatever these lines did.",
    advice="Add a test that reaches them.",
    category="code_smell",
    confidence=0.9,
    languages=MEASURED_LANGUAGES,
    bad=[
        Example(
            {
                "shipping.py": """
                     def fee(weight):
                    +    if weight > 20:
                    +        return weight * 2  <- minor
                         return 5
                    """,
                "test_shipping.py": _TEST,
            }
        )
    ],
    near_misses=[
        Example(
            {
                "shipping.py": """
                    +import logging
                     def fee(weight):
                    +    if weight > 20:
                    +        logging.info("a heavy parcel")
                         return 5
                    """,
                "test_shipping.py": _TEST,
            }
        )
    ],
)
