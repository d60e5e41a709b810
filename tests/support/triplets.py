"""Datasets as CRAB writes them, with patches and archives made by real git."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.repo import Repo, run_reviewlab

ASKED = "`mean` divides by zero when the list is empty. Please return 0 then."
_TESTS = "from stats import mean\n\n\ndef test_mean():\n    assert mean([1, 3]) == 2\n"
BASE = {"stats.py": "def total(values):\n    return sum(values)\n", "README.md": "Statistics\n"}
REVIEWED = {
    "stats.py": BASE["stats.py"] + "\n\ndef mean(values):\n    return total(values) / len(values)\n",
    "test_stats.py": _TESTS,
}
REVISED = {
    "stats.py": REVIEWED["stats.py"].replace("len(values)", "len(values) if values else 0"),
    "test_stats.py": _TESTS + "\n\ndef test_empty():\n    assert mean([]) == 0\n",
    "NEWS.md": "The mean of nothing is 0.\n",
}


def selection(suggests, addressed=None):
    return {"comment_suggests_change": suggests, "diff_after_address_change": addressed}


@dataclass
class Triplets:
    """`folder` gets dataset.json and archives/. The ids are pr1, pr2 and so on."""

    folder: Path
    entries: list = field(default_factory=list)

    def add(self, base=BASE, reviewed=REVIEWED, revised=REVISED, upstream=None, comment=None, **metadata):
        """Each step lists the files that it changes. `upstream` is other people's work, which only the merge has."""
        number = len(self.entries) + 1
        repo = Repo.create(self.folder / f"clone{number}")
        first, seen, last, merge = (repo.commit(files) for files in (base, reviewed, revised, upstream))
        (self.folder / "archives").mkdir(exist_ok=True)
        for state, commit in (("base", first), ("merged", merge)):
            repo.git("archive", "-o", self.folder / f"archives/acme_stats_{number}_{state}.tar.gz", commit)
        usual = {
            "id": f"pr{number}", "repo": "acme/stats", "pr_number": number, "pr_title": "Add a mean", "pr_body": None,
            "merge_commit_sha": merge, "is_covered": True, "is_code_related": True, "successful": True,
            "build_system": "", "reason_for_failure": "Valid PR!", "last_cmd_error_msg": "",
            "selection": selection(True, True),
        }  # fmt: skip
        after = base | reviewed | revised | (upstream or {})
        files = {
            path: {"is_code_related": path.endswith(".java"), "coverage": {}}
            | {"content_before_pr": base.get(path, ""), "content_after_pr": after[path] or ""}
            for path in _patches(repo, first, last)
        }
        said = {"body": ASKED, "file": "stats.py", "from_": None, "to": 6, "paraphrases": []} | (comment or {})
        self.entries.append(
            {"metadata": usual | metadata, "files": files, "diffs_before": _patches(repo, first, seen)}
            | {"comments": [said], "diffs_after": _patches(repo, seen, merge)}
        )
        return self.save().entries[-1]

    def copy(self, **metadata):
        """The first entry again under a new id, with its archives."""
        entry = json.loads(json.dumps(self.entries[0]))
        entry["metadata"] |= {"id": f"pr{len(self.entries) + 1}"} | metadata
        self.entries.append(entry)
        return self.save().entries[-1]

    def save(self):
        self.write("dataset.json", {"entries": self.entries})
        return self

    def write(self, name, value):
        (self.folder / name).write_text(json.dumps(value, indent=4))
        return self.folder / name

    def read(self, name):
        return json.loads((self.folder / name).read_text())

    def run(self, *args, **options):
        return run_reviewlab(*args, cwd=self.folder, **options)


def _patches(repo, old, new):
    patches = {}
    for path in repo.git("diff", "--name-only", "--no-renames", old, new).splitlines():
        _, mark, rest = repo.git_bytes("diff", "--no-renames", old, new, "--", path).decode().partition("\n@@")
        patches[path] = f"@@{rest}".removesuffix("\n") if mark else None
    return patches
