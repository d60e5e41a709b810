"""Reading JUnit XML that reviewed code may have written."""

import re
from dataclasses import dataclass
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from reviewlab.builds.results import TestOutcome
from reviewlab.core.errors import ReviewlabError

MAX_REPORT_BYTES = 64 << 20
MAX_ELEMENTS = 1_000_000
MAX_DEPTH = 64
MAX_TEXT = 20_000
_SECONDS = re.compile(r"[0-9]{1,9}(\.[0-9]+)?")
_OUTCOME_TAGS = {"error": TestOutcome.ERROR, "failure": TestOutcome.FAILED, "skipped": TestOutcome.SKIPPED}


class BadReport(ReviewlabError):
    """A report that is malformed, unsafe or too large."""


@dataclass(frozen=True)
class ReportedTest:
    """One `<testcase>` element."""

    class_name: str
    name: str
    file: str | None
    outcome: TestOutcome
    message: str
    output: str
    seconds: float | None = None


def read_junit(data: bytes) -> list[ReportedTest]:
    """Reads the tests of a report. Well-formed XML of another kind has none."""
    root = parse_xml(data)
    return [_read_test(case) for case in root.iter("testcase")] if root.tag in ("testsuite", "testsuites") else []


def _read_test(case: Element) -> ReportedTest:
    verdicts = [element for tag in _OUTCOME_TAGS for element in case.findall(tag)]
    texts = [element.text for element in (*verdicts, *case.findall("system-out"), *case.findall("system-err"))]
    outcome = TestOutcome.SKIPPED if case.get("status") in ("notrun", "disabled") else TestOutcome.PASSED
    message = ""
    if verdicts:
        outcome, message = _OUTCOME_TAGS[verdicts[0].tag], verdicts[0].get("message") or verdicts[0].get("type", "")
    output = "\n".join(filter(None, texts))
    class_name, name, time = case.get("classname", ""), case.get("name", ""), case.get("time", "")
    seconds = float(time) if _SECONDS.fullmatch(time) else None
    return ReportedTest(class_name, name, case.get("file"), outcome, clip(message), clip(output), seconds)


def clip(text: str) -> str:
    """Keeps both ends of a long trace: Java puts the cause at the start, and Python at the end."""
    return text if len(text) <= MAX_TEXT else f"{text[: MAX_TEXT // 2]}\n[...]\n{text[-MAX_TEXT // 2 :]}"


def parse_xml(data: bytes) -> Element:
    if len(data) > MAX_REPORT_BYTES:
        raise BadReport("it is too large")
    tree, parser = _BoundedTree(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = _refuse_doctype
    parser.StartElementHandler = tree.start
    parser.EndElementHandler = tree.end
    parser.CharacterDataHandler = tree.builder.data
    try:
        parser.Parse(data, True)
    except (expat.ExpatError, LookupError, ValueError) as error:  # The last two come from unusable encodings.
        raise BadReport(f"it is not well-formed XML ({error})") from error
    return tree.builder.close()


def _refuse_doctype(*_: object) -> None:
    raise BadReport("it has a DOCTYPE, which could expand entities")


class _BoundedTree:
    def __init__(self) -> None:
        self.builder = TreeBuilder()
        self._depth = self._elements = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        self._elements += 1
        if self._depth > MAX_DEPTH or self._elements > MAX_ELEMENTS:
            raise BadReport("it has too many elements, or nests them too deeply")
        self.builder.start(tag, attributes)

    def end(self, tag: str) -> None:
        self._depth -= 1
        self.builder.end(tag)
