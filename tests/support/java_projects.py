"""One small Java project of two modules, for Maven or for Gradle. `lib` is reached only by the tests of `app`."""

import os
import shutil

import pytest

from tests.support.tools import installed, run_installer

PRICES = "lib/src/main/java/shop/Prices.java"
TEST = "app/src/test/java/app/PricesTest.java"

_POM = "<project><modelVersion>4.0.0</modelVersion>%s</project>"
_ROOT = "<groupId>shop</groupId><artifactId>root</artifactId><version>1</version>"
_NEEDS = "<dependencies><dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency></dependencies>"  # noqa: E501

# A literal argLine silently drops an agent that is attached in the usual way.
MAVEN = {
    "pom.xml": _POM
    % f"""{_ROOT}<packaging>pom</packaging><modules><module>lib</module><module>app</module></modules><properties>
    <maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
    {_NEEDS % ("junit", "junit", "4.13.2")}<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId>
    <configuration><argLine>-Xmx64m</argLine></configuration></plugin></plugins></build>""",
    "lib/pom.xml": _POM % f"<parent>{_ROOT}</parent><artifactId>lib</artifactId>",
    "app/pom.xml": _POM % f"<parent>{_ROOT}</parent><artifactId>app</artifactId>{_NEEDS % ('shop', 'lib', '1')}",
}
# The project's own JaCoCo agent would clash with a second one.
GRADLE = {
    "settings.gradle.kts": 'include("lib", "app")',
    "lib/build.gradle.kts": "plugins { `java-library` }",
    "app/build.gradle.kts": """plugins { java; jacoco }
    repositories { mavenCentral() }
    dependencies { implementation(project(":lib")); testImplementation("junit:junit:4.13.2") }
    tasks.test { jvmArgs = listOf("-Xmx64m"); finalizedBy(tasks.jacocoTestReport) }""",
}


def prices(discounted):
    """Line 6 is run by `checking`, line 10 is not, and line 4 has no code."""
    return f"""package shop;

public class Prices {{
    // In whole cents.
    public static int discounted(int price) {{
        return {discounted};
    }}

    public static int doubled(int price) {{
        return price * 2;
    }}
}}
"""


def checking(*truths):
    body = "".join(
        f"    @org.junit.Test public void t{n}() throws Exception {{ assert {x}; }}\n" for n, x in enumerate(truths)
    )
    return f"package app;\n\nimport shop.Prices;\n\npublic class PricesTest {{\n{body}}}\n"


def require(tool, monkeypatch):
    """Gradle is installed for the tests. Maven is the machine's, and CI must have it."""
    if tool == "gradle":
        monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{install_gradle()}")
    elif not shutil.which("mvn") and os.environ.get("CI") != "true":
        pytest.skip("Maven is not installed")


def install_gradle():
    def install(folder):
        folder.rmdir()
        run_installer("micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", "gradle=8.11.1")

    if not shutil.which("micromamba"):
        pytest.skip("Gradle is installed with micromamba, which is missing")
    return installed("gradle", "8.11.1", install) / "bin"
