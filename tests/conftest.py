import os
from pathlib import Path

import pytest
from django.conf import settings
from hypothesis import settings as hypothesis_settings

from tallyrow.servers.account import account
from tests.sharing import made_once

hypothesis_settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail if any test is skipped.")


def pytest_configure():
    account()  # here, or each process would try to add it at once


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a slow fixture go to one process, and the longest groups go first."""
    slow = ["demo", "launch", "db", "installation"]

    def rank(item):
        used = (number for number, name in enumerate(slow) if name in item.fixturenames)
        return next(used, len(slow) + (item.path.parent.name != "platform"))

    items.sort(key=rank)
    for item in items:
        item.add_marker(pytest.mark.xdist_group(slow[rank(item)] if rank(item) < len(slow) else item.path.stem))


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
    from tests.servers import copy_prepared

    copy_prepared(settings.HOME.path)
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
def film():
    """A simulated drive along both sides of a row of three trees, with a row behind."""
    from tests.films import Film

    return made_once("film", lambda folder: Film(folder / "drive.mp4"))


@pytest.fixture
def public_data():
    if not (folder := os.environ.get("TALLYROW_TEST_DATA")):
        pytest.skip("needs the public photo sets: set TALLYROW_TEST_DATA (see docs/contributing.md)")
    return Path(folder)
