"""Library calls that build or rewrite text, and what is left of input afterwards."""

import re

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint import containers, guards
from reviewlab.analysis.taint.formats import apply_format
from reviewlab.analysis.taint.frame import Frame, Invocation
from reviewlab.analysis.taint.values import HOLE, UNKNOWN, Value, concatenate, derive
from reviewlab.core.patterns import Pattern

_KEEP_TEXT = {
    "str", "string", "String", "toString", "valueOf", "getvalue", "strip", "trim", "TrimSpace", "encode", "decode",
    "dedent",
}  # fmt: skip
_MAKE_TEXT = {"hex", "hexdigest", "toHexString", "encodeToString", "join", "Join", "toLowerCase", "toUpperCase"}
_FORMAT_METHODS = {"format": "{", "format_map": "{", "formatted": "%", "substitute": "$", "safe_substitute": "$"}
_REPLACING = {"replace", "replaceAll", "sub", "Replace", "ReplaceAll", "ReplaceAllString"}
_ALLOW_LIST = Pattern(r"\(?(\[\^|\\W|\\D)")


def apply(frame: Frame, call: Invocation) -> Value | None:
    """The result of a call that is known to keep input as it is, or to change it in a known way; None for others."""
    name, receiver, args, models = call.node.name, call.receiver, call.args, frame.run.models
    if models.formatters.find(call.names) and args:
        at = next((at for at, arg in enumerate(args[:2]) if arg.text is not None), 0)
        return apply_format(args[at], args[at + 1 :], {}, "{" if "MessageFormat" in call.names[0] else "%")
    # A format that is not in sight may be a constant of another module.
    is_constant = call.node.receiver and n.last_name(call.node.receiver).isupper()
    if name in _FORMAT_METHODS and (receiver.text is not None or is_constant):
        return apply_format(receiver, args, call.keywords, _FORMAT_METHODS[name])
    if not (models.passes.find(call.names) or receiver.text is not None):
        return None
    if name in ("join", "Join") and (listed := next((one for one in (receiver, *args) if one.shape == "list"), None)):
        separator = next((one for one in (receiver, *args) if one.text is not None), Value(text=","))
        parts = listed.items if listed.complete else (*listed.items, containers.pick_element(listed))
        return concatenate([piece for part in parts for piece in (separator, part)][1:]).widen()
    if name == "concat" and receiver.text is not None:
        return concatenate([receiver, *args])
    operands = [containers.iterate(one) if name == "join" and one.shape else one for one in (receiver, *call.inputs)]
    value = derive(operands)
    if name in _REPLACING and len(args) > 1:
        value = _replace(frame, call, value)
        is_inserted = args[-1 if name != "Replace" else -2].all_taints and not derive([receiver, args[0]]).taints
        value = concatenate([UNKNOWN, value]) if is_inserted and name != "sub" else value
    value = name_result(call, normalise(frame, call, value))
    # A path's methods mostly give a path again.
    return (value if value.text is None else value.sanitise(["nosql"])).add_names(*receiver.names[:2])


def normalise(frame: Frame, call: Invocation, value: Value) -> Value:
    """Marks a path from which the call takes each `..`. One that starts at the root cannot then climb above it."""
    name = call.node.name
    if not frame.run.models.normalisers.find(call.names) or (frame.support.resolve_joins_paths and name == "resolve"):
        return value
    is_rooted = bool(call.args) and call.args[0].text in ("/", f"/{HOLE}") and name != "resolve"
    return value.sanitise([guards.NORMALISED, *["path"] * is_rooted])


def _replace(frame: Frame, call: Invocation, value: Value) -> Value:
    """What is left once a replacement has taken some text out."""
    name, args = call.node.name, call.args
    is_compiled = name in ("sub", "ReplaceAllString") and (len(args) == 2 or call.receiver.text is not None)
    sought = call.receiver if is_compiled else args[1] if name.istitle() or name == "ReplaceAll" else args[0]
    removed, doubt = sought.text if is_compiled else sought.constant, f"`{name}` may make it safe"
    if not isinstance(removed, str):
        return value if sought.is_untrusted else value.mark_uncertain(doubt)
    is_literal = "RegExp" in sought.names
    if (
        frame.support.replaces_once
        and name == "replace"
        and "g" not in call.node.args[0].text.rpartition("/")[2] * is_literal
    ):
        return value
    is_pattern = (
        is_literal or is_compiled or name == "sub" or (name == "replaceAll" and not frame.support.replaces_once)
    )
    if is_pattern and _ALLOW_LIST.match(removed):
        # What lets dots and slashes through still lets a path climb.
        kept_safe = {"sql", "nosql", "shell", "code", "html", "xpath", "ldap"}
        return value.sanitise(kept_safe) if "/" in removed and "." in removed else value.untaint()
    if re.search(r"(?<!\\)[a-z]{3}", removed):
        return value  # taking out a list of bad words leaves other ways to do harm
    signs = set(removed[1:-1]) if is_pattern and removed.startswith("[") else {removed.replace("\\", "")}
    # Taking `../` out of `....//` puts one together again.
    kinds = [kind for sign in signs - {"../", "/.."} for kind in guards.kinds_safe_without(sign)]
    return value.sanitise(kinds) if kinds or not is_pattern or "../" in signs else value.mark_uncertain(doubt)


def take_last_part(whole: n.Node | None, part: Value) -> Value:
    """The last part of a text that was split, which cannot hold what it was split at."""
    is_split = isinstance(whole, n.Call) and "split" in whole.name.lower()
    signs = (arg.value for arg in whole.children if isinstance(arg, n.Literal)) if whole and is_split else ()
    return part.sanitise([kind for sign in signs for kind in guards.kinds_safe_without(sign)])


def name_result(call: Invocation, value: Value) -> Value:
    """A call's result, with the call's names and what is known of its text."""
    name, text = call.node.name, None
    if name in _KEEP_TEXT:
        text = next((value.text for value in (call.receiver, *call.args[:1]) if value.text is not None), HOLE)
    elif name in ("compile", "MustCompile", "RegExp", "Template") and call.args:
        text = call.args[0].text
    elif name in _MAKE_TEXT or (call.receiver.text is not None and "split" not in name):
        text = HOLE
    return value._replace(names=call.names, text=text)
