import json

import pytest

from bitgn_agent.protocol.directory import DirectoryWorkspace
from bitgn_agent.shop import Shop
from tests.workflows.documents.fernwick import AGENTS, PRODUCTS, STORES


@pytest.fixture
def open_shop(tmp_path):
    """Opens the invented shop, with some more files laid over it."""

    async def opened(files):
        records = {f"/proc/products/{p['sku']}.json": p for p in PRODUCTS}
        records |= {f"/proc/stores/{s['id']}.json": s for s in STORES}
        for path, content in ({"/AGENTS.MD": AGENTS} | records | files).items():
            file = tmp_path / path.lstrip("/")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        return await Shop.open(DirectoryWorkspace(tmp_path, "staff-1", ("employee",)))

    return opened
