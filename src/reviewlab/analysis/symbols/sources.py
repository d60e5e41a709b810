"""The two revisions of a review, and the files that have been parsed from them. This module is cheap to import."""

from collections.abc import Container, Iterable
from typing import TYPE_CHECKING, Any

from reviewlab.analysis.syntax.document import Document, OtherVersion
from reviewlab.analysis.syntax.language import Language
from reviewlab.core.change import Change, FileChange, Side
from reviewlab.core.project import Project, Tree, blob_id

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.project import ProjectSymbols

MAX_RECOVERED = 20_000  # characters, of a file that the change does not touch


class Sources:
    """Hands out each revision's symbols, and parses a file once for both. It pickles without what it has parsed."""

    def __init__(self, project: Project, files: Iterable[FileChange] = (), excluded: Container[str] = ()) -> None:
        self._trees: dict[Side, Tree] = {"old": project.base, "new": project.head}
        self._excluded = excluded
        # A tree lacks embedded code, and may hold another version of a file of which we have only hunks.
        self._texts: dict[Side, dict[str, str | None]] = {"old": {}, "new": {}}
        for file in files:
            if file.old_path:
                self._texts["old"][file.old_path] = file.before if file.whole else None
            if file.new_path:
                self._texts["new"][file.new_path] = file.after if file.whole else None
        self._changed = {side: set(texts) for side, texts in self._texts.items()}
        self._documents: dict[tuple[str, str], Document] = {}
        self._revisions: dict[Side, ProjectSymbols] = {}
        self.size = 0  # characters parsed since the last `release`

    @classmethod
    def of(cls, change: Change) -> "Sources":
        """The sources of a change that has no repository."""
        return cls(Project.of(change), change.files)

    def __getstate__(self) -> dict[str, Any]:
        texts = {side: self._drop_stored(texts, self._trees[side]) for side, texts in self._texts.items()}
        return self.__dict__ | {"_texts": texts, "_documents": {}, "_revisions": {}, "size": 0}

    def _drop_stored(self, texts: dict[str, str | None], tree: Tree) -> dict[str, str | None]:
        """Leaves out what the tree can give back, or every worker would hold the whole change."""
        ids = {path: id_ for path, id_ in tree.blob_ids().items() if path in texts and path not in self._excluded}
        return {
            path: text
            for path, text in texts.items()
            if not text or blob_id(text.encode(errors="replace")) != ids.get(path)
        }

    def symbols(self, side: Side) -> "ProjectSymbols":
        if side not in self._revisions:
            from reviewlab.analysis.symbols.layout import Layout
            from reviewlab.analysis.symbols.project import ProjectSymbols

            layout = Layout(self._trees[side], self._texts[side], self._excluded, self._changed[side])
            self._revisions[side] = ProjectSymbols(layout, self.parse)
        return self._revisions[side]

    def parse(self, path: str, language: Language, text: str, other: OtherVersion | None = None) -> Document:
        if (path, text) not in self._documents:
            # Stepping over errors in a large file takes seconds. Without it, what the file may hide is unknown.
            recovers = len(text) <= MAX_RECOVERED or any(path in changed for changed in self._changed.values())
            self._documents[path, text] = Document(language, text, recovers=recovers, other=other)
            self.size += len(text)
        return self._documents[path, text]

    def release(self) -> None:
        """Forgets what was parsed, to bound memory. Symbols from before and after do not compare equal."""
        self._documents.clear()
        self.size = 0
        for revision in self._revisions.values():
            revision.release()
