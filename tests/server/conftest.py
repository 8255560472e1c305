import pytest
from serving import client_of

from vidclue import Library


@pytest.fixture(scope="module")
def client(sample_library):
    """A server with the sample as video 1. Only ask it."""
    with client_of(sample_library, host_names=("Box.example",)) as client:
        yield client


@pytest.fixture
def library():
    with Library() as library:
        yield library
