"""The rule `command-injection`."""

from reviewlab.rules.example import new_servlet, new_view
from reviewlab.rules.security._flow_rule import make_flow_rule

RULE = make_flow_rule(
    name="command-injection",
    summary="Request data reaches a shell, or controls the program to run or its environment.",
    reason="An attacker can run commands of their own as the server's user.",
    advice="Run a fixed program with a list of arguments and no shell.",
    severity="critical",
    confidence=0.9,
    cwe=78,
    sink="shell",
    title="Input from {source} controls the command that {sink} runs",
    consequence="An attacker can add commands or options of their own, which run as the server's user.",
    bad=[
        new_view(
            'subprocess.run("lp -d " + request.form["printer"], shell=True)  <- critical', imports="import subprocess"
        ),
        new_servlet('new ProcessBuilder("sh", "-c", "lp -d " + request.getParameter("printer")).start();  <- critical'),
    ],
    near_misses=[
        new_view('subprocess.run(["lp", "-d", request.form["printer"]])', imports="import subprocess"),
        new_view('os.system("lp -d " + shlex.quote(request.form["printer"]))', imports="import os, shlex"),
        new_servlet('new ProcessBuilder("lp", "-d", request.getParameter("printer")).start();'),
    ],
)
