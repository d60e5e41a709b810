"""Refinements of a Java project, built by real Maven."""

import pytest

from tests.support.java_projects import require
from tests.support.sandboxes import sandbox_or_skip
from tests.support.tools import TOOLS

pytestmark = pytest.mark.heavy
MAIN, TEST = "src/main/java/Stats.java", "src/test/java/StatsTest.java"
POM = """<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>stats</artifactId>
<version>1</version><properties><maven.compiler.source>8</maven.compiler.source>
<maven.compiler.target>8</maven.compiler.target></properties><dependencies><dependency><groupId>junit</groupId>
<artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies></project>
"""
CODE = "class Stats {\n    static int mean(int sum, int n) {\n        return %s;\n    }\n}\n"
TESTS = "public class StatsTest {\n    @org.junit.Test public void some() { assert Stats.mean(4, 2) == 2; }\n%s}\n"
REVIEWED = {MAIN: CODE % "sum / n", TEST: TESTS % ""}
REVISED = {
    MAIN: CODE % "n == 0 ? 0 : sum / n",
    TEST: TESTS % "    @org.junit.Test public void none() { assert Stats.mean(0, 0) == 0; }\n",
}


@pytest.fixture(autouse=True)
def project(triplets, home, monkeypatch):
    sandbox_or_skip()
    require("maven", monkeypatch)
    triplets.add({"pom.xml": POM}, REVIEWED, REVISED, comment={"file": MAIN, "to": 3}, build_system="maven")
    # The downloads outlive the test's home, so that only the first run makes them.
    (kept := TOOLS / "refinement-cache").mkdir(parents=True, exist_ok=True)
    (cache := home / "reviewlab/cache").parent.mkdir()
    cache.symlink_to(kept)


def test_the_exported_reference_is_solved(triplets, score):
    triplets.run("cases", "export", "--references", "-t", "code_refinement", "-a", "archives", "-o", "right.json")
    mark = score(triplets.read("right.json"), "-a", "archives", "--no-cache")["results"]["pr1"]
    assert mark["solved"], mark
    assert (mark["compilation"], mark["test"], mark["fail_to_pass"]) == (True, True, ["StatsTest#none"])


@pytest.mark.parametrize(
    ("body", "compiles", "why"),
    [
        ("sum / m", False, "Stats.java:3: cannot find symbol"),
        ("sum / n + 0", True, "1 test did not pass: StatsTest#none"),
        ("quit(); } static int quit() { System.exit(0); return 0", None, "gave no test results"),
    ],
)
def test_a_broken_refinement_is_missed_whatever_it_does_to_the_build(score, body, compiles, why):
    skipping = POM.replace("<properties>", "<properties><maven.test.skip>true</maven.test.skip>")
    answer = {MAIN: CODE % body, TEST: "public class StatsTest {}", "pom.xml": skipping}
    mark = score({"pr1": answer}, "-a", "archives", "--no-cache")["results"]["pr1"]
    assert (mark["verdict"], mark["compilation"], mark["protected"]) == ("missed", compiles, ["pom.xml", TEST]), mark
    assert why in mark["why"]
