import os

import pytest


@pytest.fixture
def runs(tmp_path, monkeypatch):
    """`runs/` in an empty current folder, with no key in the environment."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.endswith("_API_KEY") or name == "ECOM_ENV_FILE"]:
        monkeypatch.delenv(name)
    return tmp_path / "runs"
