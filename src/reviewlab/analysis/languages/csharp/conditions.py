"""How C# writes its tests of a value."""

from reviewlab.analysis.languages.conditions import Conditions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern


def _is_vouched_for(value: n.Node) -> bool:
    holder = value.source.parent
    return holder is not None and holder.type == "postfix_unary_expression" and holder.children[-1].type == "!"


CONDITIONS = Conditions(
    size_members=("Length", "Count", "Any"),
    platform=Pattern(r"OperatingSystem\.Is\w+|RuntimeInformation\.IsOSPlatform|Debugger\.IsAttached"),
    strict_lookups=("Substring", "ElementAt", "RemoveAt"),
    strict_ends=("First", "Last", "Single", "Min", "Max", "Average", "Dequeue", "Pop", "Peek"),
    lookup_errors=("IndexOutOfRangeException", "ArgumentOutOfRangeException", "KeyNotFoundException",
                   "DivideByZeroException", "InvalidOperationException"),
    promises_non_null=Pattern(r"(?s)(?!(object|dynamic)$).*[^?]"),
    is_vouched_for=_is_vouched_for,
    inert_calls=Pattern(r"[sS]tring\.(Format|Concat)|Convert\.ToString"),
    testing_calls=("Min", "Max", "Clamp", "Any", "All", "Where", "OfType", "FirstOrDefault", "SingleOrDefault",
                   "LastOrDefault", "GetValueOrDefault", "TryGetValue", "TryAdd", "GetOrAdd", "DefaultIfEmpty",
                   "TryParse", "Distinct", "DistinctBy", "Except", "WhereIf"),
    traversals=("Select", "SelectMany", "Where", "ToList", "ToArray", "Sum", "ForEach", "AddRange", "RemoveRange"),
    validators=Pattern(r"(\w+\.)*(ThrowIf(?!Cancell)\w+|Guard\.\w+(\.\w+)?)"),
)  # fmt: skip
