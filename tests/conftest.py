import os
import tarfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("sandbox")

from sandbox import Sandbox  # noqa: E402

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_settings_from_the_environment(monkeypatch):
    for name in [name for name in os.environ if name.startswith("SPECKIT_TOKEN_BUDGET_")]:
        monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def cache_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder := tmp_path_factory.mktemp("cache")))
    return folder


@pytest.fixture
def box(tmp_path):
    (tmp_path / "project" / ".git").mkdir(parents=True)
    return Sandbox(tmp_path / "project")


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home folder, so that no test reads a real transcript."""
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "PI_CODING_AGENT_DIR", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    return Sandbox(tmp_path / "home")


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the recordings and real projects in ../shared")
    return SHARED


@pytest.fixture
def corpus(shared, tmp_path):
    """Unpacks a real project."""

    def unpack(name, folder=""):
        if not (tmp_path / name).exists():
            with tarfile.open(shared / "corpus" / f"{name}.tar.gz") as archive:
                archive.extractall(tmp_path / name, filter="data")
        return Sandbox(tmp_path / name / folder)

    return unpack
