"""Presents the code in a script, notebook or component to the rules as a plain source file, and maps hits back."""

from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

from reviewlab.analysis.languages.embedded import Code, extract_code, extract_inline_scripts, extract_scriptlets
from reviewlab.analysis.languages.registry import suffixes_like
from reviewlab.analysis.templates.suffixes import is_template
from reviewlab.core.change import FileChange, Side
from reviewlab.core.finding import Evidence
from reviewlab.core.paths import suffix
from reviewlab.core.project import TextTree, Tree
from reviewlab.core.records import record
from reviewlab.rules.rule import Hit
from reviewlab.rules.scan import INLINE_CODE, NO_PARSER, Scan

_CONTAINERS = {"ipynb": "py", "vue": "js", "svelte": "js"}
_MARKUP_LIMIT = "there is no parser for its markup, which is read only as text and for unescaped output"


@record
class EmbeddedFile:
    """The code embedded in the file `real`, as a change to a virtual file such as `App.vue#code.ts`."""

    real: FileChange
    code: FileChange
    line_numbers: dict[Side, Sequence[int]]

    def locate(self, side: Side, line: int) -> int:
        line_numbers = self.line_numbers[side]
        return line_numbers[min(line, len(line_numbers)) - 1] if line_numbers else line

    @cached_property
    def lines(self) -> list[str]:
        return self.real.lines("new")


class EmbeddedCode:
    """The embedded code of a change. It is also a `Tree` over `head`, so that callers are found in embedded code."""

    def __init__(self, files: Sequence[FileChange], head: Tree, excluded: Container[str]) -> None:
        self.changed = {embedded.code.path: embedded for file in files if (embedded := _extract(file))}
        self.pages = {embedded.code.path: embedded for file in files for embedded in _extract_page(file)}
        self._all = dict(self.changed)
        self._head = head
        self._excluded = excluded

    def read(self, path: str) -> str | None:
        return self._all[path].code.after if path in self._all else self._head.read(path)

    def blob_ids(self) -> Mapping[str, str]:
        return self._head.blob_ids()

    def paths_under(self, folder: str) -> list[str]:
        return self._head.paths_under(folder)

    def paths_with(self, words: Collection[str], suffixes: Collection[str]) -> list[str]:
        containers = [container for container, ending in _CONTAINERS.items() if ending in suffixes]
        paths = self._head.paths_with(words, [*suffixes, *containers])
        for path in (path for path in paths if suffix(path) in containers and path not in self._excluded):
            if (text := self._head.read(path)) and (embedded := _extract(FileChange.from_texts(path, None, text))):
                self._all.setdefault(embedded.code.path, embedded)
        texts = TextTree({path: embedded.code.after for path, embedded in self._all.items()})
        return [path for path in paths if suffix(path) in suffixes] + texts.paths_with(words, suffixes)

    def restore_scan(self, scan: Scan) -> None:
        """Moves the outcome of each virtual file to its real file."""
        for path, embedded in self.changed.items():
            real = embedded.real.path
            scan.unread.pop(real, None)
            scan.limits.pop(real, None)
            if real.endswith((".vue", ".svelte")):
                scan.limits[real] = _MARKUP_LIMIT
            for outcomes in (scan.failed, scan.limits, scan.unread):
                if path in outcomes:
                    outcomes[real] = outcomes.pop(path)
        # A page's scripts are not whole programs until it is rendered, so trouble in reading them says nothing.
        for path in self.pages:
            for outcomes in (scan.failed, scan.limits, scan.unread):
                outcomes.pop(path, None)
        scan.limits |= {
            path: _MARKUP_LIMIT for path, why in scan.limits.items() if why == NO_PARSER and is_template(path)
        }

    def restore_hit(self, hit: Hit) -> Hit:
        hit = replace(hit, evidence=tuple(map(self._restore_evidence, hit.evidence)))
        if not (embedded := self._all.get(hit.path) or self.pages.get(hit.path)):
            return hit
        line, end_line = (embedded.locate(hit.side, number) for number in (hit.line, hit.end_line))
        # A fix replaces whole lines, so it would overwrite any markup or JSON that shares them.
        fix = hit.fix
        if fix and "\n".join(embedded.lines[fix.start_line - 1 : fix.end_line]) != fix.original:
            fix = None
        return replace(hit, path=embedded.real.path, line=line, end_line=end_line, fix=fix)

    def _restore_evidence(self, evidence: Evidence) -> Evidence:
        if not (embedded := self._all.get(path := evidence.path or "") or self.pages.get(path)):
            return evidence
        start, end = (line and embedded.locate("new", line) for line in (evidence.start_line, evidence.end_line))
        return replace(evidence, path=embedded.real.path, start_line=start, end_line=end)


def _extract(file: FileChange) -> EmbeddedFile | None:
    # Hunks alone do not show which of their lines are in a script or a code cell.
    is_unclear = not file.whole and suffix(file.path) in _CONTAINERS
    if file.kind != "file" or not file.hunks or suffixes_like(file.path) or is_unclear:
        return None
    old, new = _read_side(file.old_path, file.text("old")), _read_side(file.new_path, file.text("new"))
    if not (last := new if file.new_path else old):
        return None
    path = f"{file.path}#code.{last.suffix}"
    if old and old.suffix not in suffixes_like(path):
        old = None
    if file.whole:
        code = FileChange.from_texts(path, old and old.text, new and new.text)
    else:
        code = replace(file, old_path=file.old_path and path, new_path=file.new_path and path)
    return EmbeddedFile(file, code, {"old": old.lines if old else (), "new": new.lines if new else ()})


def _extract_page(file: FileChange) -> Iterator[EmbeddedFile]:
    """A page's scripts, and the Java of a JSP, where they have changed."""
    if file.kind != "file" or not is_template(file.path) or suffix(file.path) in _CONTAINERS or not file.after:
        return
    extractors = [partial(extract_inline_scripts, file.path)] if "<script" in file.after else []
    for extract in (*extractors, *([extract_scriptlets] if suffix(file.path) in ("jsp", "jspf") else ())):
        old, new = file.before and extract(file.before).text, extract(file.after)
        if (old or "").split() != new.text.split():
            code = FileChange.from_texts(file.path + INLINE_CODE + new.suffix, old or None, new.text)
            yield EmbeddedFile(file, code, {"old": (), "new": ()})


def _read_side(path: str | None, text: str) -> Code | None:
    if path is None:
        return None
    return Code(suffix(path), text) if suffixes_like(path) else extract_code(path, text)
