"""`--write-prompts` and `replies:DIR`."""

import json
import stat
from pathlib import Path

import pytest
from click.testing import CliRunner

from reviewlab.cli.reviewing.review import command
from reviewlab.core.errors import ReviewlabError
from reviewlab.reports.registry import FORMATS
from tests.engine.panel.scene import AFTER, NOTHING, claim, modules, reply
from tests.support.samples import TOKEN

LOOKUP = {"findings": [], "lookups": [{"kind": "search", "query": "order.lines"}]}


@pytest.fixture(autouse=True)
def in_shop(shop, monkeypatch):
    monkeypatch.chdir(shop.root)


def run(*args):
    return CliRunner().invoke(command, list(args), standalone_mode=False, catch_exceptions=False)


def write(*args, folder="asked"):
    return list(map(Path, run("--write-prompts", folder, *args).stdout.splitlines()))


def read(*args, panel="replies:asked"):
    return json.loads(run("--with", panel, "--format", "json", *args).stdout)


def answer(prompt, content):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    prompt.with_suffix(".reply.json").write_bytes(data)


def coverage(review):
    return [file["coverage"] for file in review["files"]]


def test_writing_sends_nothing_and_decides_nothing(shop, server):
    shop.write({"keys.py": f'KEY = "{TOKEN}"\n'})
    written = run("--write-prompts", "asked", "--with", "builtin,openai:a", "--format", "json")
    [prompt] = Path("asked").iterdir()
    listed = {"prompt": str(prompt), "reply": str(prompt.with_suffix(".reply.json")), "follow_up": False}
    assert json.loads(written.stdout) == {"schema": 1, "awaiting": [listed], "answered": 0, "problems": []}
    assert (written.return_value, server.calls) == (0, [])
    assert [stat.S_IMODE(path.stat().st_mode) for path in (prompt.parent, prompt)] == [0o700, 0o600]
    text = prompt.read_text()
    assert all(part in text for part in ("You review", "count_paid(items)", '"required"', f"{prompt.stem}.reply.json"))
    assert TOKEN not in text


def test_replies_are_grounded_and_an_edited_one_takes_effect():
    [prompt] = write()
    answer(prompt, reply(claim(), claim(quote="invented()", title="Invented")))
    review = read()
    assert (review["decision"], len(review["findings"]), len(review["withheld"])) == ("reject", 1, 1)
    assert [review["usage"][key] for key in ("input_tokens", "output_tokens", "cost_usd")] == [None] * 3
    for form in FORMATS:
        assert "from the replies saved in asked" in run("--with", "replies:asked", "--format", form).stdout, form
    answer(prompt, NOTHING)
    assert (read()["decision"], read("--offline", "--max-cost", "0.01")["decision"]) == ("approve", "approve")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_reply_from_a_chat_window_reads_like_a_clean_one(encoding):
    text = f"Here it is:\n```json\n{json.dumps(reply(claim()), indent=2)}\n```".replace("\n", "\r\n")
    answer(*write(), text.encode(encoding))
    assert read()["decision"] == "reject"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \n", "it is empty"),
        (b"Looks good to me.", 'no JSON object with a "findings" list'),
        (b'{"findings": [{"path": "cart.py", ', "never closes"),
        (b'<think>\nHm.\n</think>\n{\n"findings": [],\n}', "a trailing comma on line 5"),
        (reply(claim(severity="spicy")), '"severity"'),
    ],
)
def test_a_faulty_reply_fails_its_files_and_is_left_alone(content, cause):
    [prompt] = write()
    answer(prompt, content)
    before = {path: path.read_bytes() for path in prompt.parent.iterdir()}
    review, written = read(), run("--write-prompts", "asked")
    assert (review["decision"], coverage(review), written.return_value) == ("escalate", ["failed"], 3)
    assert all(cause in text and prompt.stem in text for text in (review["files"][0]["reason"], written.stderr))
    assert {path: path.read_bytes() for path in prompt.parent.iterdir()} == before


@pytest.mark.parametrize("flags", [(), ("--effort", "quick")])
def test_a_stale_reply_is_named_and_never_taken(shop, flags):
    [old] = write()
    answer(old, NOTHING)
    if not flags:
        shop.write({"cart.py": AFTER["cart.py"].replace("total / ", "total // ")})
    review = read(*flags)
    assert (review["decision"], coverage(review)) == ("escalate", ["failed"])
    assert any("stale" in reason and old.stem in reason for reason in review["reasons"])
    assert len(list(old.parent.iterdir())) == 3


def test_a_prompt_that_was_superseded_goes_but_another_changes_stays(shop):
    [other] = write("--commit", "HEAD")
    [old] = write()
    shop.write({"more.py": "MORE = 1\n"})
    [new] = write()
    assert set(old.parent.iterdir()) == {other, new}


def test_missing_replies_do_not_hide_one_that_is_there(shop):
    shop.write(modules(5, lines=300))
    flags = ("--effort", "deep", "--concurrency", "1")
    prompts = write(*flags)
    assert len(prompts) >= 5
    answer(next(prompt for prompt in prompts if '# File "part4.py"' in prompt.read_text()), NOTHING)
    review = read(*flags)
    assert (review["decision"], coverage(review)[-1], "failed" in coverage(review)) == ("escalate", "reviewed", True)
    assert not any("stale" in reason for reason in review["reasons"])


def test_a_look_up_is_followed_up_by_either_command():
    [first] = write()
    answer(first, LOOKUP)
    review = read()
    assert (coverage(review), any("1 follow-up prompt" in reason for reason in review["reasons"])) == (["failed"], True)
    [second] = set(first.parent.glob("*.md")) - {first}
    second.unlink()
    assert (write(), "order.lines" in second.read_text()) == ([second], True)
    answer(second, reply(claim()))
    assert (write(), read()["decision"]) == ([], "reject")


def test_two_folders_debate():
    [one], [two] = write(folder="one"), write(folder="two")
    assert one.read_text() == two.read_text()
    answer(one, reply(claim()))
    answer(two, NOTHING)
    for folder, verdict in (("two", "disagree"), ("one", "withdraw")):
        [prompt] = write("--with", "replies:one,replies:two", folder="./one/")
        assert (prompt.parent.name, read(panel="replies:one,replies:two")["decision"]) == (folder, "escalate")
        answer(prompt, {"verdicts": [{"id": 1, "reason": "No cart is empty.", "verdict": verdict}]})
    review = read(panel="replies:one,replies:two")
    assert (review["decision"], "refuted" in review["withheld"][0]["why"]) == ("approve", True)


def test_a_change_cannot_bring_its_own_replies(shop):
    shop.git("switch", "-qc", "topic")
    shop.commit()
    [prompt] = write("cart.py")
    answer(prompt, NOTHING)
    assert read("cart.py")["decision"] == "approve"
    prompt.unlink()
    shop.git("add", "-A")
    review = read("cart.py")
    assert (review["decision"], any("answer for itself" in why for why in review["reasons"])) == ("escalate", True)


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["--with", "replies:"], "names no folder"),
        (["--with", "replies:cart.py"], "is not a folder"),
        (["--with", "replies:a,replies:./a/"], "one folder twice"),
        (["--with", "caller"], "cannot be named"),
        (["--write-prompts", "a,b"], "has a comma"),
        (["--write-prompts", "cart.py/a"], "cannot write prompts"),
        (["--write-prompts", "a", "--format", "sarif"], "makes no report"),
    ],
)
def test_bad_input_names_its_cause(args, words):
    with pytest.raises(ReviewlabError, match=words):
        run(*args)
