"""The unified-diff parser. It works on bytes, and ends each hunk by the line counts in its header."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import field, replace
from itertools import takewhile

from reviewlab.core.diff.names import parse_label, split_pair, strip_prefixes, unquote
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.file_change import FileChange, Kind, Status
from reviewlab.core.hunks import Hunk
from reviewlab.core.records import record
from reviewlab.core.text import decode_line, decode_path

MAX_LINE_NUMBER = 5_000_000

_DEFAULT_CONTEXT = 3
_HUNK = re.compile(rb"@@ -(\d{1,18})(?:,(\d{1,18}))? \+(\d{1,18})(?:,(\d{1,18}))? @@ ?(.*)")
_GIT_FIELD = re.compile(
    rb"((?:old|new|deleted file|new file) mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index|index) (.*)"
)
_KINDS: dict[bytes, Kind] = {b"120000": "symlink", b"160000": "submodule"}
_EMPTY_BLOBS = (b"e69de29", b"473a0f4")  # SHA-1 and SHA-256
_NO_BREAK_SPACE = "\xa0".encode()
_REMAKE = "Make the diff again, and pass it on as a file so that nothing alters it."
_OTHER_FORMATS = (
    (
        rb"diff --(?:cc|combined) |@@@+ -\d",
        "a combined merge diff, with no single old side",
        "Diff against one parent.",
    ),
    (rb"\*{15}(?: .*)?$(?=\n\*\*\* \d)", "a diff in context format", "Make it with `diff -u`."),
    (rb"\d+(?:,\d+)?[acd]\d+(?:,\d+)?$(?=\n[<>] )", "a diff in normal format", "Make it with `diff -u`."),
)
_HEADER_FIELD = (
    rb"(?:old|new|deleted file|new file) mode \d{6}|(?:rename|copy) (?:from|to) .+|(?:dis)?similarity index \d+%"
    rb"|index [0-9a-f]+\.\.[0-9a-f]+(?: \d{6})?|GIT binary patch|(?:literal|delta) \d+"
)
# What tools print between one file's last hunk and the next file's `---`.
_BETWEEN_FILES = (
    rb"diff -.*|Index: .*|={20,}|--|---|\d+\.\d+\.\d+.*"
    rb"| \S.* \| +(?:\d+ ?[+-]*|Bin.*)| \d+ files? changed.*| (?:(?:create|delete) mode|mode change) \d.*"
    rb"| (?:rename|copy|rewrite) .* \(\d+%\)"
)


@record
class Sections:
    """The files of each patch in the input, in the order given. `git log` gives the newest first."""

    patches: list[list[FileChange]] = field(default_factory=lambda: [[]])
    newest_first: bool = False


def parse_sections(data: bytes) -> Sections:
    sections = _Parser(data).parse()
    if data.strip() and not any(sections.patches):
        raise ReviewlabError("no diff found in the input", "Give the output of `git diff` or `diff -u`.")
    return sections


def parse_patch(patch: str) -> tuple[Hunk, ...]:
    """One file's hunks with no header, as GitHub gives them."""
    if not patch.strip():
        return ()
    if not patch.startswith("@@ "):
        raise ReviewlabError("the patch does not begin with a hunk header")
    return parse_sections(b"--- a/it\n+++ b/it\n" + patch.encode(errors="replace")).patches[0][0].hunks


def kind_of(mode: bytes) -> Kind:
    return _KINDS.get(mode, "file")


class _Parser:
    """A cursor over a diff's lines. "Labels" are the `---` and `+++` lines."""

    def __init__(self, data: bytes) -> None:
        self.lines = [line.rstrip(b"\r") for line in data.removesuffix(b"\n").split(b"\n")]
        self.at = 0
        self.sections = Sections()
        self.old_root = b"a"

    def peek(self, ahead: int = 0) -> bytes:
        return self.lines[self.at + ahead] if self.at + ahead < len(self.lines) else b""

    def make_error(self, cause: str, remedy: str = _REMAKE) -> ReviewlabError:
        return ReviewlabError(f"line {min(self.at + 1, len(self.lines))} of the diff: {cause}", remedy)

    def parse(self) -> Sections:
        if compared := re.search(rb"(?m)^diff -\S+ .*?([^/ ]+)/\S* \S+$", b"\n".join(self.lines[:200])):
            self.old_root = compared[1]
        while self.at < len(self.lines):
            start, is_preamble = self.at, self.sections.patches == [[]]
            if self.peek().startswith(b"diff --git "):
                file: FileChange | None = self.parse_git_section()
            elif self.is_at_labels() and self.peek(2).startswith(b"@@ "):
                file = self.parse_plain_section()
            else:
                file = self.parse_loose_line()
                self.at += 1
            if file:
                self.sections.patches[-1].append(file)
            if is_preamble and self.sections.patches != [[]] and _is_truncated_section(self.lines[:start]):
                raise ReviewlabError("the diff has lost its first lines: it begins in the middle of a file", _REMAKE)
        return self.sections

    def is_at_labels(self) -> bool:
        return self.peek().startswith(b"--- ") and self.peek(1).startswith(b"+++ ")

    def parse_loose_line(self) -> FileChange | None:
        """A line outside any section: mostly prose, but some name a changed file or give away damage."""
        line = self.peek()
        for pattern, what, remedy in _OTHER_FORMATS:
            if re.match(b"(?m)" + pattern, line + b"\n" + self.peek(1)):
                raise self.make_error(f"this is {what}", remedy)
        if _HUNK.match(line):
            raise self.make_error("a hunk with no file header before it")
        # `git log` indents its messages, and a message may quote a diff.
        if not self.sections.newest_first and _HUNK.match(line.lstrip(b" \t>")) and b"+++ " in self.peek(-1):
            raise self.make_error("this file's section is indented or quoted, and the others are not")
        if self.is_at_labels() and not self.peek(2).strip():
            raise self.make_error("a file header with no hunk after it")
        if re.match(rb"From \S+|commit [0-9a-f]{7,}|[0-9a-f]{7,64} \S", line):
            self.sections.newest_first = not line.startswith(b"From")
            self.sections.patches.append([])
        elif (found := re.fullmatch(rb"Binary files (.+) differ", line)) and (pair := split_pair(found[1], b" and ")):
            old, new = _strip_plain_prefixes(*(None if name == "/dev/null" else name for name in pair))
            return _make_file(old, new, binary=True)
        elif found := re.fullmatch(rb"Binary file (.+) has changed", line):  # Mercurial
            return _make_file(decode_path(found[1]), decode_path(found[1]), binary=True)
        elif line.startswith(b"Index: ") and self.peek(2).startswith(b"Cannot display: "):  # Subversion
            return _make_file(decode_path(line[7:]), decode_path(line[7:]), binary=True)
        elif found := re.match(rb"Submodule (.+) ([0-9a-f]{7,})\.\.\.?([0-9a-f]{7,})", line):
            commits = {"-": found[2].decode(), "+": found[3].decode()}
            lines = tuple(f"{mark}Subproject commit {commit}" for mark, commit in commits.items() if commit.strip("0"))
            old, new = (decode_path(found[1]) if commit.strip("0") else None for commit in commits.values())
            return _make_file(old, new, (Hunk(1, 1, lines),), kind="submodule")
        elif found := re.fullmatch(rb"Only in ([^/:]+)/?([^:]*): (.+)", line):
            path = decode_path(b"/".join(filter(None, [found[2].rstrip(b"/"), found[3]])))
            old, new = (path, None) if found[1] == self.old_root else (None, path)
            failure = "the diff names it but leaves out its text; make the diff with `diff -ruN`"
            return _make_file(old, new, failure=failure)
        return None

    def parse_plain_section(self) -> FileChange:
        (old, old_absent), (new, new_absent) = parse_label(self.peek()[4:]), parse_label(self.peek(1)[4:])
        old, new = _strip_plain_prefixes(old, new)
        if not (old or new):
            raise self.make_error("a file header with no name")
        self.at += 2
        hunks = self.parse_hunks(new or old or "")
        if old_absent and not any(hunk.old_lines() for hunk in hunks):
            old = None
        elif new_absent and not any(hunk.new_lines() for hunk in hunks):
            new = None
        return self.check_sides(_make_file(old, new, hunks))

    def parse_git_section(self) -> FileChange:
        pair = self.peek().removeprefix(b"diff --git ")
        # A name may end in a space, but git never ends the line after this one so.
        padding = b" " if self.peek(1).endswith(b" ") and not self.peek(1).startswith(b"--- ") else b""
        pair = pair.rstrip(padding)
        self.at += 1
        fields: dict[bytes, bytes] = {}
        while found := _GIT_FIELD.fullmatch(self.peek()):
            fields[found[1]] = found[2].rstrip(padding)
            self.at += 1
        labels: list[str | None] = []
        if self.is_at_labels():
            labels = [parse_label(self.peek(ahead)[4:])[0] for ahead in (0, 1)]
            self.at += 2
        old, new, status = self.parse_git_names(pair, fields, labels)
        path = new or old or ""
        binary = self.peek().startswith((b"Binary files ", b"GIT binary patch", b"Binary file "))
        self.at += binary
        hunks = self.parse_hunks(path) if labels else ()
        blobs, _, mode = fields.get(b"index", b"").partition(b" ")
        old_id, _, new_id = blobs.partition(b"..")
        # `git diff -D` leaves out a deleted file's text.
        may_lack_text = status == "deleted" or (status == "added" and new_id.startswith(_EMPTY_BLOBS))
        promises_text = old_id != new_id and not may_lack_text
        if not (hunks or binary) and (labels or promises_text or not fields):
            raise self.make_error(f"the section for {path} ends before its first hunk")
        mode = fields.get(b"new file mode") or fields.get(b"deleted file mode") or fields.get(b"new mode") or mode
        file = _make_file(old, new, hunks, status=status, binary=binary, kind=kind_of(mode.strip()))
        if status == "deleted" and not (hunks or binary or blobs.startswith(_EMPTY_BLOBS)):
            file = replace(file, before=None, left_out="deleted, and the diff leaves out its text")
        old_blob = re.match(rb"[0-9a-f]{7,64}(?=\.\.)", blobs)
        return self.check_sides(replace(file, old_blob=old_blob[0].decode() if old_blob else ""))

    def parse_git_names(
        self, pair: bytes, fields: dict[bytes, bytes], labels: list[str | None]
    ) -> tuple[str | None, str | None, Status]:
        moves: dict[bytes, Status] = {b"rename": "renamed", b"copy": "copied"}
        for verb, status in moves.items():
            if verb + b" from" in fields and verb + b" to" in fields:
                return unquote(fields[verb + b" from"]), unquote(fields[verb + b" to"]), status
        names = (labels[0], labels[1]) if labels and labels[0] and labels[1] else split_pair(pair)
        old, new = strip_prefixes(*names, from_git=True) if names else ("", "")
        if not (old and new):
            raise self.make_error("a `diff --git` line without two file names")
        if b"new file mode" in fields or labels[:1] == [None]:
            return None, new, "added"
        if b"deleted file mode" in fields or labels[1:] == [None]:
            return old, None, "deleted"
        return old, new, "modified"

    def check_sides(self, file: FileChange) -> FileChange:
        for hunk in file.hunks:
            if (file.old_path is None and hunk.old_lines()) or (file.new_path is None and hunk.new_lines()):
                raise self.make_error(f"{file.path} is {file.status}, yet a hunk has lines on its missing side")
        return file

    def parse_hunks(self, path: str) -> tuple[Hunk, ...]:
        hunks: list[Hunk] = []
        old_end = new_end = 1
        while self.peek().startswith(b"@@ "):
            hunk = self.parse_hunk(path)
            if hunk.old_start < old_end or hunk.new_start < new_end:
                raise self.make_error(f"the hunks of {path} overlap or are out of order")
            old_end, new_end = hunk.old_start + len(hunk.old_lines()), hunk.new_start + len(hunk.new_lines())
            hunks.append(hunk)
            self.expect_end_of_hunk(path)
        return tuple(hunks)

    def parse_hunk(self, path: str) -> Hunk:
        if not (header := _HUNK.match(self.peek())):
            raise self.make_error(f"a damaged hunk header in {path}")
        old_start, old_left, new_start, new_left = (int(number or 1) for number in header.groups()[:4])
        old_start, new_start = old_start + (old_left == 0), new_start + (new_left == 0)
        if not (0 < old_start <= MAX_LINE_NUMBER and 0 < new_start <= MAX_LINE_NUMBER):
            raise self.make_error(f"a hunk of {path} starts outside lines 1 to {MAX_LINE_NUMBER:,}")
        self.at += 1
        lines: list[str] = []
        old_first, new_first = old_left if old_start == 1 else -1, new_left if new_start == 1 else -1
        while old_left or new_left:
            is_at_end = self.at >= len(self.lines) or self.peek().rstrip() in (b"```", b"~~~")
            if is_at_end and old_left == new_left <= _count_missing_context(lines, old_start):
                break
            # Editors strip the space from an empty context line, and web pages make it a no-break one.
            line = self.peek() or b" "
            if line.startswith(_NO_BREAK_SPACE):
                line = b" " + line.removeprefix(_NO_BREAK_SPACE)
            mark = line[:1]
            if self.at >= len(self.lines) or mark not in b" +-\\":
                raise self.make_error(f"truncated hunk: {path} lacks {old_left} old and {new_left} new lines")
            if mark != b"\\":
                text = line[1:]
                if (mark != b"+" and old_left == old_first) or (mark != b"-" and new_left == new_first):
                    text = text.removeprefix(codecs.BOM_UTF8)
                old_left, new_left = old_left - (mark != b"+"), new_left - (mark != b"-")
                if old_left < 0 or new_left < 0:
                    raise self.make_error(f"a hunk of {path} has other lines than its header counts")
                lines.append(decode_line(mark + text))
            self.at += 1
        return Hunk(old_start, new_start, tuple(lines), decode_line(header[5]))

    def expect_end_of_hunk(self, path: str) -> None:
        while self.peek().startswith(b"\\"):
            self.at += 1
        start = self.at
        while self.at < len(self.lines) and not self.peek().strip():
            self.at += 1
        line = self.peek()
        is_signature = line.rstrip() == b"--" and not self.peek(1).startswith((b"+", b"-", b"@@"))
        # After a blank line prose may begin, with an indent or a bullet.
        stray = rb"[-+ ]" if self.at == start else rb"\+|-(?![- ])"
        if re.match(stray, line) and not (self.is_at_labels() or is_signature):
            raise self.make_error(f"a hunk of {path} is longer than its header says")


def _count_missing_context(lines: list[str], start: int) -> int:
    """How many more lines of context could end this hunk. Copying trims blank ones from the end of a diff."""
    leading, trailing = (len(list(takewhile(lambda line: line[0] == " ", side))) for side in (lines, lines[::-1]))
    return 0 if leading == len(lines) else max(leading, _DEFAULT_CONTEXT if start == 1 else 0) - trailing


def _strip_plain_prefixes(old: str | None, new: str | None) -> tuple[str | None, str | None]:
    if old and new:
        return strip_prefixes(old, new, from_git=False)
    return old and old.removeprefix("a/"), new and new.removeprefix("b/")


def _make_file(
    old: str | None,
    new: str | None,
    hunks: tuple[Hunk, ...] = (),
    *,
    status: Status | None = None,
    binary: bool = False,
    kind: Kind = "file",
    failure: str = "",
) -> FileChange:
    """A changed file. One that is added or deleted gets its whole text, which the diff shows."""
    status = status or ("added" if old is None else "deleted" if new is None else "modified")
    before = after = None
    if not (binary or failure) and all(hunk.old_start == hunk.new_start == 1 for hunk in hunks):
        if status == "added":
            after = "".join(f"{line}\n" for hunk in hunks for line in hunk.new_lines())
        elif status == "deleted":
            before = "".join(f"{line}\n" for hunk in hunks for line in hunk.old_lines())
    return FileChange(old, new, status, hunks, before, after, binary, kind, failure)


def _is_truncated_section(preamble: Sequence[bytes]) -> bool:
    """Whether the lines before a diff's first file or commit end as a file's section does."""
    lines = [line for line in preamble if not re.fullmatch(_BETWEEN_FILES, line.rstrip())]
    last = next((line for line in reversed(lines) if line), b"")
    if re.fullmatch(_HEADER_FIELD, last.rstrip()) or _is_base85(last):
        return True
    tail = list(takewhile(lambda line: re.match(rb"[-+ \\]|\xc2\xa0|$", line), reversed(lines)))
    prose = lines[: len(lines) - len(tail)]
    is_list = all(re.match(rb" *[-+*] \S", line) for line in tail if line)
    if not prose or prose[-1].startswith((b"```", b"~~~")):
        return any(tail) and not (is_list and not tail[0])
    # After prose, a list and an indented paragraph are prose too.
    return not is_list and (bool(tail[0].strip()) or any(re.match(rb"[-+](?! \S|-*$)", line) for line in tail))


def _is_base85(line: bytes) -> bool:
    """A line of a binary patch, whose first letter says how many bytes it holds."""
    size = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz".find(line[:1]) + 1
    return size > 0 and len(line) - 1 == (size + 3) // 4 * 5 and not re.search(rb"[ .,:/]", line)
