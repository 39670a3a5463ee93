import signal
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")

# A shell's background job starts with Ctrl-C ignored. Several tests press it, here and in child processes.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _plugins_end_with_their_test():
    from movewise.api import userfiles
    from movewise.core import registry

    with mock.patch.dict(userfiles.history), mock.patch.dict(registry._registered):
        yield


def pytest_configure(config):
    """RLCard unpacks its tables at its first import, which two workers must not do at once."""
    if not hasattr(config, "workerinput"):
        import rlcard.games.doudizhu.utils  # noqa: F401
