"""Java's resources and locks."""

from reviewlab.analysis.languages.resources import Resources
from reviewlab.core.patterns import Pattern

RESOURCES = Resources(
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
)  # fmt: skip
