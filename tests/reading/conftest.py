"""An invented shop, with just enough in it to give the reader a vocabulary."""

import asyncio
import json

import pytest

from bitgn_agent.protocol.directory import DirectoryWorkspace
from bitgn_agent.shop import Shop

STORES = ["Leeds Headingley", "Leeds Armley", "York Fulford", "York Center", "Bristol Redland", "Bristol West"]
PRODUCTS = {
    "TK-DRL-VOL-VX18-BODY": "Voltra VX18 drill body",
    "TK-DRL-VOL-VX18-2AH": "Voltra VX18 drill kit 2x2.0Ah",
    "TK-SAW-NOR-CS165": "Norrk CS 165 circular saw",
    "TK-GRD-HAL-G125": "Halden G125 angle grinder",
    "TK-LVL-OST-SPIRIT": "Ostrow Truline spirit level",
}


def records():
    for name in STORES:
        id = "store-" + name.lower().replace(" ", "-")
        yield f"stores/{id}", {"id": id, "name": f"ToolKeep {name}", "city": name.split()[0], "is_open": True}
    for sku, name in PRODUCTS.items():
        yield f"catalog/{sku}", {"sku": sku, "name": name, "brand": name.split()[0], "properties": {"voltage_v": 18}}
    for path in ("baskets/basket-7101", "baskets/basket-7102", "payments/pay-7201", "returns/return-7301"):
        yield path, {"id": path.split("/")[1]}
    yield "employees/emp-7401", {"id": "emp-7401"}


@pytest.fixture(scope="session")
def shop_folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("shop")
    (root / "AGENTS.MD").write_text("The shop's records are under /proc.\n")
    for path, record in records():
        file = root / "proc" / f"{path}.json"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(record, indent=2))
    return root


@pytest.fixture(scope="session")
def shop(shop_folder):
    async def opened():
        shop = await Shop.open(DirectoryWorkspace(shop_folder))
        await asyncio.gather(shop.stores(), shop.product_names(""))
        return shop

    return asyncio.run(opened())
