"""Real Maven and Gradle, where one test that does not compile stops them all."""

import pytest

from tests.builds.test_jvm import BUILDS, command  # noqa: F401
from tests.engine.prove.projects import prove, verdicts

pytestmark = pytest.mark.heavy
APP, TEST = "a/src/main/java/p/App.java", "a/src/test/java/p/AppTest.java"
CLASS = "package p;\npublic class %s {\n%s}\n"
SHARE = "  static int share(int n) {\n%s    return 6 / n;\n  }\n"
GUARD = "    if (n == 0) return 0;\n"
TWICE = "  static int twice(int n) {\n    return 2 * n;\n  }\n"
CHECK = "  @org.junit.Test\n  public void %s() {\n    assert App.%s;\n  }\n"
WORKS, ZERO, DOUBLES = (
    CHECK % check for check in (("works", "share(2) == 3"), ("zero", "share(0) == 0"), ("doubles", "twice(1) == 2"))
)


def test_a_test_that_no_longer_compiles_hides_no_other(repo, command):  # noqa: F811
    base = {APP: CLASS % ("App", SHARE % GUARD + TWICE), TEST: CLASS % ("AppTest", WORKS + ZERO + DOUBLES)}
    repo.commit({**base, ".gitignore": "target\nbuild\n.gradle\n"})
    pom = BUILDS["mvn -q test"]["pom.xml"].replace("<properties>", "<properties><skipTests>true</skipTests>")
    repo.write({APP: CLASS % ("App", SHARE % ""), TEST: CLASS % ("AppTest", WORKS)})
    repo.write({"pom.xml": pom} if command.startswith("mvn") else {})
    proven = prove(repo, command=command)
    assert verdicts(proven) == [
        ("major", "proven", "a:p.AppTest#zero"),
        ("minor", "behaviour_changed", "a:p.AppTest#doubles"),
    ]
    assert [(finding.path, finding.start_line) for finding in proven.findings] == [(APP, 4), (APP, 7)]
