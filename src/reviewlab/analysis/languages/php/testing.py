"""PHPUnit, Pest, and the assertions that Laravel, Symfony and Mockery add to them."""

from reviewlab.analysis.languages.testing import Testing
from reviewlab.core.patterns import Pattern

TESTING = Testing(
    frameworks=Pattern(r"(?m)\bPHPUnit\b|\bextends [\w\\]*(Test(Case)?|Cest)\b|^(it|test|describe|beforeEach|uses)\("),
    assertions=Pattern(r"^(?:[^{]*?(?:->|::))?(assert[A-Z]|expect(Exception|Output))|^assert[A-Z]"),
    exact_assertions=Pattern(
        r"assert(Count|Null|Status|Ok|Created|Forbidden|NotFound|Unauthorized|ExactJson|JsonPath)"
        r"|toHaveCount|toBe(True|False|Null)"
    ),
    loose_assertions=Pattern(
        r"assert(Is[A-Z]\w+|NotFalse|ArrayHasKey|Successful)|toBe(Array|String|Int|Float|Numeric)"
    ),
    skips=Pattern(
        r"(?s)(\$this->|self::|static::)markTest(Skipped|Incomplete)\(.*|(it|test)\(.*->(skip|todo)\((['\"].*)?\)"
    ),
    markers=Pattern(r"Test"),
)
