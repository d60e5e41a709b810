"""Code that would take for ever to follow in full still gets an answer."""

import subprocess
import sys

import pytest

from tests.analysis.taint.reviewing import servlet, verdict, view

FAN_OUT = "\n".join(f"def f{i}(x): return " + " + ".join([f"f{i + 1}(x)"] * 30) for i in range(30))


@pytest.mark.parametrize(
    ("body", "helpers"),
    [
        pytest.param("f0(q)", FAN_OUT, id="helpers that fan out"),
        pytest.param("".join(f"{' ' * i}for x in q:\n" for i in range(60)) + " " * 60 + "y = x", "", id="nested loops"),
        pytest.param("x = [q]\n" + "if c: x = [x, x]\n" * 300, "", id="a list that doubles"),
        pytest.param("x = 'ab'\ny = 9\n" + "x = x + x\ny = y * y\n" * 300, "", id="constants that double"),
        pytest.param("x = " + "(a and " * 100 + "q" + ")" * 100, "", id="nested conditions"),
        pytest.param("x = " + "(1 if " * 60 + "q" + " else q)" * 60, "", id="conditions in conditions"),
        pytest.param("check(" * 80 + "q" + ")" * 80, "", id="nested checks"),
        pytest.param("x[" * 60 + "q" + "]" * 60 + " += 1", "", id="nested subscripts"),
        pytest.param("".join(f"{' ' * i}def g():\n" for i in range(40)) + " " * 40 + "g()", "", id="nested functions"),
        pytest.param("".join(f"if c: v{i} = {i}\n" for i in range(1000)), "", id="many variables"),
    ],
)
def test_a_flow_past_costly_code_is_still_found(body, helpers):
    assert verdict(view(f"{body}\nos.system(request.args['b'])", helpers)) == "command-injection"


@pytest.mark.parametrize(
    "body",
    ["a[" * 60 + "i++" + "]++" * 60 + ";", "while (switch (k) { default -> { " * 30 + "yield true; } }) {}" * 30],
    ids=["steps in subscripts", "loops in conditions"],
)
def test_an_expression_with_effects_is_not_evaluated_over_and_over(body):
    assert verdict(servlet(f"{body} Runtime.getRuntime().exec(q);")) == "command-injection"


def test_the_analysis_is_not_loaded_for_a_file_with_no_source():
    script = (
        "import sys, reviewlab\n"
        "reviewlab.review(reviewlab.Change.from_texts({'a.py': (None, 'def f(path):\\n    return open(path)\\n')}))\n"
        "print([name for name in sys.modules if 'analysis.taint' in name])"
    )

    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
