"""No report, prompt or cache holds a secret, or the text of a skipped file."""

import json
import os
from pathlib import Path

import pytest

from reviewlab.core.finding import fingerprint
from reviewlab.engine.sources.target import ChangeSelection, open_target
from reviewlab.reports.registry import FORMATS
from reviewlab.retrieval.index import index_file
from tests.core.test_secrets import KEY_LINE, PRIVATE_KEY
from tests.engine.panel.scene import claim, panel, reply, set_user_settings

FAR = 'STRIPE_KEY = "leak1far"\n' + "".join(f"n{n} = {n}\n" for n in range(200))
CALLER = """from pay import charge

def run(db):
    db.setPassword("leak2caller")
    return charge(db, "leak2caller")
"""
SECRETS = ["leak1", "leak2", "leak3", "leak4", "leak5", "leak6", "leak7", "leak8", KEY_LINE[:16], "Abc9"]


@pytest.fixture
def leaky(repo):
    repo.commit(
        {
            "reviewlab.toml": 'exclude = ["private/**"]\n',
            "pay.py": FAR + "def charge(db, key):\n    return 1\n",
            "caller.py": CALLER,
            "private/plan.py": "plan = 1\n",
            "secrets.yaml": "a: 1\n",
            "key.txt": PRIVATE_KEY + "1\n2\n3\n4\n",
            "pod.yaml": "- name: DB_PASSWORD\n  value: leak7pod\n- name: MODE\n",
        }
    )
    repo.write(
        {
            "pay.py": FAR + "def charge(db):\n    return 2\n",
            "private/plan.py": "plan = 'leak3 excluded'\n",
            "secrets.yaml": "a: leak4yaml\n",
            ".env": "ANYTHING=leak5env\n",
            "yarn.lock": "leak6 lock\n",
            "key.txt": PRIVATE_KEY + "1\n2\n3\n5\n",
            "pod.yaml": "- name: DB_PASSWORD\n  value: leak7pod\n- name: SPEED\n",
            ".pgpass": "db:5432:shop:ann:leak8\n",
        }
    )
    return repo


@pytest.mark.parametrize("form", FORMATS)
def test_no_report_holds_a_secret(leaky, form):
    run = leaky.run("review", "--format", form)
    assert ("pay.py" if form in ("rdjson", "gitlab") else "caller.py") in run.stdout  # those two have no evidence
    assert [secret for secret in SECRETS if secret in run.stdout + run.stderr] == []


def test_no_prompt_or_cache_holds_a_secret(leaky, server):
    cache = Path(os.environ["REVIEWLAB_HOME"])
    old_index = index_file().with_name("index-1.sqlite3")
    old_index.parent.mkdir(parents=True, exist_ok=True)
    old_index.write_text("leak1far")
    leaky.review(*panel("a"))
    sent = "".join(call.prompt for call in server.calls)
    stored = b"".join(file.read_bytes() for file in cache.rglob("*") if file.is_file()).decode("latin-1")
    assert 'db.setPassword("[masked]")' in sent
    assert [secret for secret in SECRETS if secret in sent + stored] == []


def test_file_whose_every_value_is_masked_is_not_approved(repo, server):
    repo.commit({"a.py": "a = 1\n"})
    repo.commit({"bin/secrets": "#!/bin/sh\nrm -r /\n"})
    review = json.loads(repo.run("review", *panel("a"), "--commit", "HEAD", "--format", "json").stdout)
    assert (review["decision"], review["files"][0]["coverage"]) == (None, "skipped")


def test_fingerprint_does_not_depend_on_what_is_masked_in_doubt(repo, server):
    line = 'connect(STRIPE_KEY="leak1far", password="{}")'
    repo.commit({"a.py": "a = 1\n"})
    repo.write({"a.py": line.format("hunter22") + "\n"})
    server.script = reply(claim(path="a.py", quote="connect(STRIPE_KEY=", start_line=1, end_line=1))
    [finding] = repo.review(*panel("a"))["findings"]
    assert finding["fingerprint"] == fingerprint("a.py", line.format("[masked]"), finding["category"])


def test_no_trace_holds_a_secret_even_with_content_recorded(leaky, server):
    set_user_settings("[traces]\ncontent = true\n")
    leaky.review(*panel("builtin", "a"))
    exported = leaky.run("trace", "export").stdout
    assert "[masked]" in exported
    assert [secret for secret in SECRETS if secret in exported] == []


def test_a_target_gives_masked_text_unless_asked_for_the_true_text(leaky):
    with open_target(ChangeSelection(leaky.root)) as target:
        shown = repr(target.change) + target.project.head.read("caller.py") + target.project.base.read("pod.yaml")
        assert [secret for secret in ("leak1", "leak2", "leak4", "leak5", "leak7", "leak8") if secret in shown] == []
        assert target.unmasked_change.by_path[".env"].after == "ANYTHING=leak5env\n"
        assert target.unmasked_project.head.read("caller.py") == CALLER


# Each file's second line, a model's quote of it, and the fingerprint that release 0.1.0 stored for that finding.
DISMISSED = {
    "plain.py": ("total = share(count) / parts", "share(count)", "117b1c1144de1a7c"),
    "pw.py": ('connect(host, password="hunter22abc")', "connect(host", "29c69dcca9213ca1"),
    "new_form.py": ('db.setPassword("marlin77xy")', "db.setPassword(", "4fb0ada4f20c38cb"),
    "secrets.py": ('value = fetch("name", "other")', "value = fetch(", "4674502236050c67"),
    "cls.py": ('def token12345(): return login(password="token12345")', "return login(", "bf7736d047a67dea"),
}


def test_a_stored_dismissal_of_a_models_finding_holds(repo, server):
    record = json.dumps({"format": 1, "reason": "fine"})
    repo.commit({f".reviewlab/dismissed/{stored}.json": record for _, _, stored in DISMISSED.values()})
    repo.write({path: f"\n{line}\n" for path, (line, _, _) in DISMISSED.items()})
    claims = (claim(path=path, quote=quote, start_line=2, end_line=2) for path, (_, quote, _) in DISMISSED.items())
    server.script = reply(*claims)
    review = repo.review(*panel("a"))
    assert {held["path"]: held["why"] for held in review["withheld"]} == dict.fromkeys(DISMISSED, "dismissed: fine")
