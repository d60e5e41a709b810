"""The exemptions that the rules about lost checks share, the cheapest to decide first."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption
from reviewlab.rules.stated_intent import STATED_INTENT

if TYPE_CHECKING:
    from reviewlab.analysis.guards.losses import Loss


def _ask(question: str) -> Callable[["Loss"], object]:
    """A function of `analysis.guards`, which is imported only once a check has been lost."""
    return lambda loss: resolve_name(f"reviewlab.analysis.guards.{question}")(loss)


LOSS_EXEMPTIONS: list[Exemption["Loss"]] = [
    Exemption(
        "platform-test",
        "it tested the interpreter's version or the build's mode, and no input",
        _ask("intent:is_about_the_platform"),
        Example({"text.py": """
             def read(data):
            -    if sys.version_info < (3,):
            -        data = data.decode()
                 return parse(data)
        """}),
    ),
    Exemption(
        "returned-directly",
        "the error that it passed on is now returned directly",
        _ask("intent:is_returned_directly"),
        Example({"page.go": """
             package web
             func show(w Writer) error {
            -    page := load(1)
            +    page := load(2)
            -    err := write(w, page)
            -    if err != nil {
            -        return err
            -    }
                 w.SetType("text/html")
            -    return nil
            +    return write(w, page)
             }
        """}),
    ),
    Exemption(
        "tested-another-way",
        "a new test of the same value stands in its place",
        _ask("rechecks:is_tested_another_way"),
        Example({"ring.py": """
             def at(ring, index):
            -    if index >= len(ring.items):
            +    if index >= ring.capacity:
                     raise IndexError(index)
                 return ring.items[index]
        """}),
    ),
    Exemption(
        "test-replaced",
        "the change wrote another condition or operation in its place, or other code for all that came after it",
        _ask("intent:is_replaced"),
        Example({"drafts.py": """
             def save(draft, history):
            -    if draft.pk is None:
            +    if history.is_empty:
                     history.start(draft)
                 draft.write()
        """}),
    ),
    Exemption(
        "read-optionally",
        "the code that it guarded reads the value through `?.`",
        _ask("intent:is_needless"),
        Example({"totals.js": """
             function show(rows, view) {
            -  if (rows.length > 0) {
                 view.total = rows[0]?.count;
            -  }
             }
        """}),
    ),
    Exemption(
        "contract-changed",
        "the function now gives another type, or tests the value inside another parameter",
        _ask("intent:has_another_contract"),
        Example({"dates.py": """
            -def start(event) -> Sequence:
            +def start(event) -> Iterator:
            -    if event.is_draft:
            -        event.load()
                 return event.dates
        """}),
    ),
    Exemption(
        "now-caught",
        "a new handler around the use catches what that input raises",
        _ask("rechecks:is_caught"),
        Example({"prices.py": """
             def price(prices, item):
            -    if item not in prices:
            -        return 0
            -    return prices[item]
            +    try:
            +        return prices[item]
            +    except KeyError:
            +        return 0
        """}),
    ),
    Exemption(
        "value-dropped",
        "the function no longer uses the value that it tested",
        _ask("origins:is_dropped"),
        Example({"orders.py": """
             def place(order):
            -    if order.coupon is None:
            -        return
            -    redeem(order.coupon)
                 ship(order.items)
        """}),
    ),
    Exemption(
        "test-moved",
        "the change tests the same value somewhere else",
        _ask("intent:has_moved"),
        Example({"feeds.py": """
             def parse(feed):
            -    if feed.url.startswith("//"):
            -        feed.add_scheme()
                 return read(feed)
             def add(feed, feeds):
            +    if feed.url.startswith("//"):
            +        feed.add_scheme()
                 feeds.append(feed)
        """}),
    ),
    Exemption(
        "rework",
        "it went as part of a larger change, and nothing shows that the input can still arrive and fail",
        _ask("intent:is_part_of_a_rework"),
        Example({
            "urls.py": """
                 def absolute(url):
                -    if url.startswith("//"):
                -        url = "https:" + url
                     return parse(url)
            """,
            "tests/test_urls.py": """
                 def test_absolute():
                -    assert absolute("//a").scheme == "https"
                +    assert absolute("//a").scheme == ""
            """,
        }),
    ),
    Exemption(
        "case-deleted",
        "the change deletes a parameter, field, constant or function that it read, so the case cannot arrive",
        _ask("origins:is_undeclared"),
        Example({"Units.java": """
             class Units {
                 static final int MINUTE = 1;
            -    static final int HOUR = 2;
                 int seconds(int unit) {
                     switch (unit) {
                         case MINUTE: return 60;
            -            case HOUR: return 3600;
                         default: return 1;
                     }
                 }
             }
        """}),
    ),
    Exemption(
        "value-changed",
        "the value that it tested now has another source or type",
        _ask("origins:has_another_origin"),
        Example({"posts.py": """
            -def tag(post, names=None):
            -    if names is None:
            -        names = []
            +def tag(post, names=()):
                 for name in names:
                     post.add(name)
        """}),
    ),
    Exemption(
        "checked-by-callee",
        "a function that is given the value tests it, or is newly called and cannot be read",
        _ask("rechecks:is_checked_by_callee"),
        Example({"users.py": """
             def known(person):
                 if person is None:
                     raise LookupError
             def display_name(users, key):
                 user = users.get(key)
            -    if user is None:
            -        raise LookupError
            +    known(user)
                 return user.name
        """}),
    ),
    Exemption(
        "checked-by-callers",
        "every caller keeps that input out, or does what the branch did",
        _ask("rechecks:is_checked_by_callers"),
        Example({"carts.py": """
             def first(items):
            -    if not items:
            -        return None
                 return items[0]
             def show(cart):
                 if len(cart.lines) > 0:
                     draw(first(cart.lines))
        """}),
    ),
]  # fmt: skip
EXEMPTIONS: tuple[Exemption[Any], ...] = (*LOSS_EXEMPTIONS, *STATED_INTENT)
