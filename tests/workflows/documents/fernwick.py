"""An invented shop."""

from tests.workflows.documents.paper import Sold

AGENTS = """Products are under `/proc/products`. Stores are under `/proc/stores`.

For yes/no answers, answer exactly `AYE` or `NAY`.
"""


def product(sku, name, cents, **properties):
    return {"sku": sku, "name": name, "price_cents": cents, "properties": properties}


SMALL, LARGE = "FW-KILN-ORSO-EMBER150-S10", "FW-KILN-ORSO-EMBER150-S25"
WHEEL, QUIET, GLAZE = "FW-WHL-TOSK-50", "FW-WHL-TOSK-50Q", "FW-GLZ-ISLO-BLUE"
PRODUCTS = [
    product(SMALL, "Orso Ember 150 kiln size 10", 125000, volume_l=10, vented=True, lining="soft brick"),
    product(LARGE, "Orso Ember 150 kiln size 25", 168000, volume_l=25, vented=True, lining="soft brick"),
    product(WHEEL, "Tosk 50 potter wheel", 41990, power_w=250, weight_kg="12.5"),
    product(QUIET, "Tosk 50 potter wheel quiet", 52990, power_w=250, weight_kg="14.5"),
    product(GLAZE, "Islo blue glaze 1", 1150, finish="satin gloss", cone_range="5-6"),
]


def store(id, name, street, is_open=True):
    rows = [(LARGE, 3, 1), (WHEEL, 5, 0), (GLAZE, 12, 2)]
    inventory = [{"sku": sku, "on_hand": held, "reserved": reserved} for sku, held, reserved in rows]
    return {"id": id, "name": name, "address_line_1": street, "is_open": is_open, "inventory": inventory}


STORES = [
    store("east", "Fernwick Osby East", "Mill Road 15"),
    store("west", "Fernwick Osby West", "Quarry Lane 101"),
    store("shut", "Fernwick Tarnside", "Ferry Street 5", is_open=False),
]


def sold(sku, quantity, cheaper=0):
    found = next(p for p in PRODUCTS if p["sku"] == sku)
    return Sold(sku, found["name"], quantity, found["price_cents"] - cheaper)
