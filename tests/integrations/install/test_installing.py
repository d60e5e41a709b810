import json
import sys
import tomllib
from contextlib import chdir

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewlab.cli.integrations import install, uninstall
from reviewlab.core.errors import ReviewlabError
from reviewlab.integrations.install.json_edits import add_entry, blank_comments, remove_entry
from reviewlab.integrations.install.layouts import LAYOUTS
from reviewlab.integrations.install.pending import PendingFile
from tests.support.samples import TOKEN

CLAUDE, CODEX, GEMINI = ".claude/settings.json", ".codex/config.toml", ".gemini/settings.json"
THEIRS = {"type": "command", "command": "make fmt"}
SETTINGS = {"model": "é", "hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [THEIRS]}], "Stop": []}}
COMMENTED = '// mine\n{\n  "url": "http://a/*b*/", /* c */\n  "mcpServers": {\n    // none yet\n  } // last\n}\n'
each_assistant = pytest.mark.parametrize("assistant", ["claude", "codex", "gemini"])


def run(module, repo, *args):
    with chdir(repo.root):
        return CliRunner().invoke(module.command, list(map(str, args)), standalone_mode=False, catch_exceptions=False)


def snapshot(root):
    paths = (path for path in root.rglob("*") if ".git" not in path.parts)
    return {str(x.relative_to(root)): x.is_file() and (x.read_bytes(), x.stat().st_mode) for x in paths}


def read(repo, path):
    return json.loads((repo.root / path).read_bytes())


@pytest.mark.parametrize(
    ("assistant", "files"),
    [
        ("claude", {}),
        ("codex", {}),
        ("gemini", {}),
        ("claude", {CLAUDE: json.dumps(SETTINGS), ".mcp.json": "{}"}),
        ("claude", {CLAUDE: json.dumps(SETTINGS, indent="\t").replace("\n", "\r\n"), ".mcp.json": ""}),
        ("claude", {CLAUDE: json.dumps(SETTINGS, indent=4, ensure_ascii=False).encode("utf-8-sig")}),
        ("claude", {CLAUDE: '{"hooks": {"PostToolUse": [ ]}}'.encode("utf-16"), ".claude/agents/mine.md": "Mine"}),
        ("gemini", {GEMINI: COMMENTED}),
        ("gemini", {GEMINI: "{\n}\n"}),
        ("claude", {CLAUDE: '\ufeff{"model": "é"}'.encode("utf-16-be")}),
        ("codex", {CODEX: ""}),
        ("codex", {CODEX: b"# caf\xe9\n[[a]]\n[b]\n[[a]]\n"}),
        ("codex", {CODEX: "a = 1\r\nb = 2\n"}),
        ("codex", {CODEX: '# mine\nmodel = "m"'}),
        ("codex", {CODEX: '[mcp_servers.other]\r\ncommand = "x"\r\n\r\n'}),
    ],
)
def test_twice_changes_nothing_and_uninstalling_restores_every_byte(repo, assistant, files):
    repo.write(files)
    for path in files:
        (repo.root / path).chmod(0o660)
    before = snapshot(repo.root)
    run(install, repo, assistant)
    installed = snapshot(repo.root)
    assert installed != before
    assert "nothing to change" in run(install, repo, assistant).stderr
    assert snapshot(repo.root) == installed
    run(uninstall, repo, assistant)
    assert snapshot(repo.root) == before
    assert "nothing to change" in run(uninstall, repo, assistant).stderr


def test_settings_are_merged_and_comments_stay(repo):
    repo.write({CLAUDE: json.dumps(SETTINGS), GEMINI: COMMENTED, CODEX: '[mcp_servers.other]\ncommand = "x"'})
    for assistant in ("claude", "codex", "gemini"):
        run(install, repo, assistant)
    merged = read(repo, CLAUDE)
    assert merged["hooks"]["PostToolUse"].pop()["hooks"][0]["command"].endswith("reviewlab hook || true")
    assert merged == SETTINGS
    gemini = (repo.root / GEMINI).read_text()
    assert json.loads(blank_comments(gemini))["mcpServers"]["reviewlab"]["command"] == sys.executable
    assert all(comment in gemini for comment in ("// mine", "/* c */", "// none yet", "// last"))
    assert list(tomllib.loads((repo.root / CODEX).read_text())["mcp_servers"]) == ["other", "reviewlab"]


def test_what_the_user_does_afterwards_stays(repo):
    (repo.root / ".claude/agents").mkdir(parents=True)
    run(install, repo, "claude")
    own, servers = read(repo, CLAUDE), read(repo, ".mcp.json")
    own["hooks"]["PostToolUse"][0]["hooks"].append(THEIRS)
    servers["mcpServers"]["reviewlab"]["args"] += ["--approve", "apply_fix"]
    repo.write({CLAUDE: json.dumps(own | {"model": "m"}, indent=1), ".mcp.json": json.dumps(servers)})
    assert "Left as it is: the MCP server" in run(install, repo, "claude").stderr
    assert "Left as it is: the MCP server" in run(uninstall, repo, "claude").stderr
    assert read(repo, CLAUDE) == {
        "hooks": {"PostToolUse": [{"matcher": "Write|Edit", "hooks": [THEIRS]}]},
        "model": "m",
    }
    assert read(repo, ".mcp.json") == servers
    assert list((repo.root / ".claude/agents").iterdir()) == []


def test_a_table_comes_out_from_between_the_users_own(repo):
    repo.write({CODEX: "a = 1\n"})
    run(install, repo, "codex")
    repo.write({CODEX: (repo.root / CODEX).read_text() + "\n# later\n[b]\nc = 2\n"})
    run(uninstall, repo, "codex")
    assert (repo.root / CODEX).read_text() == "a = 1\n\n# later\n[b]\nc = 2\n"


def test_reformatted_toml_is_removed_but_never_with_a_comment(repo):
    repo.write({CODEX: "a = 1\n"})
    run(install, repo, "codex")
    reformatted = (repo.root / CODEX).read_text().replace(" = ", "=")
    repo.write({CODEX: reformatted + "# mine\n[b]\n"})
    with pytest.raises(ReviewlabError, match="remove them by hand"):
        run(uninstall, repo, "codex")
    repo.write({CODEX: reformatted + "[b]\n"})
    run(uninstall, repo, "codex")
    assert (repo.root / CODEX).read_text() == "a=1\n\n[b]\n"


def test_what_was_there_under_our_name_is_never_taken(repo):
    server = {"type": "stdio", "command": "reviewlab", "args": ["mcp", "serve"]}
    repo.write({".mcp.json": json.dumps({"mcpServers": {"reviewlab": server}}), ".claude/agents/reviewlab.md": "Mine"})
    before = snapshot(repo.root)
    assert "Left as it is: the file" in run(install, repo, "claude", "--command", "reviewlab").stderr
    run(uninstall, repo, "claude")
    assert snapshot(repo.root) == before


@each_assistant
def test_another_command_replaces_the_first_and_an_export_is_the_same(repo, tmp_path, assistant):
    run(install, repo, assistant, "--to", tmp_path / "out", "--command", "uv run reviewlab")
    assert snapshot(repo.root) == {}
    run(install, repo, assistant)
    run(install, repo, assistant, "--command", "uv run reviewlab")
    assert snapshot(repo.root) == snapshot(tmp_path / "out")
    run(uninstall, repo, assistant, "--from", tmp_path / "out")
    assert snapshot(tmp_path / "out") == {}


def test_json_lists_the_files_and_what_was_left(repo):
    repo.write({".mcp.json": "{}", ".claude/agents/reviewlab.md": "Mine"})
    answer = json.loads(run(install, repo, "claude", "--format", "json").stdout)
    assert {"path": ".mcp.json", "action": "updated"} in answer["files"]
    assert answer["left"] == [{"path": ".claude/agents/reviewlab.md", "kind": "file"}]
    undone = json.loads(run(uninstall, repo, "claude", "--format", "json", "--dry-run").stdout)
    assert undone["dry_run"] and {"path": CLAUDE, "action": "removed"} in undone["files"]


def test_a_dry_run_is_the_diff_and_writes_nothing(repo):
    repo.write({CLAUDE: json.dumps(SETTINGS, indent=2), "deep/a.txt": ""})
    before = snapshot(repo.root)
    for verb in ("install", "uninstall"):
        unpatched = snapshot(repo.root)
        (patch := repo.root / ".git/patch").write_text(repo.run(verb, "claude", "--dry-run").stdout)
        assert snapshot(repo.root) == unpatched
        repo.git("apply", patch)
        assert "nothing to change" in repo.run(verb, "claude").stderr
    assert snapshot(repo.root) == before
    repo.write({".mcp.json": json.dumps({"mcpServers": {"other": {"env": {"A": TOKEN}}}})})
    assert TOKEN not in run(install, repo, "claude", "--dry-run").stdout


@pytest.mark.parametrize(
    ("assistant", "path", "text", "message"),
    [
        ("claude", CLAUDE, '{"a": 1,}', "not valid JSON"),
        ("claude", CLAUDE, "// no comments here\n{}", "not valid JSON"),
        ("claude", CLAUDE, "[]", "top level is not an object"),
        ("claude", CLAUDE, '{"hooks": {"PostToolUse": {}}}', "hooks.PostToolUse is not a list"),
        ("claude", f"{CLAUDE}/inner", "", "not an ordinary file"),
        ("gemini", GEMINI, '{"mcpServers": null}', "mcpServers is not an object"),
        ("gemini", ".gemini", "", "Not a directory"),
        ("codex", CODEX, "a = ", "not valid TOML"),
        ("codex", CODEX, "mcp_servers = {}", "inline table"),
        ("codex", ".codex/reviewlab-install.json", '{"format": 1, "additions": 2}', "damaged"),
        ("codex", ".codex/reviewlab-install.json", '{"additions": [{"kind": "file", "path": "a", "text": ""}]}', "dam"),
    ],
)
def test_an_unreadable_file_is_refused_before_anything_is_written(repo, assistant, path, text, message):
    repo.write({path: text})
    before = snapshot(repo.root)
    with pytest.raises(ReviewlabError, match=message):
        run(install, repo, assistant)
    assert snapshot(repo.root) == before


def test_a_link_is_written_through_but_not_out_of_the_project(repo, tmp_path):
    repo.write({"shared.json": "{}"})
    (repo.root / ".mcp.json").symlink_to("shared.json")
    run(install, repo, "claude")
    assert "reviewlab" in read(repo, "shared.json")["mcpServers"]
    (repo.root / ".gemini").symlink_to(tmp_path)
    with pytest.raises(ReviewlabError, match="out of the project"):
        run(install, repo, "gemini")


texts = st.text('a"\\/*,:{}[]\n é', max_size=4)
values = st.recursive(
    st.none() | st.integers() | texts, lambda x: st.lists(x) | st.dictionaries(texts, x), max_leaves=5
)


@settings(max_examples=100)
@given(st.dictionaries(texts, values), st.none() | st.lists(values), st.sampled_from([None, 0, 2, "\t"]))
def test_removing_undoes_adding(tmp_path_factory, others, items, indent):
    document = ({} if items is None else {"hooks": {"event": items}}) | others
    draft = PendingFile(tmp_path_factory.getbasetemp().resolve(), GEMINI, {})
    draft.text = original = json.dumps(document, indent=indent)
    add_entry(draft, ["hooks", "event"], None, {"ours": 1})
    assert json.loads(draft.text) == others | {"hooks": {"event": [*(items or ()), {"ours": 1}]}}
    remove_entry(draft, ["hooks", "event", len(items or ())])
    assert draft.text == original


def test_a_schema_directive_stays_on_the_first_line(repo):
    repo.write({CODEX: (before := "#:schema config-schema.json\n[b]\nc = 2\n")})
    run(install, repo, "codex")
    assert (repo.root / CODEX).read_text().startswith("#:schema config-schema.json\nmcp_optional")
    run(uninstall, repo, "codex")
    assert (repo.root / CODEX).read_text() == before


def test_an_edited_hook_is_not_added_again_whatever_runs_reviewlab(repo):
    run(install, repo, "claude", "--command", "./review")
    repo.write({CLAUDE: (repo.root / CLAUDE).read_text().replace('"timeout": 15', '"timeout": 60')})
    assert "Left as it is: the hook" in run(install, repo, "claude", "--command", "./review").stderr
    assert len(read(repo, CLAUDE)["hooks"]["PostToolUse"]) == 1


def test_the_user_is_told_where_the_files_went_and_what_will_not_work(repo, tmp_path):
    def install_from(folder):
        folder.mkdir()
        with chdir(folder):
            return CliRunner().invoke(install.command, ["claude"]).output

    said, root = install_from(repo.root / "deep"), repo.root.resolve()
    assert f"Created {root / '.mcp.json'}" in said
    assert f"Start Claude Code in {root}," in said
    assert "not in a git repository" not in said
    assert "not in a git repository" in install_from(tmp_path / "plain")
    (repo.root / ".claude/reviewlab-install.json").unlink()
    assert "reviewlab-install.json records" in run(uninstall, repo, "claude").stderr


def test_the_hook_for_gemini_is_powershell_on_windows(monkeypatch):
    monkeypatch.setattr("sys.platform", "win32")
    hook = LAYOUTS["gemini"].additions([r"C:\Users\O'Neil\my tools\reviewlab.exe"])[-1]
    assert hook.handler["command"] == r"try { & 'C:\Users\O''Neil\my tools\reviewlab.exe' hook } catch { }; exit 0"
