"""The files of a change in git, as a case holds them."""

from collections.abc import Iterable

from reviewlab.core.case import FileTexts
from reviewlab.core.change import FileChange


def texts_of(files: Iterable[FileChange]) -> dict[str, FileTexts]:
    """Only text that changed. A renamed file stands under its new name, with its old text as `before`."""
    return {
        file.path: FileTexts(file.before, file.after)
        for file in files
        if file.kind == "file" and file.whole and file.before != file.after
    }
