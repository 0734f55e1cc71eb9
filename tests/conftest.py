import fcntl
import os
import pickle
from pathlib import Path

import pytest
from django.conf import settings
from hypothesis import settings as hypothesis_settings

from tallyrow.servers.account import account

hypothesis_settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail if any test is skipped.")


def pytest_configure():
    account()  # here, or each process would try to add it at once


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One process takes the browser, one the commands and one the rest, so that each starts only its own servers."""
    for item in items:
        folder = item.path.parent.name
        item.add_marker(pytest.mark.xdist_group(folder if folder in ("frontend", "platform") else "rest"))


def pytest_sessionfinish(session):
    if session.config.getoption("--no-skips") and session.config.pluginmanager.get_plugin("terminalreporter").stats.get(
        "skipped"
    ):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_blocker):
    """A real PostgreSQL and a real broker, started as `up` starts them."""
    import tallyrow.celery_app  # noqa: F401
    from tallyrow.servers import broker, database
    from tallyrow.servers.parts import parts_of

    with parts_of(settings.HOME) as parts:
        with django_db_blocker.unblock():
            database.start_embedded(parts)
            database.connection.close()
        broker.start(parts)
        yield
        django_db_blocker.unblock()


@pytest.fixture
def grower(db):
    from orchards.broker import broker
    from tests.grower import Grower

    broker.flushdb()  # the counts of its limits
    return Grower("hillside")


@pytest.fixture(scope="session")
def installation():
    """`tallyrow up`, shared by the tests that don't stop it."""
    from tests.servers import Installation

    started = Installation().start()
    yield started
    started.stop()


@pytest.fixture(scope="session")
def film(tmp_path_factory, worker_id):
    """A simulated drive along both sides of a row of three trees, with a row behind. One process films it for all."""
    from tests.films import Film

    folder = tmp_path_factory.getbasetemp()
    folder = folder if worker_id == "master" else folder.parent
    with (folder / "film").open("a+b") as kept:
        fcntl.flock(kept, fcntl.LOCK_EX)
        if not kept.seek(0, os.SEEK_END):
            pickle.dump(Film(folder / "drive.mp4"), kept)
        kept.seek(0)
        return pickle.load(kept)


@pytest.fixture
def public_data():
    if not (folder := os.environ.get("TALLYROW_TEST_DATA")):
        pytest.skip("needs the public photo sets: set TALLYROW_TEST_DATA (see docs/contributing.md)")
    return Path(folder)
