import pytest

from support import Folder


@pytest.fixture
def here(tmp_path):
    return Folder(tmp_path)
