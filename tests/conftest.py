import pytest

from support import Folder


@pytest.fixture
def here(tmp_path):
    return Folder(tmp_path)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.get_closest_marker("slow") is None)
