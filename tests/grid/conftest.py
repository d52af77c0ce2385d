import pytest

from gridsift.grid.recognizer import WiringRecognizer


@pytest.fixture(scope="session")
def shipped():
    return WiringRecognizer.default()
