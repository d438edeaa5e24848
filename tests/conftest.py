import pytest

from support import Folder


@pytest.fixture(autouse=True)
def _own_mpi_session_folder(monkeypatch, tmp_path_factory):
    """Open MPI's jobs share a folder, and one that ends may remove it while another starts."""
    monkeypatch.setenv("OMPI_MCA_orte_tmpdir_base", str(tmp_path_factory.mktemp("mpi")))


@pytest.fixture
def here(tmp_path):
    return Folder(tmp_path)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.get_closest_marker("slow") is None)
