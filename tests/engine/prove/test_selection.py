"""What a change did to the choice of tests is undone, and nothing else."""

import tomllib

from reviewlab.builds import BUILD_SYSTEMS

PLUGIN = "<plugin><artifactId>maven-%s-plugin</artifactId><configuration>%s</configuration></plugin>"


def test_only_pytests_table_is_put_back():
    text = '[tool.pytest.ini_options]\naddopts = [\n  "%s",\n]\n[project]\nversion = "%s"\n'
    undone = BUILD_SYSTEMS["pytest"].restore_test_selection(
        "pyproject.toml", text % ("-q", 1), text % ("--ignore=a", 2)
    )
    assert tomllib.loads(undone) == tomllib.loads(text % ("-q", 2))


def test_a_pom_keeps_what_the_new_code_needs():
    needed = PLUGIN % ("jar", "<excludes>x</excludes>") + "<dependency>new</dependency>"
    old = PLUGIN % ("surefire", "<excludes>Slow</excludes>")
    new = PLUGIN % ("surefire", "<excludes>Slow, Guard</excludes><skip>true</skip>") + "<skipTests>true</skipTests>"
    assert BUILD_SYSTEMS["maven"].restore_test_selection("pom.xml", old, new + needed) == old + needed


def test_a_gradle_script_loses_only_added_filters():
    kept = "test {\n  exclude '**/Slow*'\n%s}\nimplementation('a:b:1') {\n  exclude group: 'c'\n}\n"
    added = "  exclude '**/GuardTest.class'\n  filter.excludeTestsMatching('*Guard')\n  enabled = false\n"
    assert (
        BUILD_SYSTEMS["gradle"].restore_test_selection("build.gradle", "exclude '**/Slow*'", kept % added) == kept % ""
    )
