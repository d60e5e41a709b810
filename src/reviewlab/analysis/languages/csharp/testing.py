"""xUnit, NUnit and MSTest, with FluentAssertions, Shouldly, Moq and NSubstitute."""

from reviewlab.analysis.languages.testing import Testing
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern


def _name_assertion(assertion: n.Node) -> str:
    """What it expects, which `Assert.That` takes as its second argument."""
    if isinstance(assertion, n.Call) and assertion.name == "That" and assertion.args[1:]:
        constraint = assertion.args[1]
        return "Not" * (".Not." in constraint.text) + n.last_name(constraint)
    return n.last_name(assertion)


TESTING = Testing(
    frameworks=Pattern(
        r"\busing (static )?(Xunit|NUnit|TUnit|Moq|NSubstitute|FluentAssertions|Shouldly)|\.TestTools\.UnitTesting"
        r"|\[(\w*Fact|\w*Theory|Test(Case|Method|Class|Fixture)?)\b"
    ),
    assertions=Pattern(
        r"^\w*Assert\b(?!\.(Ignore|Inconclusive))|\.(Should([A-Z]\w*)?|Verify\w*|Received|DidNotReceive\w*)\b|^Should\."
    ),
    exact_assertions=Pattern(r"(Should)?Be(EquivalentTo|True|False|Null|Empty)?|Equivalent(To)?|HaveCount|Single"),
    loose_assertions=Pattern(
        r"(Is)?True|(Should)?Not(Be\w*|Null|Empty|EqualTo)|IsNotEmpty|(Should)?Be(OfType|Positive)"
    ),
    skips=Pattern(
        r"(?s)\w*(Fact|Theory|Data|TestCase)\(.*\b(Skip|Ignore)\s*=|Explicit\b|Assert\.(Ignore|Inconclusive)\("
    ),
    markers=Pattern(r"\w*(Fact|Theory)|Test(Case|CaseSource|Method)?|DataTestMethod"),
    name_assertion=_name_assertion,
)
