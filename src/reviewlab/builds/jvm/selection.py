"""Undoes what a change did to the choice of tests in a build file. The rest stays: the new code needs it to build."""

import re

_ANYWHERE = (
    r"skipTests|skipITs|maven\.test\.skip(?:\.exec)?|test|groups|excludedGroups|testExcludes|testIncludes"
    r"|surefire\.(?:excludes|includes)\w*"
)
_IN_TEST_PLUGIN = r"skip|skipExec|excludes|includes|excludesFile|includesFile"
_TEST_PLUGIN = re.compile(r"<artifactId>\s*maven-(?:surefire|failsafe)-plugin\s*</artifactId>.*?</plugin>", re.S)
_GRADLE_FILTER = re.compile(
    r"""\s*(?:test\.)?(?:filter\.)?(?:
        (?:ex|in)clude(?:TestsMatching|Tags|Categories)[ (][^{}]*['"]\)?
        | (?:ex|in)clude[ (]+['"][^{}]*(?:\*|Test)[^{}]*['"]\)?
        | (?:enabled|isEnabled)\ *=?\ *false
        | onlyIf\ *\{[^{}]*\}
    )\s*""",
    re.X,
)


def pom_with_old_selection(old: str, new: str) -> str:
    old_plugins = "".join(_TEST_PLUGIN.findall(old))
    new = _TEST_PLUGIN.sub(lambda plugin: _with_old_elements(_IN_TEST_PLUGIN, old_plugins, plugin[0]), new)
    return _with_old_elements(_ANYWHERE, old, new)


def script_with_old_selection(old: str, new: str) -> str:
    """A Gradle script is a program, so only added lines that are one whole filter are taken out."""
    known = {line.strip() for line in old.split("\n")}
    return "\n".join(line for line in new.split("\n") if line.strip() in known or not _GRADLE_FILTER.fullmatch(line))


def _with_old_elements(tags: str, old: str, new: str) -> str:
    element = re.compile(rf"<({tags})(?:\s[^<>/]*)?>.*?</\1>", re.S)
    before = {found[1]: found[0] for found in element.finditer(old)}
    return element.sub(lambda found: found[0] if found[0] in old else before.get(found[1], ""), new)
