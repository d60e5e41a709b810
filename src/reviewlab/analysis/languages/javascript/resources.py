"""JavaScript's resources and locks."""

from reviewlab.analysis.languages.resources import Resources
from reviewlab.core.patterns import Pattern

RESOURCES = Resources(
    openers=Pattern(r"(fs\.)?openSync|(fs\.promises|fsPromises|fsp|fs)\.open|(.*\.)?\w*[pP]ool\.(connect|getConnection)"),
    releases=Pattern(r"close(Sync)?|release|end|destroy|create(Read|Write)Stream"),
    borrowers=Pattern(r"(fs\.)?(read|write|fstat|fsync|ftruncate)Sync"),
    self_closing_declarations=("using", "await"),
)  # fmt: skip
