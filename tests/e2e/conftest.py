import pytest
from labs import Lab


def _labs(folders):
    started = []

    def start(**hosts):
        started.append(Lab(folders.mktemp("site")))
        return started[-1].start(hosts)

    yield start
    for lab in started:
        lab.down()


@pytest.fixture
def start_lab(tmp_path_factory):
    yield from _labs(tmp_path_factory)


@pytest.fixture
def site(tmp_path):
    """Laid out by the test, with no host started."""
    return Lab(tmp_path)


@pytest.fixture(scope="module")
def start_shared_lab(tmp_path_factory):
    yield from _labs(tmp_path_factory)
