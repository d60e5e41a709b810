from reviewlab.core.project import TextTree
from reviewlab.git.repository import Repository
from reviewlab.git.trees import CommitTree
from reviewlab.retrieval.instructions import MAX_TOTAL_LENGTH, is_instruction_file, read_instructions


def test_instructions_come_from_the_folders_above_once_each_and_masked(repo):
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.commit(
        {
            "AGENTS.md": "Be exact.\npassword = 'k8Zq2vLw9x'\n",
            "api/AGENTS.md": "Check input.\n",
            "api/CLAUDE.md": "Check input.\n",
            "api/v1/CLAUDE.md": "@../AGENTS.md\n",
            "web/AGENTS.md": "Elsewhere.\n",
        }
    )
    with Repository(repo.root) as repository:
        found = read_instructions(["api/v1/a.py", "api/b.py"], CommitTree(repository, "HEAD"))

    assert [(evidence.path, evidence.end_line, evidence.text) for evidence in found] == [
        ("AGENTS.md", 2, "Be exact.\npassword = '[masked]'"),
        ("api/AGENTS.md", 1, "Check input."),
    ]


def test_long_instructions_are_cut_at_a_line_and_crowd_out_no_short_one():
    long = {path: f"Rule of {path}.\n" * 2000 for path in ("AGENTS.md", "CLAUDE.md", "a/AGENTS.md")}
    *cut, short = read_instructions(["a/b/c.py"], TextTree(long | {"a/b/AGENTS.md": "Short.\n"}))

    assert short.text == "Short."
    assert [evidence.text.endswith(".md.") and "cut short" in evidence.note for evidence in cut] == [True] * 3
    assert sum(len(evidence.text) for evidence in cut) <= MAX_TOTAL_LENGTH


def test_instruction_files_are_known_by_their_whole_name():
    assert is_instruction_file("a/CLAUDE.md")
    assert not is_instruction_file("a/NOT_AGENTS.md")


def test_links_are_followed_inside_the_tree_only(repo):
    (repo.root / "api").mkdir()
    (repo.root.parent / "outside.md").write_text("Not the project's.\n")
    for link, target in {"AGENTS.md": "docs/a.md", "CLAUDE.md": "../outside.md", "api/AGENTS.md": "AGENTS.md"}.items():
        (repo.root / link).symlink_to(target)
    repo.commit({"docs/a.md": "Be exact.\n"})
    with Repository(repo.root) as repository:
        found = read_instructions(["api/a.py"], CommitTree(repository, "HEAD"))
    assert [(evidence.path, evidence.text, evidence.note) for evidence in found] == [
        ("docs/a.md", "Be exact.", "instructions for the whole project")
    ]
