import pytest

from support.indexed import Home


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")
