"""For each language, the calls that acquire a resource or a lock, and those that release or only borrow it."""

from typing import NamedTuple

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Language
from reviewlab.core.patterns import NOTHING, Pattern


class Resources(NamedTuple):
    """A language's resources. `openers` and `borrowers` match a callee's dotted name, and the rest its last part."""

    openers: Pattern = NOTHING
    constructors: Pattern = NOTHING  # open when used with `new`. A constructor around an opener wraps it
    typed_openers: Pattern = NOTHING  # matches `TYPE receiver.name`, for calls whose name alone says too little
    releases: Pattern = NOTHING
    borrowers: Pattern = NOTHING  # use an argument, and neither keep nor close it
    locks: Pattern = NOTHING
    unlocks: Pattern = NOTHING
    handle: str = ""  # the member through which a resource is read and closed
    exhausting_call: str = ""  # closes the resource when it gives false
    drainers: Pattern = NOTHING  # read the handle to its end, which releases what is behind it
    self_closing_declarations: tuple[str, ...] = ()


_BY_FAMILY = {
    "python": Resources(
        openers=Pattern(
            r"((io|os|gzip|bz2|lzma|codecs|tarfile)\.)?open|os\.fdopen|(zipfile\.)?ZipFile"
            r"|socket\.(socket|create_connection)|(sqlite3|psycopg2?|pymysql)\.connect|(smtplib\.)?SMTP(_SSL)?"
            r"|aiohttp\.ClientSession"
        ),
        releases=Pattern(r"close|quit|detach|fileno|__exit__|__enter__"),
        borrowers=Pattern(r"(json|pickle|yaml|toml|tomllib)\.(safe_)?(load|dump)|print|os\.(read|write|fsync)"),
        locks=Pattern(r"acquire"),
        unlocks=Pattern(r"release"),
    ),
    "java": Resources(
        openers=Pattern(
            r"(.*\.)?(new(In|Out)putStream|newBuffered(Reader|Writer)|openStream)"
            r"|Files\.(lines|list|walk|newDirectoryStream)|FileChannel\.open"
        ),
        constructors=Pattern(r"File(In|Out)putStream|FileReader|FileWriter|RandomAccessFile|(Server)?Socket|(Zip|Jar)File"),
        typed_openers=Pattern(r"(Connection|var) (?i:\w*(manager|source|pool|factory|provider)|ds|db)\.getConnection"),
        releases=Pattern(r"close\w*|getChannel"),
        borrowers=Pattern(r"IOUtils\.(copy\w*|toString|toByteArray)|Files\.copy|(?i:\w*prop\w*)\.(load|store)"),
        locks=Pattern(r"lock|lockInterruptibly"),
        unlocks=Pattern(r"unlock"),
    ),
    "javascript": Resources(
        openers=Pattern(r"(fs\.)?openSync|(fs\.promises|fsPromises|fsp|fs)\.open|(.*\.)?\w*[pP]ool\.(connect|getConnection)"),
        releases=Pattern(r"close(Sync)?|release|end|destroy|create(Read|Write)Stream"),
        borrowers=Pattern(r"(fs\.)?(read|write|fstat|fsync|ftruncate)Sync"),
        self_closing_declarations=("using", "await"),
    ),
    "go": Resources(
        openers=Pattern(
            r"os\.(Open|Create|OpenFile|CreateTemp)|net\.Dial(Timeout)?|zip\.OpenReader|http\.(Get|Post|PostForm)"
            r"|(.*\.)?\w*[cC]lient\.Do|(.*\.)?(db|DB|tx)\.Query(Context)?"
        ),
        releases=Pattern(r"Close|Fd"),
        borrowers=Pattern(
            r"(io|ioutil)\.(ReadAll|ReadFull|Copy\w*|WriteString|LimitReader)|(json|xml|yaml|gob)\.New(De|En)coder"
            r"|(bufio|csv)\.New(Scanner|Reader|Writer)|fmt\.Fprint\w*"
        ),
        locks=Pattern(r"R?Lock"),
        unlocks=Pattern(r"R?Unlock"),
        handle="Body",
        drainers=Pattern(r"(io|ioutil)\.(ReadAll|Copy)"),
        exhausting_call="Next",
    ),
}  # fmt: skip


def resources_of(language: Language) -> Resources:
    return _BY_FAMILY.get(language.family) or Resources()


def opens(call: n.Call, resources: Resources, declared_type: str = "") -> bool:
    """Whether a call gives a resource that its caller must close."""
    if call.is_new and resources.constructors.fullmatch(call.name):
        return True
    if call.is_new:
        return any(isinstance(inner, n.Call) and opens(inner, resources) for inner in call.args[:1])
    if call.receiver and resources.typed_openers.fullmatch(f"{declared_type} {n.last_name(call.receiver)}.{call.name}"):
        return True
    return bool(resources.openers.fullmatch(n.dotted(call.callee) or f"_.{call.name}"))
