import json
import subprocess

import pytest

from tests.support.node_projects import manifest, put_managers_on_path, require_node
from tests.support.sandboxes import outcomes, run_project

TEST = """const assert = require("assert"), fs = require("fs"), test = require("node:test");
test("direct", () => assert.equal(require("@app/core"), "copy"));
test("through an installed package", () => assert.equal(require("plugin"), "copy"));
test("cache", () => fs.mkdirSync("node_modules/.cache/tool", { recursive: true }));
"""
WORKSPACE = {
    "packages/core/package.json": '{"name": "@app/core", "version": "1.0.0"}',
    "packages/core/index.js": 'module.exports = "copy";',
    "packages/web/a.test.js": TEST,
}
PASSED = {f"packages/web/a.test.js::{name}": "passed" for name in ("direct", "through an installed package", "cache")}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture
def checkout(tmp_path):
    require_node()
    write(tmp_path, WORKSPACE | {"packages/core/index.js": 'module.exports = "checkout";'})
    return tmp_path


@pytest.mark.parametrize("no_sandbox", [False, True])
def test_workspace_packages_are_the_copys(checkout, no_sandbox):
    installed = {
        "node_modules/inner/package.json": '{"peerDependencies": {"@app/core": "*"}}',
        "node_modules/inner/index.js": 'module.exports = require("@app/core");',
        "packages/web/node_modules/plugin/package.json": '{"dependencies": {"inner": "*"}}',
        "packages/web/node_modules/plugin/index.js": 'module.exports = require("inner");',
        "packages/web/node_modules/.cache/old": "",
    }
    write(checkout, installed)
    (checkout / "node_modules/@app").mkdir()
    (checkout / "node_modules/@app/core").symlink_to("../../packages/core")
    files = WORKSPACE | {"package.json": "{}", "packages/web/package.json": "{}"}
    run = run_project(files, "cd packages/web && node --test", checkout=checkout, no_sandbox=no_sandbox)
    assert outcomes(run) == PASSED, run.output_tail
    assert not (checkout / "packages/web/node_modules/.cache/tool").exists()


def test_installed_packages_are_read_only_and_nothing_else_shows(checkout, tmp_path_factory):
    write(checkout, {"node_modules/dep/index.js": "", ".npmrc": "token"})
    write(private := tmp_path_factory.mktemp("private"), {"key": "secret"})
    (checkout / "packages/core/node_modules").symlink_to(private)
    script = f"""const assert = require("assert"), fs = require("fs");
    require("dep");
    assert.throws(() => fs.writeFileSync("node_modules/dep/index.js", "1"));
    for (const path of ["{checkout}/.npmrc", "{private}/key", "packages/core/node_modules/key"])
      assert(!fs.existsSync(path));"""
    run = run_project(WORKSPACE | {"package.json": "{}", "b.js": script}, "node --test b.js", checkout=checkout)
    assert outcomes(run) == {"b.js": "passed"}, run.output_tail


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("manager", "command"),
    [("npm", "npm test --workspaces --if-present"), ("pnpm", "pnpm -r test"), ("yarn", "yarn workspace web test")],
)
def test_a_workspace_as_each_package_manager_installs_it(checkout, manager, command, monkeypatch):
    put_managers_on_path(monkeypatch)
    plugin = {"name": "plugin", "version": "1.0.0", "peerDependencies": {"@app/core": "*"}}
    write(
        checkout,
        {"package/package.json": json.dumps(plugin), "package/index.js": 'module.exports = require("@app/core");'},
    )
    subprocess.run(["tar", "czf", "plugin.tgz", "package"], cwd=checkout, check=True)
    dependencies = {"@app/core": "workspace:*" if manager == "pnpm" else "1.0.0", "plugin": "file:../../plugin.tgz"}
    manifests = {
        "package.json": '{"private": true, "workspaces": ["packages/*"]}',
        "pnpm-workspace.yaml": "packages: [packages/*]",
        "packages/web/package.json": manifest("NODE_OPTIONS= node --test", name="web", dependencies=dependencies),
    }
    write(checkout, manifests)
    subprocess.run([manager, "install", "--offline"], cwd=checkout, check=True)
    run = run_project(WORKSPACE | manifests, command, checkout=checkout)
    assert outcomes(run) == PASSED, run.output_tail
