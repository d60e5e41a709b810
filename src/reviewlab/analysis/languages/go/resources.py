"""Go's resources and locks."""

from reviewlab.analysis.languages.resources import Resources
from reviewlab.core.patterns import Pattern

RESOURCES = Resources(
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
)  # fmt: skip
