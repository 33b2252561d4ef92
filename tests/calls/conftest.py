import pytest

from support.tracker import Tracker


@pytest.fixture(params=["alone", "in a session"])
def tracker(request, skiff, serve):
    tracker = Tracker(skiff, serve)
    if request.param == "in a session":
        skiff.use_sessions()("@t", "get", "--number", 1)
        tracker.requests.clear()
    return tracker
