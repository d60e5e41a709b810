import csv
import gzip
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reviewlab.core.errors import ReviewlabError
from reviewlab.runtime.spreadsheets import read_rows

CLEAN = 'id,note\na,"Café, twice\nover"\nb,\n'
FORMS = {
    "clean": CLEAN.encode(),
    "mark and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16 with tabs": 'id\tnote\na\t"Café, twice\nover"\nb\t\n'.encode("utf-16"),
    "semicolons in Latin-1": 'id;note\na;"Café, twice\nover"\nb;\n'.encode("cp1252"),
    "declared separator": 'sep=|\nid|note\na|"Café, twice\nover"\nb\n'.encode(),
    "titles and blank rows": f"Notes, May;;\n,,\n\n{CLEAN},\n\n".encode(),
    "headers as typed": CLEAN.replace("id,note", " ID , Note ").encode(),
    "joined files": CLEAN.replace("b,", "\ufeffid,note\nb,").encode(),
    "gzipped": gzip.compress(CLEAN.encode()),
}


def rows_of(folder, data):
    (folder / "sheet.csv").write_bytes(data)
    return [row.cells for row in read_rows(folder / "sheet.csv", ["id", "note"])]


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_like_the_clean_one(tmp_path, form):
    assert rows_of(tmp_path, FORMS[form]) == [{"id": "a", "note": "Café, twice\nover"}, {"id": "b", "note": ""}]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\n\n", "is empty"),
        (b"id,text\n1,2\n", "no column named 'note'"),
        (b"id,note,Note\n", "more than one column"),
        (b'id,note\na,"open\nb,c\n', "line 2: a quote is never closed"),
        (b"id,note\na,one,two\n", "line 2: the row has 3 cells"),
        (b"PK\x03\x04", "workbook"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, data, cause):
    with pytest.raises(ReviewlabError, match=cause):
        rows_of(tmp_path, data)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text('a,;|"\n é').map(str.strip), max_size=4), st.sampled_from(",;\t"))
def test_whatever_is_written_is_read_back(tmp_path, notes, separator):
    rows, text = [{"id": str(at), "note": note} for at, note in enumerate(notes)], io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["id", "note"], *(row.values() for row in rows)])
    assert rows_of(tmp_path, text.getvalue().encode()) == rows
