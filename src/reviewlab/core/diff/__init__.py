"""Reads unified diffs as git, GNU diff, mail, shells and chat windows deliver them."""

from reviewlab.core.diff.parser import parse_sections
from reviewlab.core.diff.series import combine
from reviewlab.core.diff.transport import MAX_DIFF_BYTES, unwrap
from reviewlab.core.file_change import FileChange

__all__ = ["MAX_DIFF_BYTES", "parse_diff"]


def parse_diff(data: bytes) -> tuple[FileChange, ...]:
    """The net change to each file. A diff that cannot be read in full is refused, never read in part."""
    return combine(parse_sections(unwrap(data)))
