import pytest
from table_support import client_of


@pytest.fixture
def client(tmp_path):
    with client_of(tmp_path) as client:
        yield client
