import pytest

from bitgn_agent.shop.records import Product
from bitgn_agent.shop.resolver import Many, NoMatch, One, Unsure, shortlist
from tests.shop.resolver.catalogue import Catalogue


def bulb(sku, model, **properties):
    name = f"Helion Eco {model} LED Bulb {properties['fitting']} {properties['wattage_w']}W"
    return Product(sku, name, brand="Helion", family_id=model, kind_id="led_bulbs", properties=properties)


SHOP = Catalogue(
    [
        bulb("A1", "HX 7Q-2B", fitting="E27", wattage_w=8, lumen=806, color_temperature_k=2700, dimmable="no"),
        bulb("A2", "HX 7Q-2B", fitting="E27", wattage_w=8, lumen=806, color_temperature_k=4000, dimmable="yes"),
        bulb("A3", "HX 7Q-2B", fitting="E14", wattage_w=4, cord_length_m=1.5, finish="black and white", wire_mm2=2),
        bulb("B1", "HX 7Q-2BB", fitting="E27", wattage_w=12),
    ]
)
LINE = "the LED Bulb from Helion in the Helion Eco HX 7Q-2B LED Bulb line that has "


@pytest.mark.parametrize(
    ("attributes", "answer"),
    [
        ("fitting E14", One("A3")),
        ("wattage 8 W, luminous flux 806 lm, and colour temperature 4000 K", One("A2")),
        ("fitting e27 and dimmable no", One("A1")),
        ("cord length 150 cm", One("A3")),
        ("wire 2 mm2", One("A3")),
        ("finish Black and White and wattage 4 W", One("A3")),
        ("fitting E14 in the catalogue", One("A3")),
        ("fitting E27", Many(("A1", "A2"))),
        ("wattage 12 W", NoMatch()),
        ("cord length 1.5 mm", NoMatch()),
        ("finish black", NoMatch()),
        ("fitting E14 and has fitting E27", NoMatch(checked="A3")),
        ("fitting E14 and has dimmable yes", NoMatch(checked="A3")),
        ("fitting E14 and supports voice control", NoMatch(checked="A3")),
        ("fitting E14 and is wifi-enabled", NoMatch(checked="A3")),
        ("fitting E14 and has wattage 4 W", One("A3")),
        ("fitting E27 and has dimmable yes", One("A2")),
        ("fitting E14. Reply with a table", Unsure(("A1", "A2", "A3"))),
    ],
)
def test_attributes_pick_the_variants_of_a_line(attributes, answer):
    assert SHOP.resolve(LINE + attributes) == answer


def test_only_the_line_is_shortlisted():
    assert shortlist(LINE + "fitting E27", SHOP.names) == ["A1", "A2", "A3"]


def test_an_unknown_line_is_no_match():
    assert SHOP.resolve(LINE.replace("7Q-2B", "9Z-5K") + "fitting E14") == NoMatch()
