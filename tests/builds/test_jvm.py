"""Real Maven and Gradle. A bare build first fills the caches, as a user's own would have."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.java_projects import install_gradle
from tests.support.sandboxes import outcomes, run_project

pytestmark = pytest.mark.heavy
TOOLS = Path(__file__).parents[2] / ".tools"
TEST = "package p; public class AppTest { @org.junit.Test public void works() { assert %s; } }"
SOURCES = {"a/src/test/java/p/AppTest.java": TEST % "true", "b/src/test/java/p/AppTest.java": TEST % "true"}
POM = "<project><modelVersion>4.0.0</modelVersion>%s</project>"
ROOT = "<groupId>g</groupId><artifactId>root</artifactId><version>1</version>"
BUILDS = {
    "mvn -q test": {
        "pom.xml": POM
        % f"""{ROOT}<packaging>pom</packaging><modules><module>a</module><module>b</module></modules><properties>
        <maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
        <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version>
        </dependency></dependencies>""",
        **{f"{name}/pom.xml": POM % f"<parent>{ROOT}</parent><artifactId>{name}</artifactId>" for name in "ab"},
    },
    "gradle --no-daemon test": {
        "settings.gradle": "include 'a', 'b'",
        "build.gradle": """subprojects { apply plugin: 'java'; repositories { mavenCentral() }
        dependencies { testImplementation 'junit:junit:4.13.2' } }""",
    },
}


@pytest.fixture(params=BUILDS)
def command(request, repo, home, monkeypatch):
    if request.param.startswith("gradle"):
        monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{install_gradle()}")
    elif not shutil.which("mvn"):
        pytest.skip("Maven is not installed")
    monkeypatch.setenv("GRADLE_USER_HOME", str(TOOLS / "gradle-home"))
    monkeypatch.setenv("MAVEN_OPTS", f"-Dmaven.repo.local={TOOLS / 'maven-repository'}")
    settings = f"<settings><localRepository>{TOOLS / 'maven-repository'}</localRepository></settings>"
    repo.write({**BUILDS[request.param], **SOURCES, home / ".m2/settings.xml": settings})
    subprocess.run(request.param.split(), cwd=repo.root, check=True)
    return request.param


def test_no_module_hides_another(command):
    failing = BUILDS[command] | SOURCES | {"a/src/test/java/p/AppTest.java": TEST % "false"}
    run = run_project(failing, command)
    assert outcomes(run) == {"a:p.AppTest#works": "failed", "b:p.AppTest#works": "passed"}, run.output_tail
    assert (run.status, run.results["a:p.AppTest#works"].file) == ("completed", "a/src/test/java/p/AppTest.java")

    run = run_project(failing | {"a/src/main/java/p/App.java": "class {"}, command)
    assert (run.status, run.failed_to_compile) == ("partial", "main"), run.output_tail
    assert outcomes(run) == {"b:p.AppTest#works": "passed"}

    new = "b/src/test/java/p/ReproTest.java"
    wrapper = "./" + command.replace(" ", "w ", 1)
    run = run_project(failing | {new: TEST.replace("App", "Repro") % "false"}, wrapper, [new])
    assert outcomes(run) == {"b:p.ReproTest#works": "failed"}, run.output_tail


def test_jacoco_is_downloaded_unless_the_build_is_offline_and_tells_modules_apart(command):
    app = "package p;\nclass App {\n  static int one() {\n    return %s;\n  }\n}\n"
    apps = {f"{name}/src/main/java/p/App.java": app % number for name, number in (("a", 1), ("b", 2))}
    project = BUILDS[command] | SOURCES | apps | {"a/src/test/java/p/AppTest.java": TEST % "App.one() == 1"}
    shutil.rmtree(TOOLS / "maven-repository/org/jacoco/org.jacoco.cli", ignore_errors=True)
    run = run_project(project, f"{command} --offline", cover=apps)
    assert (run.status, run.coverage) == ("completed", None)
    assert "the build is offline" in run.coverage_problem

    run = run_project(project, command, cover=apps)
    assert run.coverage, (run.coverage_problem, run.output_tail)
    assert [(4 in run.coverage[path].ran, 4 in run.coverage[path].missed) for path in apps] == [
        (True, False),
        (False, True),
    ]
