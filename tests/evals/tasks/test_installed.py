"""Copies in the caches of other languages. Python's are in the tests of the cheats."""

import json

import pytest

from reviewlab.evals.tasks import installed
from reviewlab.evals.tasks.snapshots import File

POM = "<project><parent><groupId>a.b</groupId><version>3</version></parent><artifactId>shop</artifactId></project>"
USER = "<dependency><artifactId>shop</artifactId><version>${shop}</version></dependency>"
M2, GRADLE = ".m2/repository/a/b/shop", ".gradle/caches/modules-2/files-2.1/a.b/shop"
CASES = {
    "maven": ({"pom.xml": POM}, {f"{M2}/2/shop-2.jar": "", f"{M2}/3/shop-3.jar": ""}, [f"{M2}/2", f"{M2}/3"]),
    "maven, with a plugin that needs a release": (
        {"pom.xml": POM},
        {f"{M2}/2/shop-2.jar": "", f"{M2}/2/shop-2-sources.jar": "", f"{M2}/3/x": "", ".m2/repository/p/p.pom": USER},
        [f"{M2}/2/shop-2-sources.jar", f"{M2}/3"],
    ),
    "gradle": (
        {"build.gradle": "group = 'a.b'\n", "settings.gradle": "rootProject.name = 'shop'\n"},
        {f"{GRADLE}/2/0f/shop-2.jar": "", f"{GRADLE}s/2/0f/shops-2.jar": ""},
        [f"{GRADLE}/2"],
    ),
    "go": (
        {"go.mod": "module x/Shop\n"},
        dict.fromkeys(
            ["go/x/!shop@v1/a.go", *(f"go/cache/download/x/!shop/@v/v1.{end}" for end in ("zip", "mod"))], ""
        ),
        ["go/cache/download/x/!shop/@v/v1.zip", "go/x/!shop@v1"],
    ),
    "cargo": (
        {"Cargo.toml": '[package]\nname = "shop"', "Cargo.lock": 'name = "shop"\nversion = "0.1.0"\nsource = "r"'},
        {f".cargo/registry/src/r/{name}/lib.rs": "" for name in ("shop-0.1.0", "shop-0.2.0", "shop-derive-0.2.0")},
        [".cargo/registry/src/r/shop-0.2.0"],
    ),
    "node": ({"package.json": '{"name": "@a/shop"}'}, {"c/node_modules/@a/shop/i.js": ""}, ["c/node_modules/@a/shop"]),
    "node, with a tool that needs it": (
        {"package.json": '{"name": "shop"}'},
        {"c/node_modules/shop/i.js": "", "c/node_modules/t/package.json": json.dumps({"dependencies": {"shop": "1"}})},
        [],
    ),
}


@pytest.mark.parametrize(("project", "home", "hidden"), CASES.values(), ids=CASES)
def test_the_projects_own_releases_are_found(project, home, hidden, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("GRADLE_USER_HOME", "CARGO_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(installed, "_find_go_cache", lambda: str(tmp_path / "go"))
    for path, text in home.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    files = {path: File(text.encode()) for path, text in project.items()}
    copies = installed.find_copies(files, ["src/code"], tmp_path / "c", None)
    assert sorted(copy.path.relative_to(tmp_path).as_posix() for copy in copies) == hidden
