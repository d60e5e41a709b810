"""Python's resources and locks."""

from reviewlab.analysis.languages.resources import Resources
from reviewlab.core.patterns import Pattern

RESOURCES = Resources(
    openers=Pattern(
        r"((io|os|gzip|bz2|lzma|codecs|tarfile)\.)?open|os\.fdopen|(zipfile\.)?ZipFile"
        r"|socket\.(socket|create_connection)|(sqlite3|psycopg2?|pymysql)\.connect|(smtplib\.)?SMTP(_SSL)?"
        r"|aiohttp\.ClientSession"
    ),
    releases=Pattern(r"close|quit|detach|fileno|__exit__|__enter__"),
    borrowers=Pattern(r"(json|pickle|yaml|toml|tomllib)\.(safe_)?(load|dump)|print|os\.(read|write|fsync)"),
    locks=Pattern(r"acquire"),
    unlocks=Pattern(r"release"),
)  # fmt: skip
