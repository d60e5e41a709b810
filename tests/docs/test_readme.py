from tests.support.manual import blocks, walk

INVOICES = """\
from flask import abort, g

from app import app
from models import Invoice


@app.get("/invoices/<number>")
@login_required
def show(number):
    invoice = Invoice.query.get_or_404(number)
    if not g.user.has_permission("read", invoice):
        abort(403)
    return invoice.to_json()
"""
CHECK = '    if not g.user.has_permission("read", invoice):\n        abort(403)\n'


def test_the_output_shown_is_real(repo):
    repo.commit({"invoices.py": INVOICES})
    repo.commit({"invoices.py": INVOICES.replace(CHECK, "")})
    # The scripts are what runs this test, and tests/test_installing.py tries `scripts/run` in a new clone.
    printed = walk("README.md", repo.root, replace={"scripts/run": "reviewlab", "scripts/test": ":"})
    assert blocks("README.md")[1].code in printed
