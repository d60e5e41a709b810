import random

import pytest

from reviewlab.core.text import decode, find_encoding, is_binary

TEXTS = ["x = 'naïve'\n", "# José Muñoz\n", 's = "£5 ±1 °C and more"\n', "name;city\r\nZoë;Köln\r\n"]


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_unicode_is_read_and_written_back_with_or_without_a_mark(text, encoding, mark):
    data = (mark + text).encode(encoding)
    assert (decode(data), find_encoding(data), is_binary(data)) == (text, encoding, False)


@pytest.mark.parametrize("text", [*TEXTS, "é", "abé\n"])
def test_latin_1_is_read_however_short(text):
    assert decode(text.encode("latin-1")) == text


def test_a_stray_byte_does_not_spoil_the_utf_8_around_it():
    assert decode("é 日本 ".encode() + b"\xe9") == "é 日本 é"


def test_a_legacy_encoding_applies_to_the_whole_file_unless_it_is_utf_8():
    text = "„Gruß“ €5"  # in cp1252, ß“ is also one valid character of UTF-8
    assert decode(text.encode("cp1252"), "cp1252") == decode(text.encode(), "cp1252") == text


def test_valid_utf_8_is_never_read_as_anything_else():
    pieces = ["+AGE-", "+/v8", "\x1b$B", "~{ab~}", "Ã©", "§", "\u202e", "a", "\n", "# coding: cp1251\n", "日"]
    chance = random.Random(0)
    for _ in range(500):
        text = "".join(chance.choices(pieces, k=chance.randrange(6)))
        assert decode(text.encode()) == text


def test_a_nul_at_the_start_does_not_hide_a_script():
    assert decode(b"#\0\nimport os\nos.system(command)\n") == "#\0\nimport os\nos.system(command)\n"


@pytest.mark.parametrize("encoding", ["cp1251", "koi8-r", "shift_jis"])
def test_a_declared_encoding_is_used(encoding):
    text = f"#!/usr/bin/env python\n# -*- coding: {encoding} -*-\nname = 'Привет'\n"
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["unicode_escape", "cp037", "rot13", "no-such-codec"])
def test_a_declared_encoding_that_changes_ascii_is_ignored(encoding):
    text = f"# coding: {encoding}\nname = 'é\\u0041'\n"
    assert decode(text.encode("latin-1")) == text
