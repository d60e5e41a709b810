import pytest

from reviewlab.builds import BUILD_SYSTEMS, choose_system, suggest_command


@pytest.mark.parametrize(
    ("name", "commands"),
    [
        ("pytest", ["pytest -q", "python -m pytest", ".venv/bin/pytest", "uv run --with pytest pytest -x"]),
        ("maven", ["mvn -q test", "./mvnw verify"]),
        ("gradle", ["gradle test", "./gradlew check"]),
        (None, ["make test", "python run_tests.py"]),
    ],
)
def test_a_command_names_its_system(name, commands):
    assert {choose_system(command, []) for command in commands} == {BUILD_SYSTEMS.get(name)}


@pytest.mark.parametrize(
    ("files", "subject", "reproduction"),
    [
        (["tests/test_a.py"], "src/a.py", "tests/test_repro_off_by_1.py"),
        (["pom.xml"], "m/src/main/java/p/A.java", "m/src/test/java/p/ReproOffBy1Test.java"),
        (["build.gradle.kts", "gradlew"], "src/main/kotlin/A.kt", "src/test/java/ReproOffBy1Test.java"),
    ],
)
def test_each_system_knows_its_layout(files, subject, reproduction):
    system = choose_system(suggest_command(files), [])
    assert system.detects(files)
    assert system.reproduction_path(files, subject, "../Off by 1") == reproduction
    assert system.reproduction_path([*files, reproduction], subject, "off by 1") != reproduction
    assert (system.is_test(reproduction), system.is_test(subject)) == (True, False)
