import pytest


@pytest.fixture
def save(tmp_path):
    """Write text or bytes, as they are, to a path under the test's folder."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
