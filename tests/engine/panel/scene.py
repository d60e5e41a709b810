"""A small change, and what scripted models say about it."""

import os
import re
from pathlib import Path

NOTHING = {"findings": []}
FAULTY_LINE = "    return total / count_paid(items)"
CART = """from counting import count_paid


def average(items):
    total = sum(item.price for item in items)
    total = round(total, 2)
{}


def names(items):
    return [item.name for item in items]
"""
BEFORE = {
    "cart.py": CART.format("    return total"),
    "counting.py": "def count_paid(items):\n    return len([item for item in items if item.price])\n",
    "receipt.py": "from cart import average\n\n\ndef footer(order):\n    return str(average(order.lines))\n",
}
AFTER = {"cart.py": CART.format(FAULTY_LINE)}
UNPARSABLE = "def run(:\n    pass\n"
PRICED = "[models.openai]\ninput-price = 10\noutput-price = 10\n"


def claim(**changes):
    return {
        "path": "cart.py",
        "side": "new",
        "start_line": 7,
        "end_line": 7,
        "quote": FAULTY_LINE,
        "category": "bug",
        "severity": "major",
        "title": "Division by zero when no item is paid",
        "body": "With an empty cart `count_paid` returns 0, and `average` raises ZeroDivisionError.",
        "confidence": 0.8,
        "replacement": None,
    } | changes


def reply(*claims):
    return {"findings": list(claims)}


def stage(call):
    if '"verdicts"' not in call.system:
        return "review"
    return "defence" if '"withdraw"' in call.system else "challenge"


def voting(word):
    """A script that gives this verdict on every report."""

    def answer(call):
        numbers = re.findall(r"^# Report (\d+)", call.prompt, re.MULTILINE)
        return {"verdicts": [{"id": int(number), "reason": f"I {word}.", "verdict": word} for number in numbers]}

    return answer


def script(**answers):
    """Answers by the stage of a debate, or else by the model's name."""

    def answer(call):
        chosen = answers.get(call.model, NOTHING) if stage(call) == "review" else answers[stage(call)]
        return chosen(call) if callable(chosen) else chosen

    return answer


def panel(*names):
    return "--with", ",".join(name if name == "builtin" else f"openai:{name}" for name in names)


def set_user_settings(text):
    home = Path(os.environ["REVIEWLAB_HOME"])
    home.mkdir(exist_ok=True)
    (home / "settings.toml").write_text(text)


def modules(count, lines=150):
    """Files of about 3,000 estimated tokens each."""
    return {
        f"part{file}.py": "".join(f"value_{file}_{line} = {line}\n" for line in range(lines)) for file in range(count)
    }


def files_in(call):
    return re.findall(r'^# File "(.*?)"', call.prompt, re.MULTILINE)
