import pytest

from triagemap import read_history


@pytest.fixture(scope="session")
def history(pytestconfig):
    return list(read_history(pytestconfig.rootpath / "examples" / "history.jsonl"))
