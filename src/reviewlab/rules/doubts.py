"""How far the rules' results can be relied on, for whoever settles them: which are certain, and which are in doubt."""

# Their findings above `minor` say that a name does not exist, and rest on a search that found nothing to supply it.
PROVE_ABSENCE = frozenset({
    "broken-import", "caller-left-behind", "missing-attribute", "undefined-name", "unresolved-reference",
})  # fmt: skip

# The exemptions that withhold a hit for what the analysis could not tell. The others give a reason that it is no fault.
UNCERTAIN = frozenset({
    # Access checks.
    "replaced-by-another-check", "replaced-by-an-unread-check", "reworked-with-new-checks", "refusal-not-read",
    "refusal-deferred", "owner-used-otherwise", "takes-a-secret", "serves-the-caller",
    # Data flow.
    "tested-first", "several-unknown-steps", "result-of-a-lookup", "may-not-be-text", "argument-checked",
    "made-by-a-function",
    # Names and types.
    "may-be-in-a-new-library", "may-be-generated", "may-be-inherited", "signature-may-be-wrapped",
    "annotation-may-be-wrong", "dynamic-attributes", "mixin", "assigned-from-outside", "field-inherited",
    "chosen-by-argument", "ruled-out-by-caller", "entered-in-a-safe-order", "fallback-follows",
    # Null and unassigned values.
    "may-raise-first", "input-was-tested", "cases-may-be-complete", "tested-before", "set-in-first-turn",
    # Lost protections.
    "redesign", "rework", "handed-over", "test-replaced", "caught-by-wrapper",
})  # fmt: skip
