"""A home folder for a Ray cluster that we start, so that it talks to nothing outside this machine."""

from pathlib import Path

from movewise.core.kernel import cache_root


def private_home(folder: Path) -> dict[str, str]:
    """The variables to start Ray under.

    Even with its usage statistics off, Ray's head asks the clouds' metadata addresses which cloud it is on,
    unless its home has a launcher's configuration. An empty one will do.
    """
    (folder / "ray_bootstrap_config.yaml").write_text("{}\n", "utf-8")
    homes = dict.fromkeys(("HOME", "USERPROFILE"), str(folder))
    return {**homes, "NUMBA_CACHE_DIR": str(cache_root()), "RAY_USAGE_STATS_ENABLED": "0"}
