"""Lists, maps, beans and string builders: what a method puts in, and what it takes out."""

from reviewlab.analysis.taint.values import (
    ANY,
    HOLE,
    KEYS,
    MAX_PARTS,
    UNKNOWN,
    Key,
    Value,
    concatenate,
    derive,
    join,
    join_all,
    sequence,
)
from reviewlab.core.patterns import Pattern

_LISTS = {
    "builtins.list", "builtins.tuple", "builtins.set", "builtins.sorted", "builtins.Set", "deque", "ArrayList",
    "LinkedList", "Vector", "HashSet",
}  # fmt: skip
_MAPS = {
    "builtins.dict", "builtins.Map", "OrderedDict", "HashMap", "LinkedHashMap", "TreeMap", "Hashtable",
    "ConcurrentHashMap",
}  # fmt: skip
_BUILDERS = {"StringBuilder", "StringBuffer", "StringWriter", "StringJoiner", "StringIO", "BytesIO"}
_LISTING = ("List.of", "Set.of", "Arrays.asList", "Collections.singletonList")
_PUTS = {"put", "set", "setProperty", "setAttribute", "setdefault", "putIfAbsent"}
_GETS = {"get", "pop", "remove", "getOrDefault", "getProperty", "getAttribute"}
_REORDERS = {
    "sort",
    "reverse",
    "remove",
    "pop",
    "poll",
    "shift",
    "insert",
    "add",
    "addFirst",
    "unshift",
    "set",
    "clear",
}
_VIEWS = {"keys": "keys", "keySet": "keys", "values": "values", "items": "pairs", "entries": "pairs"}
_BEAN = Pattern(r"([gs]et)([A-Z]\w*)")


def create(path: str, args: list[Value], keywords: dict[str, Value]) -> Value | None:
    """The container that a call to `path` makes, if it makes one."""
    owner, _, name = path.rpartition(".")
    name = path if owner == "builtins" else name
    first = args[0] if args and not isinstance(args[0].constant, int) else None  # a number is a capacity
    if path.endswith(_LISTING):
        return args[0] if len(args) == 1 and args[0].shape == "list" else sequence(args)
    if name == "builtins.append" and first:
        return concatenate_lists(first._replace(shape="list"), sequence(args[1:]))
    if name in _LISTS:
        is_kept = first and first.shape == "list" and name != "builtins.sorted"
        return sequence([]) if not first else first if is_kept else repeat(iterate(first))
    if owner.endswith("Object") and first and name in _VIEWS:
        return _view(first, _VIEWS[name])
    if name in _MAPS or path.endswith(("Object.assign", "Object.fromEntries")):
        result = Value(shape="map")
        for given in args:
            result = merge(result, given)
        for keyword, value in keywords.items():
            result = put(result, (keyword,), value)
        return result
    if path.endswith("Map.of"):
        pairs = zip(args[::2], args[1::2], strict=False)
        return Value(shape="map", entries={make_key([key]) or ANY: value.nest() for key, value in pairs})
    return concatenate([first] if first else []).widen() if name in _BUILDERS else None


def make_key(values: list[Value]) -> Key | None:
    return tuple(value.constant for value in values) if values and all(value.is_constant for value in values) else None


def repeat(element: Value) -> Value:
    """A list of any number of such elements."""
    return Value(shape="list", entries={ANY: element.widen().nest()})


def pick_element(value: Value) -> Value:
    """Any one element of a list, or value of a map."""
    parts = [*value.items, *(entry for key, entry in value.entries.items() if key != KEYS)]
    is_whole = value.complete or (ANY in value.entries and not value.taints)
    return join_all(parts) if is_whole else Value(value.taints).add_taints(derive(parts).taints)


def pick_key(value: Value) -> Value:
    return Value(value.taints).add_taints(value.entries.get(KEYS, UNKNOWN).taints)


def iterate(value: Value) -> Value:
    """What a loop over it gives. Over a map, that is its keys."""
    return pick_key(value) if value.shape == "map" else pick_element(value)


def read(owner: Value, key: Key | None) -> Value:
    if key is None:
        return pick_element(owner).widen()
    if (position := _position(owner, key)) is not None:
        return owner.items[position]
    return owner.entries.get(key) or owner.entries.get(ANY, UNKNOWN).add_taints(owner.taints)


def put(owner: Value, key: Key | None, value: Value) -> Value:
    if key and (position := _position(owner, key)) is not None:
        return owner._replace(items=(*owner.items[:position], value.nest(), *owner.items[position + 1 :]))
    if key and owner.shape != "list" and (key in owner.entries or len(owner.entries) < MAX_PARTS):
        return owner._replace(entries={**owner.entries, key: value.nest()})
    # It may have gone anywhere. An object that is not known to be a container is left alone.
    if not owner.shape:
        return owner
    entries = {known: entry if known == KEYS else join(entry, value.nest()) for known, entry in owner.entries.items()}
    items = tuple(join(item, value.nest()) for item in owner.items)
    return owner._replace(items=items, complete=False, entries={ANY: value.widen().nest(), **entries})


def put_at(owner: Value, key: Value, value: Value) -> Value:
    """As `put`, for a key that may itself be input."""
    owner = put(owner, make_key([key]), value)
    if owner.shape != "map" or not key.all_taints:
        return owner
    return owner._replace(entries={**owner.entries, KEYS: derive([owner.entries.get(KEYS, UNKNOWN), key])})


def merge(mapping: Value, other: Value) -> Value:
    """A map with the entries of another map, or with a list of pairs."""
    if other.shape == "list":
        pair = pick_element(other)
        return put_at(mapping, read(pair, (0,)).widen(), read(pair, (1,)))
    entries = dict(list({**mapping.entries, **other.entries}.items())[:MAX_PARTS])
    for key in {KEYS, ANY} & mapping.entries.keys() & other.entries.keys():
        entries[key] = join(mapping.entries[key], other.entries[key])
    return mapping._replace(entries=entries).add_taints(other.taints)


def concatenate_lists(left: Value, right: Value) -> Value:
    if left.complete and right.complete and len(left.items) + len(right.items) <= MAX_PARTS:
        return left._replace(items=left.items + right.items)
    if left.complete and len(left.items) + len(right.items) <= MAX_PARTS:
        left, right = left._replace(items=left.items + right.items), right._replace(items=())
    rest = [pick_element(right), *filter(None, [left.entries.get(ANY)])]
    return left._replace(complete=False, entries={ANY: join_all(rest).widen().nest()})


def apply(owner: Value, method: str, args: list[Value]) -> tuple[Value, Value] | None:
    """The container afterwards and the method's result, or None if this is no method of a container."""
    if owner.shape == "list":
        return _on_list(owner, method, args)
    if owner.text is not None:
        return _on_builder(owner, method, args)
    if method in _VIEWS and not args and (owner.shape or owner.taints):
        return owner, _view(owner, _VIEWS[method])
    if method in _PUTS and len(args) > 1:
        return put_at(owner, *args) if len(args) == 2 else put(owner, make_key(args[:-1]), args[-1]), UNKNOWN
    if method in _GETS and args and (owner.shape or owner.entries):
        if (key := make_key(args)) in owner.entries:
            return owner, read(owner, key)
        return owner, join_all([read(owner, make_key(args[:1])), *args[1:]])
    if method in ("update", "putAll") and owner.shape:
        return merge(owner, join_all(args)), UNKNOWN
    return _on_bean(owner, method, args)


def _view(mapping: Value, kind: str) -> Value:
    key, value = pick_key(mapping).sanitise(["nosql"]), pick_element(mapping)
    return repeat({"keys": key, "values": value, "pairs": sequence([key, value])}[kind])


def _on_bean(owner: Value, method: str, args: list[Value]) -> tuple[Value, Value] | None:
    if not (match := _BEAN.fullmatch(method)):
        return None
    key = (match[2][0].lower() + match[2][1:],)
    if match[1] == "set" and len(args) == 1:
        return put(owner, key, args[0].widen()), UNKNOWN
    return (owner, owner.entries[key]) if not args and key in owner.entries else None


def _on_list(owner: Value, method: str, args: list[Value]) -> tuple[Value, Value] | None:
    if method == "push" or (method in ("append", "add", "addLast", "offer") and len(args) == 1):
        return concatenate_lists(owner, sequence(args)), UNKNOWN
    if method in ("extend", "addAll") and len(args) == 1:
        return concatenate_lists(owner, args[0]), UNKNOWN
    if method == "get":
        return owner, read(owner, make_key(args))
    if method == "concat":
        return owner, concatenate_lists(
            owner, args[0] if len(args) == 1 and args[0].shape == "list" else sequence(args)
        )
    if method in ("toArray", "stream", "toList"):
        return owner, owner
    at = _position(owner, make_key(args[:1]) or ()) if args else _position(owner, (-1,)) if method == "pop" else None
    if at is not None and method in ("pop", "remove"):
        return owner._replace(items=owner.items[:at] + owner.items[at + 1 :]), owner.items[at]
    if at is not None and method == "set":
        return put(owner, (at,), args[-1]), owner.items[at]
    if at is not None and method in ("insert", "add"):
        head = sequence([*owner.items[:at], args[-1]])
        return concatenate_lists(head, owner._replace(items=owner.items[at:])), UNKNOWN
    if method not in _REORDERS:
        return None
    after = repeat(join_all([pick_element(owner), *(arg for arg in args if arg.all_taints)]))
    return after, after if method in ("sort", "reverse") else pick_element(owner).widen()


def _on_builder(owner: Value, method: str, args: list[Value]) -> tuple[Value, Value] | None:
    if method in ("append", "write", "add", "WriteString") and args:
        after = concatenate([owner, args[0]]).widen()
    elif method == "insert" or (method == "replace" and len(args) == 3 and args[0].text is None):
        after = concatenate([Value(text=HOLE), owner, *args[-1:]])
    elif method == "setLength" and args and args[0].constant == 0:
        after = Value(text="")
    else:
        return None
    return after, after


def _position(owner: Value, key: Key) -> int | None:
    at = key[0] if len(key) == 1 else None
    if not isinstance(at, int):
        return None
    at += len(owner.items) if at < 0 and owner.complete else 0
    return at if 0 <= at < len(owner.items) else None
