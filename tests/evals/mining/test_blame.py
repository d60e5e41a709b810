import random
import subprocess

from reviewlab.evals.mining.blame import Blamer
from reviewlab.evals.mining.log import GitLog
from reviewlab.git.history import GitHistory
from reviewlab.git.repository import Repository


def write_history(root, dice, count):
    """Edits, repeated and moved lines, indentation, renames and merges. Returns each commit's path and lines."""
    versions, stream = [], []
    for number in range(count):
        parents = [max(number - dice.choice([1, 1, 1, 2]), 0)] if number else []
        path, lines = versions[parents[0]] if parents else ("a.py", [f"start({n})" for n in range(12)])
        lines, at, kind = list(lines), dice.randrange(len(lines)), dice.randrange(9)
        if number > 1 and parents != [number - 1]:
            lines.insert(at, f"branch({number})")
        elif kind < 3 and number > 2:
            parents.append(number - 2)
            lines = list(versions[number - 2][1]) if kind else lines[:at] + versions[number - 2][1][at:]
        elif kind == 3:
            path = f"a{number}.py"
        elif kind == 4:
            lines.insert(dice.randrange(len(lines)), lines.pop(at))
        elif kind == 5:
            lines[at] = f" {lines[at]}"
        else:
            lines[at : at + dice.randrange(2)] = dice.choice([[lines[at]], ["again()"], [f"new({number})", ""]])
        versions.append((path, lines))
        text = "\n".join(lines) + "\n"
        stream.append(f"commit refs/heads/main\nmark :{number + 1}\ncommitter A <a@a.invalid> {1000 + number} +0000\n")
        stream += [
            "data 1\nx\n",
            *(f"{word} :{one + 1}\n" for word, one in zip(("from", "merge"), parents, strict=False)),
        ]
        stream.append(f"deleteall\nM 100644 inline {path}\ndata {len(text)}\n{text}\n")
    subprocess.run(["git", "fast-import", "--quiet"], input="".join(stream).encode(), cwd=root, check=True)
    return versions


def test_it_names_the_commit_that_git_does(repo):
    versions = write_history(repo.root, dice := random.Random(1), 80)
    with Repository(repo.root) as repository:
        blamer = Blamer(log := GitLog(repository, "main", None))
        for entry in log.entries:
            path, lines = versions[entry.time - 1000]
            blamed = GitHistory(repository, entry.id).blame(path, range(1, len(lines) + 1))
            for _ in range(3):
                numbers, since = dice.sample(sorted(blamed), dice.randint(1, 2)), entry.time - dice.choice([10, 100])
                expected = min((log.find(blamed[number].id) for number in numbers), key=lambda found: found.age)
                found = blamer.find_newest(entry.id, path, numbers, since)
                assert found == expected or max(found.time, expected.time) < since
