"""Only what a change brings about is reported."""

from reviewlab import Change, review
from tests.analysis.taint.reviewing import servlet, verdict, view

SHELL = "command-injection"


def test_an_old_flow_is_not_reported_when_the_code_along_it_is_rewritten():
    before = view("os.system('cat ' + q)")
    after = view("name = q.strip()\nlog(name)\nstatus = os.system(f'cat -n {name}')")

    assert verdict(after, before) == ""


def test_an_old_flow_is_not_reported_when_its_sink_moves_into_a_helper():
    assert verdict(view("run(q)", "def run(x): os.system(x)"), view("os.system(q)")) == ""


def test_a_second_input_into_an_unsafe_command_is_new():
    assert verdict(view("os.system(q + request.args['flags'])"), view("os.system(q)")) == SHELL


def test_removing_a_guard_exposes_an_untouched_sink():
    assert verdict(view("os.system(q)"), view("if not q.isalnum(): abort(400)\nos.system(q)")) == SHELL


def test_removing_an_unknown_step_makes_an_uncertain_flow_new_and_adding_one_does_not():
    doubtful, certain = view("os.system(rewrite(q))"), view("os.system(q)")

    assert verdict(certain, doubtful) == SHELL
    assert verdict(doubtful, certain) == ""


def test_a_changed_helper_is_traced_from_its_untouched_callers():
    helpers = "def escape(x): return {}\ndef bold(x): return '<b>' + escape(x)"
    before, after = (view("return bold(q)", helpers.format(value)) for value in ("html.escape(x)", "x"))

    assert verdict(after, before) == "cross-site-scripting"
    assert verdict(before, after) == ""


def test_editing_a_helper_does_not_bring_up_its_callers_old_flows():
    before, after = (view("run(q)", f"def run(x): {prefix}os.system(x)") for prefix in ("", "log(x); "))

    assert verdict(after, before) == ""


def test_a_changed_constant_is_traced_into_the_functions_that_use_it():
    body = "Cipher.getInstance(ALGORITHM);"
    before, after = (
        servlet(body, f'static final String ALGORITHM = "{algorithm}";') for algorithm in ("AES/GCM/NoPadding", "DES")
    )

    assert verdict(after, before) == "weak-cipher"


def test_a_handler_that_moves_to_another_file_is_not_new():
    text = view("os.system(q)")

    def rules(files):
        return [
            finding.rule for finding in review(Change.from_texts(files)).findings if finding.category == "vulnerability"
        ]

    assert rules({"new.py": (None, text)}) == [SHELL]
    assert rules({"old.py": (text, "x = 1\n"), "new.py": (None, text)}) == []
