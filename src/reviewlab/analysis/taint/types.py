"""What a declared type says about input: a number or an enum cannot carry an attack, and a class may restrict it."""

from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.declarations import Variable
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint.frame import Frame
from reviewlab.analysis.taint.values import HOLE, UNKNOWN, Taint, Value
from reviewlab.core.patterns import Pattern

_HARMLESS = Pattern(
    r"(?:^\(?\*?|[.<\[\]])(u?int\d*|long|short|float\d*|double|number|bigint|bool|boolean|Integer|Long|Short|Float|Double"
    r"|Boolean|BigDecimal|BigInteger|Decimal|UUID\d?|date|datetime|Date|Time|LocalDate|LocalDateTime|Instant|Literal)\b"
)
_TEXT = Pattern(r"\b(str|bytes|[sS]tring|byte|dict|[aA]ny|Object|unknown|UploadFile|MultipartFile)\b")
_STRINGS = ("String", "string", "str", "StringBuilder", "StringBuffer", "strings.Builder")
# What annotations, pipes and tags say of a value, where it rules out signs.
_CONSTRAINED = Pattern(
    r"\b(pattern|regex) ?=|@(Pattern|Matches|Is(?!String|Optional|NotEmpty|Defined|Array|Url|Object)[A-Z]\w*)\b"
    r"|\bParse[A-Z]\w*Pipe\b|(binding|validate):\"[^\"]*\b(oneof|alpha|uuid|numeric|hexadecimal|hostname|ip)"
)
_VALIDATOR = Pattern(r"@(field_|model_)?validator|@validates")
_BY_ITS_CLASS = "its class may restrict it"


def restrict(parameter: n.Parameter, value: Value) -> Value:
    """Input as the framework hands it to a declared parameter."""
    if _CONSTRAINED.search(parameter.text):
        return UNKNOWN
    is_plain = not parameter.type or _TEXT.search(parameter.type)
    return value if is_plain else value.mark_uncertain(_BY_ITS_CLASS)


def apply_type(frame: Frame, value: Value, written: str) -> Value:
    """The value as a variable of this type holds it."""
    if written in ("", "var", "let", "const"):
        return value
    if _HARMLESS.search(written) and not _TEXT.search(written):
        return value.untaint()
    name = frame.spellings.type_name(written)
    is_worth_resolving = name in frame.spellings.defined or (value.taints and not _TEXT.search(written))
    cls = frame.file.parse_type(written, frame.function).symbol if is_worth_resolving and not value.cls else None
    if isinstance(cls, ClassSymbol):
        value = value.untaint() if cls.is_enum else value._replace(cls=cls)
    if written in _STRINGS and value.text is None and not frame.support.erases_types:
        value = value._replace(text=HOLE).sanitise(["nosql"])
    return value.add_names(*frame.run.models.add_aliases((name,))) if name else value


def read_input_field(frame: Frame, owner: Value, name: str) -> Value:
    """A field of an object that is input as a whole, going by how its class declares the field."""
    value = owner.take_part()
    field = owner.cls.member(name) if owner.cls and owner.taints else None
    if not (owner.cls and isinstance(field, Variable) and (written := field.bindings[0].type)):
        return value
    if _CONSTRAINED.search((field.bindings[0].source.text or b"").decode(errors="replace")):
        return value.untaint()
    if not _TEXT.search(written):
        cls = field.type.symbol
        if _HARMLESS.search(written) or (isinstance(cls, ClassSymbol) and cls.is_enum):
            return value.untaint()
        return value._replace(cls=cls if isinstance(cls, ClassSymbol) else None)
    if not _VALIDATOR.search((owner.cls.body.source.text or b"").decode(errors="replace")):
        value = value.map_taints(_settle_class_doubt)
    return apply_type(frame, value, written).sanitise(["nosql"]) if written in _STRINGS else value


def _settle_class_doubt(taint: Taint) -> Taint:
    return (
        taint._replace(uncertainty="", doubts=0) if (taint.uncertainty, taint.doubts) == (_BY_ITS_CLASS, 1) else taint
    )
