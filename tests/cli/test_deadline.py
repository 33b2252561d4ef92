import pytest

from skiff.base import deadline as module
from skiff.base.deadline import Deadline


@pytest.fixture
def clock(monkeypatch):
    class Clock:
        now = 0.0

        def monotonic(self):
            return self.now

    monkeypatch.setattr(module, "time", Clock())
    return module.time


@pytest.mark.parametrize(("timeout", "lasts"), [(None, 3600), (150, 150)])
def test_progress_stretches_only_the_usual_limit_and_only_to_an_hour(clock, timeout, lasts):
    deadline = Deadline()
    deadline.set(timeout)
    while deadline.left:
        deadline.renew()
        clock.now += 50
    assert clock.now == lasts


def test_a_persons_time_does_not_count(clock):
    told = []
    deadline = Deadline(on_change=told.append)
    deadline.set(10)
    clock.now += 4
    with deadline:
        clock.now += 500
    assert deadline.left == 6
    assert told == [10, 6]
