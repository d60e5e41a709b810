"""One pair of twins, and short ways to play it."""

from dataclasses import replace

from reviewlab.core.case import Case, FileTexts, Label
from reviewlab.envs.review import ReviewEnvironment

PATH = "shop/orders.py"
BEFORE = """\
from shop.customers import find_customer


def receipt_address(order):
    return order.email
"""
SOUND = BEFORE.replace(
    "    return order.email\n",
    "    customer = find_customer(order)\n    return customer.email if customer else order.email\n",
)
FAULTY = BEFORE.replace("    return order.email\n", "    customer = find_customer(order)\n    return customer.email\n")
DEFECT = "find_customer returns None for a guest order, so customer.email raises AttributeError."
LABEL = Label(PATH, "new", 6, 6, "bug", "major", DEFECT)

CLEAN = Case(
    "one",
    {PATH: FileTexts(BEFORE, SOUND)},
    title="Send receipts to the account's address",
    issue_title="Receipts go to old addresses",
    issue_body="People who change their address still get receipts at the earlier one.",
    context={
        "shop/customers.py": "def find_customer(order):\n    return CUSTOMERS.get(order.customer_id)\n",
        "tools/palette.py": "def shade(colour):\n    return colour // 2\n",
        "README.md": "This shop takes orders.\n",
    },
    decision="approve",
    twin="two",
)
BUGGY = replace(
    CLEAN, id="two", twin="one", files={PATH: FileTexts(BEFORE, FAULTY)}, decision="reject", labels=(LABEL,)
)


def act(action_type, **fields):
    return {"action_type": action_type, **fields}


def comment(text=DEFECT, **changed):
    return act("comment", **{"text": text, "path": PATH, "line": 6, "category": "bug"} | changed)


READ = [act("inspect_diff", path=PATH), act("inspect_file", path=PATH)]
APPROVE, REJECT, ESCALATE = map(act, ("approve", "reject", "escalate"))


def play(case, *actions, twin=None):
    environment = ReviewEnvironment([case, twin] if twin else [case])
    environment.reset(case.id)
    return [environment.step(action) for action in actions]


def ending(case, *actions):
    return play(case, *actions)[-1].info


def score(case, *actions):
    return ending(case, *actions)["score"]
