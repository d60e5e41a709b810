"""What becomes of a model's claims."""

import json

import pytest

from reviewlab import Change, review
from reviewlab.core.finding import Fix
from reviewlab.reports.registry import FORMATS
from tests.engine.panel.scene import AFTER, BEFORE, CART, FAULTY_LINE, claim, panel, reply

FIXED_LINE = "    return total / (count_paid(items) or 1)"


@pytest.fixture
def checked(server):
    def check(said, before=BEFORE["cart.py"], after=AFTER["cart.py"]):
        server.script = reply(said)
        return review(Change.from_texts({"cart.py": (before, after)}), reviewers=[f"openai:{len(server.calls)}"])

    return check


def test_a_finding_rejects_and_carries_its_evidence_and_fix(shop, server):
    def citing(call):
        number = call.prompt.partition('] from "counting.py"')[0].rpartition("[E")[2]
        said = reply(claim(body=f"It can be 0 [E{number}].", replacement=FIXED_LINE), claim(path="no\ud800"))
        return f"Here it is:\n```json\n{json.dumps(said)}\n```"

    server.script = citing
    result = shop.review(*panel("a"))
    [finding] = result["findings"]
    assert (result["exit"], finding["reviewers"], finding["body"]) == (1, ["openai:a"], "It can be 0 (counting.py:1).")
    assert [(piece["path"], piece["start_line"], piece["end_line"]) for piece in finding["evidence"]][:1] == [
        ("counting.py", 1, 2)
    ]
    assert finding["fix"] == {"start_line": 7, "end_line": 7, "original": FAULTY_LINE, "replacement": FIXED_LINE}
    for name in FORMATS:
        run = shop.run("review", *panel("a"), "--format", name)
        assert run.returncode == 1 and "Division by zero" in run.stdout, run.stderr


@pytest.mark.parametrize(
    "changes",
    [
        {"start_line": 40, "end_line": 41},
        {"start_line": 1, "end_line": 9999},
        {"side": "old"},
        {"path": "b/cart.py"},
        {"path": "/repo/cart.py"},
        {"quote": "return total / ..."},
        {"quote": "total / count_paid(…)"},
        {"quote": "total / ... (items)"},
        {"quote": "total/count_paid( items )"},
        {"quote": f"+7|{FAULTY_LINE}"},
        {"quote": f"```python\n{FAULTY_LINE}\n```"},
        {"quote": f"-    return total\n+{FAULTY_LINE}"},
    ],
)
def test_a_claim_is_anchored_on_its_quote_and_keeps_its_fingerprint(checked, changes):
    [finding], [exact] = checked(claim(title="Other words", **changes)).findings, checked(claim()).findings
    assert (finding.path, finding.side, finding.start_line, finding.end_line) == ("cart.py", "new", 7, 7)
    assert finding.fingerprint == exact.fingerprint


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"path": "../nowhere.py"}, "not among"),
        ({"quote": "return total // 0"}, "not in the file"),
        ({"path": "/repo/my_cart.py"}, "not among"),
        ({"quote": "t..."}, "not in the file"),
        ({"quote": " "}, "quotes no code"),
        ({"quote": "[item.name for item in items]", "start_line": 11, "end_line": 11}, "does not touch"),
        ({"quote": "[item.name for item in items]"}, "does not touch"),
    ],
)
def test_an_ungrounded_claim_is_withheld(checked, changes, why):
    result = checked(claim(**changes))
    assert (result.decision, result.findings) == ("approve", ()) and why in result.withheld[0].why


def test_a_removal_can_be_reported_on_either_side(checked):
    guarded = CART.format(f"    assert items\n{FAULTY_LINE}")
    [old] = checked(claim(quote="assert items"), before=guarded).findings
    [new] = checked(claim(), before=guarded).findings
    assert [(finding.side, finding.start_line) for finding in (old, new)] == [("old", 7), ("new", 7)]


def test_of_identical_lines_the_stated_one_is_meant_and_a_guess_is_flagged(checked):
    after = "pay(order)\nwait()\nwait()\npay(order)\n"
    [stated] = checked(claim(quote="pay(order)", start_line=4, end_line=4), None, after).findings
    [guess] = checked(claim(quote="pay(order)", start_line=3, end_line=3, replacement="x()"), None, after).findings
    assert (stated.start_line, stated.evidence, guess.start_line, guess.fix) == (4, (), 4, None)
    assert "several" in guess.evidence[0].note


@pytest.mark.parametrize(
    ("changes", "is_offered"),
    [
        ({"start_line": 9, "end_line": 9}, True),
        ({"replacement": FIXED_LINE.strip()}, True),
        ({"start_line": 6}, False),
        ({"quote": "count_paid(items)", "replacement": "(count_paid(items) or 1)"}, False),
        ({"replacement": FAULTY_LINE}, False),
    ],
)
def test_a_fix_is_offered_only_where_its_lines_are_clear(checked, changes, is_offered):
    [finding] = checked(claim(**{"replacement": FIXED_LINE} | changes)).findings
    assert finding.fix == (Fix(7, 7, FAULTY_LINE, FIXED_LINE) if is_offered else None)


def test_a_fix_that_drops_other_code_gives_way_to_a_note(checked):
    code = "share = total / count\nsave(share)\nnotify(owner)"
    said = claim(quote=code, start_line=1, end_line=3, replacement="share = total / (count or 1)\nsave(share)")
    [finding] = checked(said, None, f"{code}\n").findings
    assert finding.fix is None and "`notify(owner)`" in finding.evidence[-1].note


@pytest.mark.parametrize("changes", [{"category": "code_smell"}, {"confidence": 0.3}, {"confidence": 0.7}])
def test_a_smell_or_a_guess_blocks_nothing(checked, changes):
    result = checked(claim(severity="critical", **changes))
    assert (result.decision, result.findings[0].severity) == ("approve", "minor")


def test_a_dismissal_holds_when_the_code_moves_and_the_words_change(shop, server):
    server.script = reply(claim())
    shop.run("dismiss", shop.review(*panel("a"))["findings"][0]["fingerprint"], "--reason", "Never empty.")
    shop.write({"cart.py": "# Carts.\n" + AFTER["cart.py"]})
    server.script = reply(claim(start_line=8, end_line=8, title="May crash", quote="count_paid(items)"))
    result = shop.review(*panel("a"))
    assert (result["exit"], result["withheld"][0]["why"]) == (0, "dismissed: Never empty.")
