import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.runtime.checkpoint import open_journal, read_journal


def read_records(path):
    with read_journal(path) as journal:
        return [line.record for line in journal]


@pytest.mark.parametrize("size", range(19))
def test_a_job_resumes_wherever_a_kill_cut_its_journal(tmp_path, size):
    path = tmp_path / "journal"
    path.write_bytes(b'{"a": 1}\n{"b": 2}\n'[:size])
    whole = [{"a": 1}, {"b": 2}][: (size + 1) // 9]
    with open_journal(path) as journal:
        assert [line.record for line in journal] == whole
        assert journal.read(journal.append({"c": 3})) == {"c": 3}
        assert [journal.read(line.offset) for line in journal] == [*whole, {"c": 3}]
    assert read_records(path) == [*whole, {"c": 3}]


def test_a_second_writer_is_refused_but_not_a_reader(tmp_path):
    with open_journal(path := tmp_path / "journal", fsync=True) as journal:
        with pytest.raises(ReviewlabError, match="another run is writing"), open_journal(path):
            pass
        journal.append({})
        assert read_records(path) == [{}]


def test_a_damaged_line_is_named_and_the_file_is_left_alone(tmp_path):
    (path := tmp_path / "journal").write_text(text := "{}\n\nnotes\nmore")
    with pytest.raises(ReviewlabError, match="line 3: it is damaged"), open_journal(path) as journal:
        list(journal)
    assert path.read_text() == text


def test_a_cleared_journal_is_deleted(tmp_path):
    with open_journal(path := tmp_path / "journal") as journal:
        journal.append({"a": 1})
        journal.clear()
        assert journal.append({}) == 0
        journal.clear()
    assert not path.exists()
