from contextlib import suppress
from xml.etree.ElementTree import Element, SubElement, tostring

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewlab.builds.junit import BadReport, read_junit

TAGS = {"passed": "flakyFailure", "failed": "failure", "error": "error", "skipped": "skipped"}
texts = st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]))
cases = st.lists(st.tuples(texts, st.sampled_from(sorted(TAGS))), max_size=8)


def report(tests):
    suite = SubElement(root := Element("testsuites"), "testsuite")
    for name, outcome in tests:
        SubElement(SubElement(suite, "testcase", name=name), TAGS[outcome])
    return tostring(root, "utf-8")


@given(cases)
def test_what_is_written_is_read_back(tests):
    assert [(test.name, test.outcome) for test in read_junit(report(tests))] == tests


@given(cases, st.integers(0))
def test_a_report_cut_short_is_refused(tests, cut):
    data = report(tests)
    with pytest.raises(BadReport):
        read_junit(data[: cut % len(data)])


@given(cases, st.integers(0), st.binary(max_size=4))
def test_damage_never_adds_a_test_or_raises_anything_else(tests, place, noise):
    data = report(tests)
    with suppress(BadReport):
        assert len(read_junit(data[: place % len(data)] + noise + data[place % len(data) :])) <= len(tests)


@pytest.mark.parametrize(
    "data",
    [
        b'<!DOCTYPE a [<!ENTITY x "y">]><testsuite>&x;</testsuite>',
        '<!DOCTYPE a SYSTEM "other.dtd"><testsuite/>'.encode("utf-16"),
        b'<?xml version="1.0" encoding="nonsense"?><testsuite/>',
        b"<a>" * 100 + b"</a>" * 100,
    ],
    ids=["entity", "external", "encoding", "deep"],
)
def test_hostile_reports_are_refused(data):
    with pytest.raises(BadReport):
        read_junit(data)
