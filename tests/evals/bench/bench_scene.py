"""Twin cases, a scripted model that can tell them apart, and the commands run in this process."""

import json

from click.testing import CliRunner

from reviewlab.cli.bench.group import command

SAID = "`mean` raises ZeroDivisionError for an empty list"


def twins(number, **fields):
    def case(name, twin, divisor, **own):
        texts = {"before": "", "after": f"def mean(values_{number}):\n    return sum(values_{number}) / {divisor}\n"}
        return {"id": name, "twin": twin, "language": "python", "files": {"mean.py": texts}} | own | fields

    label = {"path": "mean.py", "start_line": 2, "category": "bug", "severity": "major"}
    label["text"] = "mean divides by zero when the list is empty"
    return [
        case(
            f"bad{number}",
            f"good{number}",
            f"len(values_{number})",
            decision="reject",
            basis="injected",
            labels=[label],
        ),
        case(f"good{number}", f"bad{number}", "7", decision="approve", basis="presumed-clean"),
    ]


def pairs(count):
    return [case for number in range(count) for case in twins(number, repo=f"owner/r{number}")]


def finding(**fields):
    usual = {"path": "mean.py", "start_line": 2, "end_line": 2, "quote": "return sum(", "category": "bug"}
    return usual | {"severity": "major", "title": SAID, "body": "It divides by zero.", "confidence": 0.9} | fields


def sharp_model(call):
    return {"findings": [finding()] if "/ len(" in call.prompt else []}


def write_lines(path, records):
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return path


def bench(*args):
    return CliRunner().invoke(command, list(map(str, args)), standalone_mode=False, catch_exceptions=False)


def results(*args):
    run = bench(*args, "--format", "json")
    return json.loads(run.stdout) | {"exit": run.return_value}


def untimed(results):
    return [results["cases"], {name: value for name, value in results["overall"].items() if name != "seconds"}]


def saved_run(folder, name, cases, answers, *flags):
    """Scores `answers`, a list of findings by case id."""
    saved = write_lines(
        folder / f"{name}.jsonl", [{"id": key, "findings": findings} for key, findings in answers.items()]
    )
    path = write_lines(folder / "cases.jsonl", cases)
    return results("run", path, "--saved", saved, "-o", folder / f"{name}.run", "--workers", 1, *flags)
