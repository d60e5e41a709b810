import pytest

from reviewlab.core.change import Change
from reviewlab.core.diff import parse_diff
from reviewlab.core.project import Project
from reviewlab.git.changes import one_commit, read_unmerged_work
from reviewlab.git.repository import Repository
from reviewlab.retrieval.gather import gather_evidence

STEPS = "".join(f"    total += {number}\n" for number in range(8))
PRICES = f"""from shop.rounding import round_cents
from shop.tax import tax_rate


def gross_price(net, country):
    total = net * tax_rate(country)
{STEPS}    return total
"""
EDITED = PRICES.replace("return total", "return round_cents(total)")
SHOP = {
    "shop/__init__.py": "",
    "shop/prices.py": PRICES,
    "shop/rounding.py": "def round_cents(amount):\n    return round(amount, 2)\n",
    "shop/tax.py": "def tax_rate(country):\n    return 1.2\n",
    "shop/cart.py": "from .prices import gross_price as gross\n\n\ndef total(net):\n    return gross(net, 'de')\n",
    "tests/test_prices.py": "from shop import prices\n\n\ndef test_it():\n    assert prices.gross_price(1, 'de')\n",
    "other/rounding.py": "def round_cents(amount):\n    return amount\n",
    "other/prices.py": "def gross_price():\n    return 0\n\n\ndef show():\n    return gross_price()\n",
    "shop/notes.py": "from shop.prices import gross_price\n\n# gross_price(1)\nHELP = 'gross_price(1)'\n",
}


def gathered(repo, before, after, **options):
    repo.commit(before)
    repo.commit(after)
    with Repository(repo.root) as repository:
        return gather_evidence(*one_commit(repository, "HEAD", lambda _: True), **options)


def places(pieces):
    return [(piece.role, piece.evidence.path) for piece in pieces]


def test_a_changed_function_gets_its_body_definitions_callers_and_tests_and_no_namesake(repo):
    pieces = gathered(repo, SHOP, {"shop/prices.py": EDITED})["shop/prices.py"]

    assert places(pieces) == [
        ("body", "shop/prices.py"),
        ("definition", "shop/rounding.py"),
        ("caller", "shop/cart.py"),
        ("definition", "shop/tax.py"),
        ("test", "tests/test_prices.py"),
    ]
    for evidence in (piece.evidence for piece in pieces):
        lines = (repo.root / evidence.path).read_text().splitlines()
        assert evidence.text == "\n".join(lines[evidence.start_line - 1 : evidence.end_line])


@pytest.mark.parametrize(
    ("changed", "files"),
    [
        pytest.param(
            "src/main/java/a/Price.java",
            {
                "src/main/java/a/Price.java": "package a;\nimport b.Money;\nclass Price {\n"
                "  int gross(int net) {\n    return Money.round(OLD);\n  }\n}\n",
                "src/main/java/b/Money.java": "package b;\nclass Money {\n"
                "  static int round(int a, int b) { return 0; }\n  static int round(int wanted) { return 1; }\n}\n",
                "src/main/java/a/Cart.java": "package a;\nclass Cart {\n  int sum(Price p) { return p.gross(1); }\n}\n",
                "src/test/java/a/PriceTest.java": "package a;\nclass PriceTest {\n"
                "  void adds() {\n    Price price = new Price();\n    price.gross(1);\n  }\n}\n",
                "src/main/java/c/Pay.java": "package c;\nclass Pay {\n  int sum(Wage w) { return w.gross(1); }\n}\n",
            },
            id="java",
        ),
        pytest.param(
            "src/price.ts",
            {
                "src/price.ts": "import { round } from './money/index.js'\nexport const gross = () => round(OLD)\n",
                "src/money/index.ts": "export function round(wanted: number) {\n  return 1\n}\n",
                "src/ui/cart.ts": "import { gross } from '../price'\nexport function sum() {\n  return gross()\n}\n",
                "src/price.test.ts": "import { gross } from './price'\nit('adds', () => {\n  gross()\n})\n",
                "src/pay.ts": "import { gross } from 'wages'\nexport const pay = gross()\n",
            },
            id="typescript",
        ),
        pytest.param(
            "price/price.go",
            {
                "price/price.go": 'package price\nimport "x.test/shop/money"\n'
                "func Gross() int {\n\treturn money.Round(OLD)\n}\n",
                "money/round.go": "package money\nfunc Round(wanted int) int { return 1 }\n",
                "cart/cart.go": 'package cart\nimport "x.test/shop/price"\nfunc Sum() int { return price.Gross() }\n',
                "price/price_test.go": "package price\nfunc TestGross() { Gross() }\n",
                "pay/pay.go": 'package pay\nimport "x.test/wages"\nfunc Pay() int { return wages.Gross() }\n',
            },
            id="go",
        ),
    ],
)
def test_names_are_followed_through_each_languages_imports(repo, changed, files):
    pieces = gathered(repo, files, {changed: files[changed].replace("OLD", "1")})[changed]

    _, definition, caller, test, _ = files
    assert sorted(places(pieces)) == [("caller", caller), ("definition", definition), ("test", test)]
    assert "wanted" in next(piece.evidence.text for piece in pieces if piece.role == "definition")


def test_a_long_caller_is_cut_to_the_call_and_named_by_its_signature(repo):
    cart = f"from shop.prices import gross_price\n\n\ndef pay(\n    total,\n):\n{STEPS * 3}    gross_price(1, 'de')\n"
    pieces = gathered(repo, SHOP | {"shop/cart.py": cart}, {"shop/prices.py": EDITED})["shop/prices.py"]

    caller = next(piece.evidence for piece in pieces if piece.role == "caller")
    assert caller.note == "caller of `gross_price`, in `def pay( total, )`"
    assert (caller.start_line, caller.end_line) == (28, 31)


def test_a_long_body_comes_whole_in_parts_with_the_nearest_first(repo):
    before = f"def long(total):\n{STEPS * 20}    return 1\n"
    pieces = gathered(repo, {"a.py": before}, {"a.py": before.replace("return 1", "return 2")})["a.py"]

    assert [(piece.evidence.start_line, piece.evidence.end_line) for piece in pieces] == [
        (121, 160),
        (81, 120),
        (41, 80),
        (1, 40),
    ]


@pytest.mark.parametrize("after", [None, "RATE = 1\n"])
def test_what_still_calls_a_removed_function_is_found(repo, after):
    pieces = gathered(repo, SHOP, {"shop/tax.py": after})["shop/tax.py"]

    assert [(piece.evidence.path, piece.evidence.note) for piece in pieces] == [
        ("shop/prices.py", "caller of the removed `tax_rate`")
    ]


def test_a_constructor_is_used_where_its_class_is_called(repo):
    cart = "class Cart:\n    def __init__(self):\n        self.size = 0\n"
    user = "from cart import Cart\n\n\ndef show(cart: Cart):\n    pass\n\n\ndef make():\n    return Cart()\n"
    pieces = gathered(repo, {"cart.py": cart, "user.py": user}, {"cart.py": cart.replace("0", "1")})["cart.py"]

    assert [piece.evidence.text for piece in pieces] == ["def make():\n    return Cart()"]


def test_similar_code_is_found_by_the_words_of_its_identifiers(repo):
    twin = "def reopen(socket):\n    socket.drainPendingFrames(socket.backoffMillis)\n"
    fresh = "def reconnect(link):\n    link.drain_pending_frames(link.backoff_millis)\n"
    pieces = gathered(repo, SHOP | {"net/old.py": twin}, {"net/new.py": fresh})["net/new.py"]

    assert places(pieces) == [("similar", "net/old.py")]


def test_excluded_and_ignored_files_give_nothing_and_secrets_are_masked(repo):
    rounding = "def round_cents(amount):\n    password = 'k8Zq2vLw9x'\n    return amount\n"
    repo.commit(SHOP | {"shop/rounding.py": rounding, ".gitignore": "local.py\n"})
    repo.write({"shop/prices.py": EDITED, "shop/local.py": SHOP["shop/cart.py"]})
    with Repository(repo.root) as repository:
        change, project = read_unmerged_work(repository, None, lambda _: True)
        pieces = gather_evidence(change, project, is_excluded=lambda path: path == "shop/cart.py")["shop/prices.py"]

    assert "caller" not in [piece.role for piece in pieces]
    assert "password = '[masked]'" in pieces[1].evidence.text


def test_a_file_known_only_by_its_hunks_is_not_explained_from_another_version():
    diff = b"--- a/shop/prices.py\n+++ b/shop/prices.py\n@@ -8 +8,2 @@\n other\n+text\n"
    change = Change(tuple(parse_diff(diff)))

    assert gather_evidence(change, Project.of(change, SHOP)) == {"shop/prices.py": []}


@pytest.mark.parametrize("path", ["hono-base.ts", "a b.c.ts", "index.ts", "caf\udce9.ts"])
def test_any_file_name_will_do(path):
    before = "export const $get = () => 1\n" + "\n" * 9 + "export const all = () => $get() + 1\n"
    change = Change.from_texts({path: (before, before.replace("=> 1", "=> 2"))})

    assert [piece.evidence.note for piece in gather_evidence(change, Project.of(change))[path]] == ["caller of `$get`"]


def test_evidence_is_the_same_cold_warm_and_beside_other_projects(monkeypatch, tmp_path):
    change = Change.from_texts({"shop/prices.py": (PRICES, EDITED), "README.md": ("a\n", "b\n")})
    project = Project.of(change, SHOP)
    cold = gather_evidence(change, project)
    monkeypatch.setenv("REVIEWLAB_HOME", str(tmp_path))
    noise = {f"copy{number}/{path}": f"{text}\n# {number}\n" for path, text in SHOP.items() for number in range(5)}
    gather_evidence(change, Project.of(change, noise | dict(reversed(SHOP.items()))))

    assert gather_evidence(change, project) == cold
    assert len(cold["shop/prices.py"]) == 5
    assert cold["README.md"] == []


def test_a_method_called_on_a_changed_line_is_found_by_its_receivers_type(repo):
    files = {
        "store.py": "class Disk:\n    def put(self):\n        pass\n\n\ndef connect() -> Disk:\n    return Disk()\n",
        "queue_.py": "class Queue:\n    def put(self):\n        return 2\n",
        "job.py": "from store import connect\n\n\ndef run():\n    target = connect()\n    return OLD\n",
    }
    pieces = gathered(repo, files, {"job.py": files["job.py"].replace("OLD", "target.put()")})["job.py"]

    assert [piece.evidence.note for piece in pieces] == ["definition of `Disk.put`", "definition of `connect`"]
