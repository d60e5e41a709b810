"""The rule `unknown-member`, for the many values whose class the type checker does not know."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_overwritten, list_handlers_around
from reviewlab.core.project import Tree
from reviewlab.core.text import is_one_slip_from
from reviewlab.rules.example import Example, new_file
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, Hit, ProjectContext, ProjectRule, limit_suspects, quote

_SHORTEST, _LONG = 5, 8
_OFTEN = 3
_MAX_SUSPECTS, _MAX_FILES = 10, 100  # a suspect costs a search of the project, and reading the files that it finds
_BUILT_IN = {name for kind in (str, bytes, list, dict, set) for name in dir(kind) if name[0] != "_"}
# A bare name, or a member that is assigned: plainly, with an annotation, among several, or by `as` or `for`.
_MENTION = r"(?m){0}(?<![.\w]{0})\b|\.{0} *=(?!=)|^ *[\w.]+\.{0}: *\S|\.{0}\b[\w., *]*[])]? = |\b(as|for) [\w.]+\.{0}\b"
_DEFINITION = r"(?m)\b(def|class) {0}\b|\b(self|cls)\.{0} *[:=](?!=)|^ *{0} *[:=] "


class _Suspect(NamedTuple):
    """A member that only this change names. `receiver` is the last name of what it is read from."""

    name: str
    receiver: str
    path: str
    line: int
    exemption: str


def _collect(context: FileContext) -> Iterator[_Suspect]:
    version = context.new
    reads = (read for pair in context.pairs if pair.after for read in pair.after.find(n.Attribute))
    added = (read for read in reads if read.end_line in context.file.added and not is_overwritten(read))
    named = {read.name: read for read in reversed(list(added)) if len(read.name) >= _SHORTEST}
    for name, read in limit_suspects(named.items()):
        if name in _BUILT_IN or name.startswith("__") or _mentions(context.file.before or "", name):
            continue
        # A mention of any other kind may define it, or test for it.
        is_only_read = not re.search(_MENTION.format(name), version.document.text)
        if is_only_read and not _is_of_a_dependency(read, version):
            receiver = "" if isinstance(read.owner, n.Call) else n.last_name(read.owner)
            yield _Suspect(name, receiver, context.path, read.end_line, find_exemption(_EXEMPTIONS, read))


def _is_of_a_dependency(read: n.Attribute, version: ParsedFile) -> bool:
    root = n.dotted(read.owner).partition(".")[0]
    imports = (one for one in version.document.imports if one.alias.partition(".")[0] == root)
    return any(version.symbols.resolve_module(one.module).external_name for one in imports)


def _check(suspects: list[_Suspect], context: ProjectContext) -> Iterator[Hit]:
    tree = context.project.head
    # Most are defined by the change itself, which spares the search.
    texts = {file.path: file.after or "" for file in context.change.files if file.path.endswith(".py")}
    if not (suspects := _drop_known(suspects[: _MAX_SUSPECTS**2], texts)):
        return
    texts |= _read_with(tree, [suspect.name for suspect in suspects], limit=None)
    for name, receiver, path, line, exemption in _drop_known(suspects, texts)[:_MAX_SUSPECTS]:
        if meant := _find_built_in(name) or _find_own(name, receiver, texts[path], tree):
            title = f"Nothing in the project defines {quote(name)}; {quote(meant)} may be meant"
            yield Hit(path, "new", line, line, title, f"{receiver}.{name}", name, exemption=exemption)


def _drop_known(suspects: list[_Suspect], texts: dict[str, str]) -> list[_Suspect]:
    return [one for one in suspects if not any(_mentions(texts[path], one.name) for path in texts.keys() - {one.path})]


def _mentions(text: str, name: str) -> bool:
    return name in text and re.search(rf"{name}(?<!\w{name})\b", text) is not None


def _read_with(tree: Tree, words: list[str], limit: int | None = _MAX_FILES) -> dict[str, str]:
    return {path: tree.read(path) or "" for path in tree.paths_with(words, ("py", "pyi"))[:limit]}


def _find_built_in(name: str) -> str:
    return next((one for one in sorted(_BUILT_IN) if one[0] == name[0] and _is_slip(name, one)), "")


def _find_own(name: str, receiver: str, text: str, tree: Tree) -> str:
    """A member like this one that the project defines or often uses, and reads from a receiver of the same name."""
    if not receiver:
        return ""
    is_own = receiver in ("self", "cls")
    texts = [text] if is_own else [text, *_read_with(tree, [receiver]).values()]
    used = rf"{receiver}(?<!\w{receiver})\.(\w+)" + (r"|\bdef (\w+)\((?:self|cls)" if is_own else "")
    members = Counter(found[found.lastindex or 0] for content in texts for found in re.finditer(used, content))
    for member in sorted(member for member in members if _is_like(name, member, is_private=is_own and name[0] == "_")):
        if members[member] >= _OFTEN and _is_slip_inside_word(name, member):
            return member
        if any(re.search(_DEFINITION.format(member), content) for content in _read_with(tree, [member]).values()):
            return member
    return ""


def _is_slip(name: str, other: str) -> bool:
    """Names that differ in number, case, privacy, a digit or `get` and `set` are often two real members."""
    plain = [re.sub(r"^_*[gs]et|[\d_]|s$", "", one.lower()) for one in (name, other)]
    return plain[0] != plain[1] and is_one_slip_from(name, other)


def _is_slip_inside_word(name: str, other: str) -> bool:
    """A library's own pairs are short, or differ at a word's edge: `set_xlabel` and `set_ylabel`."""
    at = next((at for at, letter in enumerate(name) if letter != other[at : at + 1]), 0)
    is_inside = at > 1 and all(re.fullmatch("[a-z]{3}", one[at - 1 : at + 2]) for one in (name, other))
    return len(name) >= _LONG and is_inside and _is_slip(name, other) and name[at - 3 : at] not in ("get", "set")


def _is_like(name: str, other: str, *, is_private: bool) -> bool:
    """Whether they are a slip apart, or have their words in another order, or one of them cut short."""
    words, others = name.split("_"), other.split("_")
    if name == other or len(words) != len(others):
        return False
    if _is_slip(name, other) or (sorted(words) == sorted(others) and name.strip("_") != other.strip("_")):
        return True
    pairs = [sorted(pair, key=len) for pair in zip(words, others, strict=True) if pair[0] != pair[1]]
    if len(pairs) != 1 or len(words) < 2:
        return False
    short, long = pairs[0]
    is_cut = long.startswith(short) and not re.fullmatch(r".|e[sdr]|ing", long.removeprefix(short))
    # A dependency's private members are seldom used, so a looser likeness will do.
    return (is_private and len(words) > 3) or (len(short) > 2 and is_cut)


_EXEMPTIONS: list[Exemption[n.Attribute]] = [
    Exemption(
        "absence-expected",
        "a handler around it expects the member to be missing",
        lambda read: any("AttributeError" in handler.types for handler in list_handlers_around(read)),
        new_file("app.py", "def add(tags):", "    try:", "        tags.apend(1)", "    except AttributeError: ..."),
    )
]

_CART = {
    "cart.py": "class Cart:\n    def add_line(self): ...\n    def find_pos(self): ...",
    "web.py": "def buy(cart):\n    cart.add_line()\n    cart.find_pos()\n    cart.get_total()",
}
_PAGE = " from ui import Window\n class Page(Window):\n     def _on_load_done(self): ...\n     def show(self):\n"

RULE = ProjectRule(
    name="unknown-member",
    summary="Code reads a member that nothing in the project defines, and that is nearly the name of a known one.",
    reason="Unless a dependency has this very name, Python raises `AttributeError` as soon as this line runs.",
    advice="Fix the member's name, or define it.",
    confidence=0.8,
    languages=("Python",),
    needs_whole_file=True,
    exemptions=_EXEMPTIONS,
    defers_to=("missing-attribute", "misspelt-name", "caller-left-behind"),
    collect=_collect,
    check=_check,
    bad=[
        Example({"app.py": " def show(row):\n" + "     row.created_at\n" * 3 + "+    row.creoted_at  <- minor"}),
        new_file("app.py", "def is_link(text):", '    return text.startwith("http")  <- minor'),
        Example({**_CART, "app.py": "+def fill(shop):\n+    shop.cart.line_add()  <- minor"}),
        Example({**_CART, "app.py": "+def fill(cart):\n+    cart.find_position()  <- minor"}),
        Example({"page.py": f"{_PAGE}+        self._on_load_ended()  <- minor"}),
    ],
    near_misses=[
        new_file(
            "app.py",
            "class Cart:",
            "    def __init__(self):",
            "        self.line_count: int = 0",
            "        self.count_line, self.paid = 0, 0",
            "        self.line_counter = self.line_count + self.count_line",
        ),
        Example({**_CART, "app.py": "+def fill(cart):\n+    cart.add_lines()\n+    cart.get_totel()"}),
        Example({**_CART, "app.py": "+def fill(sheet):\n+    sheet.line_add()"}),
        Example({**_CART, "app.py": "+def fill(cart):\n+    cart.line_add()", "old.py": "def line_add(): ..."}),
        new_file("app.py", "import rope", "rope.startwith()"),
    ],
)
