from dataclasses import FrozenInstanceError, dataclass, field, replace
from inspect import signature

import pytest

from reviewlab.core.records import frozen, record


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


@record
class Basket:
    owner: str
    items: list = field(default_factory=list)
    limit: int = field(default=3, kw_only=True)

    def __post_init__(self):
        self.room = self.limit - len(self.items)


def test_a_record_takes_its_arguments_as_a_dataclass_does():
    assert list(signature(Basket).parameters) == ["owner", "items", "limit"]
    assert vars(Basket("a", ["egg"], limit=5)) == {"owner": "a", "items": ["egg"], "limit": 5, "room": 4}
    assert Basket("a").items is not Basket("a").items
    with pytest.raises(TypeError, match=r"Basket\.__init__"):
        Basket("a", [], 5)


def test_a_frozen_dataclass_can_extend_a_frozen_record():
    @dataclass(frozen=True)
    class TimedLogin(Login):
        hour: int = 0

    assert TimedLogin("a", hour=9).user == "a"
