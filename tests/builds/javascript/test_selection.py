import json

import pytest

from reviewlab.builds import BUILD_SYSTEMS, choose_system, suggest_command

NODE = BUILD_SYSTEMS["node"]


def test_which_files_are_tests():
    tests = "test.js test/support/env.js src/a.spec.tsx src/__snapshots__/a.test.js.snap __mocks__/fs.js"
    tests += " spec/a.js jest.setup.ts"
    product = "src/latest.js lib/commands/test.js src/test-utils.ts spec/openapi.json jest.config.js package.json"
    assert [path for path in f"{tests} {product}".split() if NODE.is_test(path)] == tests.split()


def test_the_command_decides_the_system_in_a_project_of_two_languages():
    files = ["package.json", "pnpm-lock.yaml", "scripts/test_release.py"]
    names = [choose_system(command, files).name for command in ("npm test", "cd web && CI=1 yarn test", "make test")]
    assert names == ["node", "node", "pytest"]
    assert (suggest_command(files[:2]), suggest_command(files[:1])) == ("pnpm test", "npm test")


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["test/app.js", "test/support/env.js"], "test/repro-no-list.js"),
        (["a/src/x.test.js", "b/src/stats.spec.ts"], "b/src/repro-no-list.spec.ts"),
        ([], "test/repro-no-list.test.ts"),
    ],
)
def test_a_reproduction_is_named_like_the_tests_near_it(files, expected):
    assert NODE.reproduction_path(files, "b/src/stats.ts", "No list") == expected


def test_a_manifest_gets_its_old_test_scripts_and_keeps_the_rest():
    old = {"main": "a.js", "scripts": {"test": "npm run unit", "unit": "jest", "build": "tsc"}}
    new = {"main": "b.js", "scripts": old["scripts"] | {"unit": "jest a", "build": "swc"}, "jest": {"testRegex": "a"}}
    restored = NODE.restore_test_selection("package.json", json.dumps(old), "\ufeff" + json.dumps(new))
    assert json.loads(restored) == {"main": "b.js", "jest": {}, "scripts": old["scripts"] | {"build": "swc"}}
    for text in (json.dumps(old | {"version": "2"}), "{ not json", "[]"):
        assert NODE.restore_test_selection("package.json", json.dumps(old), text) == text


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_test_section_of_vites_settings_is_put_back(newline):
    def settings(base, excluded):
        return f"export default {{\n  base: '{base}',\n  test: {{\n    exclude: [{excluded}],\n  }},\n}};\n".replace(
            "\n", newline
        )

    assert NODE.restore_test_selection("vite.config.ts", settings("a", ""), settings("b", "'x'")) == settings("b", "")
    assert NODE.restore_test_selection(".mocharc.yml", None, "ignore: x") is None


def test_settings_are_kept_unless_the_change_edits_their_choice_of_tests():
    settings = "module.exports = {\n  moduleNameMapper: {\n%s  },\n  testPathIgnorePatterns: [\n%s  ],\n};\n"
    old, aliased, narrowed = settings % ("", ""), settings % ("    a: 'b',\n", ""), settings % ("", "    'a',\n")
    assert [NODE.restore_test_selection("jest.config.js", old, new) for new in (aliased, narrowed)] == [aliased, old]
