from types import SimpleNamespace

from reviewlab.runtime import progress


def test_a_message_is_passed_on_every_few_seconds(monkeypatch):
    clock, told = SimpleNamespace(monotonic=lambda: now), []
    monkeypatch.setattr(progress, "time", clock)
    now = 0
    tell = progress.paced(told.append)
    for now in range(12):
        tell(f"at {now}")
    assert told == ["at 5", "at 10"]
