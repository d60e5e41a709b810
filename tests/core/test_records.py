from dataclasses import FrozenInstanceError, field, replace

import pytest

from reviewlab.core.records import frozen


@frozen
class Login:
    user: str
    key: str = field(default="", repr=False)
    attempts: int = field(default=0, compare=False)


@frozen
class NamedLogin(Login):
    name: str = ""


def test_records_compare_by_class_and_compared_fields():
    assert {Login("a", "k"), Login("a", "k", 2), replace(Login("b", "k"), user="a")} == {Login("a", "k")}
    assert Login("a", "k") != Login("a", "other")
    assert Login("a") != NamedLogin("a") != NamedLogin("a", name="b")


def test_a_record_shows_no_hidden_field_and_cannot_change():
    assert repr(NamedLogin("a", "k")) == "NamedLogin(user='a', attempts=0, name='')"
    with pytest.raises(FrozenInstanceError):
        Login("a").user = "b"
