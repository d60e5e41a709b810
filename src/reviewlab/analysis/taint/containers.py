"""Lists, maps, beans and string builders: what a method puts in, and what it takes out."""

import re

from reviewlab.analysis.taint.values import (
    HOLE,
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

_LISTS = {"builtins.list", "builtins.tuple", "builtins.set", "deque", "ArrayList", "LinkedList", "Vector", "HashSet"}
_MAPS = {"builtins.dict", "OrderedDict", "HashMap", "LinkedHashMap", "TreeMap", "Hashtable", "ConcurrentHashMap"}
_BUILDERS = {"StringBuilder", "StringBuffer", "StringWriter", "StringJoiner", "StringIO", "BytesIO"}
_LISTING = ("List.of", "Set.of", "Arrays.asList", "Collections.singletonList")
_PUTS = {"put", "set", "setProperty", "setAttribute", "setdefault", "putIfAbsent"}
_GETS = {"get", "pop", "remove", "getOrDefault", "getProperty", "getAttribute"}
_REORDERS = {"sort", "reverse", "remove", "pop", "poll", "insert", "add", "addFirst", "push", "set", "clear"}
_BEAN = re.compile(r"([gs]et)([A-Z]\w*)")


def create(path: str, args: list[Value], keywords: dict[str, Value]) -> Value | None:
    """The container that a call to `path` makes, if it makes one."""
    name = path if path.startswith("builtins.") else path.rpartition(".")[2]
    first = args[0] if args and not isinstance(args[0].constant, int) else None  # a number is a capacity
    if path.endswith(_LISTING):
        return args[0] if len(args) == 1 and args[0].shape == "list" else sequence(args)
    if name in _LISTS:
        return sequence([]) if not first else first if first.shape == "list" else forget_positions(first)
    if name in _MAPS:
        result = first if first and first.shape == "map" else derive(args)._replace(shape="map")
        for keyword, value in keywords.items():
            result = put(result, (keyword,), value)
        return result
    if name in _BUILDERS:
        return concatenate([first] if first else []).widen()
    return None


def make_key(values: list[Value]) -> Key | None:
    return tuple(value.constant for value in values) if values and all(value.is_constant for value in values) else None


def forget_positions(value: Value) -> Value:
    """A list with the same contents at unknown positions."""
    return Value(value.all_taints, value.names, shape="list")


def pick_element(value: Value) -> Value:
    """Any one element of a container."""
    return join_all(value.items) if value.complete else derive([value])


def read(owner: Value, key: Key | None) -> Value:
    if key is None:
        return pick_element(owner).widen()
    if (position := _position(owner, key)) is not None:
        return owner.items[position]
    return owner.entries.get(key) or Value(owner.taints)


def put(owner: Value, key: Key | None, value: Value) -> Value:
    if key and (position := _position(owner, key)) is not None:
        return owner._replace(items=(*owner.items[:position], value.flatten(), *owner.items[position + 1 :]))
    if key and (key in owner.entries or len(owner.entries) < MAX_PARTS):
        return owner._replace(entries={**owner.entries, key: value.flatten()})
    # It may have gone anywhere. An object that is not known to be a container is left alone.
    if not owner.shape:
        return owner
    items = tuple(join(item, value.flatten()) for item in owner.items)
    entries = {known: join(entry, value.flatten()) for known, entry in owner.entries.items()}
    return owner._replace(items=items, entries=entries).add_taints(value.all_taints)


def concatenate_lists(left: Value, right: Value) -> Value:
    """The concatenation of two lists."""
    if left.complete and len(left.items) + len(right.items) <= MAX_PARTS:
        return left._replace(items=left.items + right.items, complete=right.complete).add_taints(right.taints)
    return left._replace(complete=False).add_taints(right.all_taints)


def apply(owner: Value, method: str, args: list[Value]) -> tuple[Value, Value] | None:
    """The container afterwards and the method's result, or None if this is no method of a container."""
    if owner.shape == "list":
        return _on_list(owner, method, args)
    if owner.text is not None:
        return _on_builder(owner, method, args)
    if method in _PUTS and len(args) > 1:
        return put(owner, make_key(args[:-1]), args[-1]), UNKNOWN
    if method in _GETS and args and (owner.shape or owner.entries):
        if (key := make_key(args)) in owner.entries:
            return owner, read(owner, key)
        return owner, join_all([read(owner, make_key(args[:1])), *args[1:]])
    if method in ("update", "putAll") and owner.shape:
        return join(owner, join_all(args).widen()), UNKNOWN
    return _on_bean(owner, method, args)


def _on_bean(owner: Value, method: str, args: list[Value]) -> tuple[Value, Value] | None:
    if not (match := _BEAN.fullmatch(method)):
        return None
    key = (match[2][0].lower() + match[2][1:],)
    if match[1] == "set" and len(args) == 1:
        return put(owner, key, args[0].widen()), UNKNOWN
    return (owner, owner.entries[key]) if not args and key in owner.entries else None


def _on_list(owner: Value, method: str, args: list[Value]) -> tuple[Value, Value] | None:
    if method in ("append", "add", "addLast", "offer") and len(args) == 1:
        return concatenate_lists(owner, sequence(args)), UNKNOWN
    if method in ("extend", "addAll") and len(args) == 1:
        return concatenate_lists(owner, args[0]), UNKNOWN
    if method == "get":
        return owner, read(owner, make_key(args))
    if method == "toArray":
        return owner, owner
    at = _position(owner, make_key(args[:1]) or ()) if args else _position(owner, (-1,)) if method == "pop" else None
    if at is not None and method in ("pop", "remove"):
        return owner._replace(items=owner.items[:at] + owner.items[at + 1 :]), owner.items[at]
    if at is not None and method == "set":
        return put(owner, (at,), args[-1]), owner.items[at]
    if at is not None and method in ("insert", "add"):
        head = sequence([*owner.items[:at], args[-1]])
        return concatenate_lists(head, owner._replace(items=owner.items[at:])), UNKNOWN
    return (forget_positions(derive([owner, *args])), derive([owner])) if method in _REORDERS else None


def _on_builder(owner: Value, method: str, args: list[Value]) -> tuple[Value, Value] | None:
    if method in ("append", "write", "add") and args:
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
