"""Exemptions for a type checker's fault where a value may have another class, or its class more than it declares."""

import re
from typing import TYPE_CHECKING

from reviewlab.analysis.syntax.lowering import Source, field_text, text
from reviewlab.analysis.types.places import find_enclosing, get_last_name
from reviewlab.rules.example import new_file
from reviewlab.rules.exemption import Exemption

if TYPE_CHECKING:
    from reviewlab.analysis.types.faults import NewFault

_PLAIN_DECORATORS = r"@(\w+\.)*(dataclass|final|total_ordering|unique|runtime_checkable|define|frozen|s)\b"
_BY_NAME = r""",\s*(?!\s|["']\w+["'],)"""  # a second argument that is no plain string
_SETS_BY_NAME = (
    rf"setattr_*\((self|cls|type\(self\))[\w.]*{_BY_NAME}|def __getattr"
    r"""|extra *= *(["']allow|Extra\.allow)"""
    r"|(self\.__dict__|vars\(self\))(\.update|\.setdefault|\[.*\] = | = )"
)


def _has_it_in_a_subclass(fault: "NewFault") -> bool:
    if fault.is_of_builtins or not fault.owner:
        return False
    family = fault.members.find_family(fault.owner)
    owners = {(binding.owner, binding.path) for binding in fault.members.list_bindings(fault.name)}
    # Plugins often give their classes one name.
    is_own = fault.classes == ["Self"]
    above = [one for one in family.ancestors if not is_own or one.name != fault.owner or one.path == fault.change.path]
    return family.is_open or any((found.name, found.path) in owners for found in (*family.descendants, *above))


def _is_unused_mixin(fault: "NewFault") -> bool:
    if fault.classes != ["Self"] or fault.members.find_family(fault.owner).descendants:
        return False
    bodies = [text(found.source) for found in fault.members.find_classes(fault.owner)]
    is_partial = any(re.search(r"\Aclass \w*Mix[iI]n|abstractmethod|NotImplementedError", body) for body in bodies)
    # With no base and no constructor, it is a collection of methods that their decorators bind to another object.
    is_partial |= bool(find_enclosing(fault.source, "decorated_definition")) and all(
        re.match(r"class \w+:", body) and "def __init__" not in body for body in bodies
    )
    return (is_partial or fault.types[0].startswith("<super")) and not fault.members.is_instantiated(fault.owner)


def _is_abstract_in_name_only(fault: "NewFault") -> bool:
    if not (named := re.match(r"Cannot instantiate `(\w+)`", fault.diagnostic.message)):
        return False
    classes = [*fault.members.find_classes(named[1]), *fault.members.find_family(named[1]).ancestors]
    own = {found.name for found in classes} | {"object"}
    bases = (re.findall(r"\w+", field_text(found.source, "superclasses")) for found in classes)
    return bool(classes) and all(map(own.issuperset, bases))


def _sets_attributes_by_name(fault: "NewFault") -> bool:
    if fault.is_of_builtins:
        return False
    holder = fault.module.rpartition(".")[2] or fault.owner
    patches = rf"\bsetattr\(\s*[\w.]*{holder}(Class\(\))?{_BY_NAME}"
    if any(re.search(patches, content) for content in fault.modules.search(["setattr"]).values()):
        return True
    if fault.module:
        return False
    family = fault.members.find_family(fault.owner)
    for found in (*family.ancestors, *family.descendants):
        outer = found.source.parent
        decorators = [text(part) for part in outer.named_children if part.type == "decorator"] if outer else []
        has_metaclass = re.search(r"metaclass=(?!(abc\.)?ABCMeta)", field_text(found.source, "superclasses"))
        if has_metaclass or re.search(_SETS_BY_NAME, text(found.source)):
            return True
        if not all(re.match(_PLAIN_DECORATORS, decorator) for decorator in decorators):
            return True
    names = "|".join([*(found.name for found in family.ancestors), *(re.escape(text(part)) for part in fault.operands)])
    texts = [fault.file.text, *(fault.members.open(found.path).text for found in family.ancestors)]
    outside = rf"\bsetattr\((?!self\b)({names}){_BY_NAME}"
    return any(re.search(outside, content) for content in texts)


def _may_be_transformed(fault: "NewFault") -> bool:
    """Whether an operand is given in the body of a class that is built by unread code, as an enum or a model is."""
    for origin in (origin for origin in fault.origins if origin.type == "attribute"):
        holder = get_last_name(origin.child_by_field_name("object")) or fault.enclosing_class
        family = fault.members.find_family(fault.enclosing_class if holder in ("self", "cls") else holder)
        is_built = family.has_foreign_base or any("metaclass=" in text(found.source) for found in family.ancestors)
        names = {found.name for found in family.ancestors if is_built and found.name != fault.owner}
        places = (one.source.parent for one in fault.members.list_bindings(get_last_name(origin)) if one.owner in names)
        if any(place and place.type == "assignment" for place in places):
            return True
    return False


def _is_assigned_from_outside(fault: "NewFault") -> bool:
    if fault.is_of_builtins or fault.kind == "module":
        return False
    bindings = fault.members.list_bindings(fault.name)
    # A name that other classes have may be assigned on one of those.
    is_shared = any(binding.owner for binding in bindings)
    holder = fault.owner or fault.module.rpartition(".")[2]
    outside = (binding.path for binding in bindings if not binding.owner)
    return any(
        not is_shared or path == fault.change.path or holder in fault.members.open(path).text for path in outside
    )


def _may_be_replaced(fault: "NewFault") -> bool:
    """Whether the method that is called has an override with other parameters, or is assigned somewhere."""
    name = fault.called_name
    if not fault.callee:
        return False
    if name != fault.callee.rpartition(".")[2] and not fault.callee.startswith("openssl_"):
        # Calling a variable: ty knows one of the things that it may hold.
        return name != (fault.owner or fault.callee) and name not in ("cls", "") and not _is_imported(name, fault)
    if not fault.owner:
        return any(not binding.owner for binding in fault.members.list_bindings(name)) and fault.is_callee_own
    if fault.owner == "object":
        # In a mixin, `super()` leads to whatever class stands next.
        return bool(fault.members.find_family(fault.enclosing_class).descendants) or "Mixin" in fault.enclosing_class
    family = fault.members.find_family(fault.owner)
    relatives = {fault.owner, *(found.name for found in family.descendants)}
    bindings = [binding for binding in fault.members.list_bindings(name) if binding.owner in relatives]
    if family.descendants and not family.ancestors and fault.owner not in ("str", "list", "dict", "set", "tuple"):
        return name != "__init__"  # a library may hand back the project's subclass, as `getLogger` does
    if fault.kind == "uncalled":
        return not all(map(_describe_parameters, (binding.source for binding in bindings)))
    if name == "__init__" or "super(" in text(fault.call).partition(name)[0]:
        return False
    return len({_describe_parameters(binding.source) for binding in bindings}) > 1


def _is_imported(name: str, fault: "NewFault") -> bool:
    return bool(re.search(rf"\bas {name}\b", fault.file.text))


def _describe_parameters(name: Source) -> str:
    return "".join(field_text(name.parent, "parameters").split()) if name.parent else ""


def _rests_on_a_first_value(fault: "NewFault") -> bool:
    """Whether an operand is stored where other code may put another kind of value, and ty saw only some of it."""
    if fault.kind == "attribute" and fault.classes != ["None"] and not fault.is_known_attribute:
        # The items of a container have the most varied types.
        return fault.is_of_builtins and any(origin.type == "subscript" for origin in fault.origins)
    return any(_may_hold_another(origin, fault) for origin in fault.origins)


def _may_hold_another(origin: Source, fault: "NewFault") -> bool:
    name, is_none = get_last_name(origin), "None" in fault.classes
    if origin.type == "subscript" or (origin.type == "call" and name in ("get", "pop", "items", "values", "getattr")):
        return True
    if origin.type == "identifier":
        if name in ("self", "cls"):
            return False
        return is_none or len(re.findall(rf"\b{name} *=(?!=)", fault.file.text)) > 1
    if origin.type == "call":
        is_method = origin.named_children[0].type == "attribute"
        return is_method and len({binding.owner for binding in fault.members.list_bindings(name)}) > 1 and is_none
    if origin.type != "attribute":
        return False
    bindings = fault.members.list_bindings(name)
    receiver = field_text(origin, "object")
    if receiver in ("self", "cls") and (holder := fault.enclosing_class):
        family = fault.members.find_family(holder)
        relatives = {"", *(found.name for found in (*family.ancestors, *family.descendants))}
        bindings = [binding for binding in bindings if binding.owner in relatives]
        if any(re.search(_SETS_BY_NAME, text(found.source)) for found in family.ancestors):
            return True
    return is_none or len({binding.owner for binding in bindings}) > 1 or any(not found.owner for found in bindings)


def _rests_on_an_annotation(fault: "NewFault") -> bool:
    if fault.kind == "argument type" and (fault.is_callee_own or fault.has_dependencies):
        return True
    if fault.kind == "attribute":
        return fault.is_declared and fault.is_of_builtins and fault.is_known_attribute
    # One built-in type is often written for another, but seldom a class of the project for a built-in type.
    return fault.is_declared and not (fault.kind == "operation" and fault.members.find_classes(fault.owner))


_ORDER = ["class Order:", "    def __init__(self):", "        self.size = 1", "    def label(self):"]

SUBCLASS: Exemption["NewFault"] = Exemption(
    "supplied-by-subclass",
    "a subclass, or a class that is mixed in beside this one, may supply it",
    _has_it_in_a_subclass,
    new_file("app.py", *_ORDER, "        return self.kind", "class Refund(Order):", '    kind = "refund"'),
)
MIXIN: Exemption["NewFault"] = Exemption(
    "mixin",
    "the class is never instantiated, and leaves parts of itself to subclasses outside the project",
    _is_unused_mixin,
    new_file("app.py", "class LabelMixin:", "    def label(self):", "        return self.kind"),
)
DYNAMIC_ATTRIBUTES: Exemption["NewFault"] = Exemption(
    "dynamic-attributes",
    "the class or module gets attributes as it runs, through `setattr`, `__dict__`, a decorator or a metaclass",
    _sets_attributes_by_name,
    new_file(
        "app.py", *_ORDER, "        return self.kind", "    def load(self, row):", "        vars(self).update(row)"
    ),
)
TRANSFORMED: Exemption["NewFault"] = Exemption(
    "transformed-by-its-class",
    "a metaclass, or a base class from outside the project, may replace what the class's body assigns",
    _may_be_transformed,
    new_file("app.py", "import orm", "class Size(orm.Choices):", "    BIG = 1, 2", "Size.BIG.label", "Size.BIG + 1"),
)
ASSIGNED_FROM_OUTSIDE: Exemption["NewFault"] = Exemption(
    "assigned-from-outside",
    "other code assigns this attribute",
    _is_assigned_from_outside,
    new_file("app.py", *_ORDER, "        return self.kind", "def classify(order):", '    order.kind = "sale"'),
)
REPLACED: Exemption["NewFault"] = Exemption(
    "callee-replaced",
    "an override or an assignment may put something else in the callee's place",
    _may_be_replaced,
    new_file(
        "app.py",
        *_ORDER,
        "        return self.tax(2)",
        "    def tax(self): ...",
        "class Export(Order):",
        "    def tax(self, rate): ...",
    ),
)
NOT_ENFORCED: Exemption["NewFault"] = Exemption(
    "abstract-in-name-only",
    "the class does not derive from `ABC`, so Python lets it be instantiated",
    _is_abstract_in_name_only,
    new_file("app.py", "import abc", "class Job:", "    @abc.abstractmethod", "    def run(self): ...", "job = Job()"),
)
FIRST_VALUE: Exemption["NewFault"] = Exemption(
    "placeholder-value",
    "the type is that of a value which other code may replace, in an attribute, a global or a container",
    _rests_on_a_first_value,
    new_file("app.py", "class Job:", "    steps = ()", "def reset():", "    Job.steps = []", "Job.steps.append(1)"),
)
ANNOTATION: Exemption["NewFault"] = Exemption(
    "annotation-may-be-wrong",
    "the type comes from an annotation, which Python does not enforce and which may be what is wrong",
    _rests_on_an_annotation,
    new_file("app.py", "def parse(data: str):", "    return data.decode()"),
)
