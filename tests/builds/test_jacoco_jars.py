"""Downloads that go wrong. tests/builds/test_jvm.py has those by the real Maven and Gradle."""

import pytest

from reviewlab.builds.jvm import jacoco_jars
from reviewlab.builds.results import CoverageUnknown

WRONG_JARS = "; ".join(["mkdir jars", *(f"echo other > jars/{jar.name}" for jar in jacoco_jars.JARS)])


@pytest.mark.parametrize(
    ("argv", "cause"),
    [
        (["sh", "-c", WRONG_JARS], "other checksums"),
        (["sh", "-c", "echo WARNING; echo '[ERROR] Could not transfer'; exit 1"], r"\(Could not transfer\)"),
        (
            ["sh", "-c", r"printf '* What went wrong:\nExecution failed.\n> Could not resolve\n'; exit 1"],
            r"\(Could not r",
        ),
        (["/no/such/mvn"], "No such file"),
    ],
)
def test_nothing_is_kept_and_the_cause_is_named(home, argv, cause):
    with pytest.raises(CoverageUnknown, match=cause):
        jacoco_jars.fetch(argv, jacoco_jars.GRADLE_PROJECT, home)
    assert not any(jar.cache_path.exists() for jar in jacoco_jars.JARS)
