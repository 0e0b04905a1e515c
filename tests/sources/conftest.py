import json

import pytest

from triagemap_training.sources import read_sources


@pytest.fixture
def save(tmp_path):
    """Write text or bytes as they are, and anything else as JSON."""

    def write(content, name="export"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(save):
    return lambda content, name="export", **options: read_sources([save(content, name)], **options).issues
