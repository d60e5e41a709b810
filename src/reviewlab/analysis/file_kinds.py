"""Kinds of file that are known by their path, and not by a language. This module is cheap to import."""

from collections.abc import Callable
from typing import NamedTuple

from reviewlab.core.paths import is_prose, is_source, suffix
from reviewlab.core.patterns import Pattern

_WORKFLOW = Pattern(r"\.github/workflows/[^/]+\.ya?ml|(.*/)?action\.ya?ml")
_DOCKERFILE = Pattern(r"(?i)(^|/)((docker|container)file([._-][^/]+)?|[^/]+\.(docker|container)file)$")
_NOT_DOCKERFILES = ("dockerignore", "json", "yml", "yaml", "toml", "j2", "jinja", "tmpl", "tpl", "template", "snap")
_MIGRATION_SUFFIXES = ("sql", "py", "js", "cjs", "mjs", "ts", "mts", "rb", "php", "cs", "xml", "yml", "yaml")
_MIGRATION = Pattern(
    r"(?i)(^|/)([\w.-]*migrat(ions?|e)([_.-][\w.-]+)?|alembic[\w-]*|changelogs?|liquibase|flyway|evolutions)/"
    r"|changelog[^/]*\.(xml|sql|ya?ml)$|(^|/)versions/[^/]+\.py$"
)
_SQL_MIGRATION = Pattern(
    r"(^|/)(drizzle/.*|(db|database|sql|schema)/(.*/)?\d[^/]*|V\d[\d._]*__[^/]*|[^/]*[._]up\.sql)$"
)


class FileKind(NamedTuple):
    """Files that some rules read. `subject` says what those look for, which is not all that can be wrong there."""

    name: str
    subject: str
    includes: Callable[[str], object]


def _is_dockerfile(path: str) -> bool:
    is_other = is_source(path) or is_prose(path) or suffix(path) in _NOT_DOCKERFILES
    return "file" in path.lower() and not is_other and bool(_DOCKERFILE.search(path))


WORKFLOWS = FileKind(
    "GitHub workflows and actions",
    "script injection and untrusted code",
    lambda path: path.endswith((".yml", ".yaml")) and _WORKFLOW.fullmatch(path),
)
DOCKERFILES = FileKind("Dockerfiles", "the user and unverified downloads", _is_dockerfile)
MIGRATIONS = FileKind(
    "Database migrations",
    "dropped data and required columns",
    lambda path: (
        suffix(path) in _MIGRATION_SUFFIXES
        and not path.startswith(".github/")
        and (_MIGRATION.search(path) or (suffix(path) == "sql" and _SQL_MIGRATION.search(path)))
    ),
)
