"""Descriptions in a customer's own words, on an invented catalogue."""

import pytest

from bitgn_agent.shop.records import Product
from bitgn_agent.shop.resolver import NoMatch, One, Unsure
from bitgn_agent.shop.resolver.resolution import found
from tests.shop.resolver.catalogue import Catalogue


def family(code, line, kind, keys, variants):
    brand = line.split()[0]
    return [
        Product(
            f"{code}-{variant}",
            f"{line} {name}".strip(),
            brand=brand,
            family_id=code,
            kind_id=kind,
            price_cents=5000 * rank,
            properties=dict(zip(keys.split(), values, strict=True)),
        )
        for rank, (variant, (name, *values)) in enumerate(variants.items(), start=1)
    ]


FAMILIES = [
    family(
        "GEN",
        "Korrin Volta generator",
        "generators",
        "output_w weight_kg noise_db wheels",
        {"1": ("900", 900, 12, 56, False), "2": ("1800", 1800, 19, 61, False), "3": ("3200", 3200, 41, 68, True)},
    ),
    family(
        "VAC",
        "Dravik Turbo vacuum",
        "vacuums",
        "dust_class tank_l tank_material frame usb_ports motion_sensor",
        {
            "20": ("20 l", "L", 20, "plastic", "steel", 0, False),
            "35": ("35 l", "M", 35, "stainless steel", "steel", 2, False),
        },
    ),
    family(
        "GLV",
        "Halden Grippa gloves",
        "gloves",
        "size color pair_count",
        {
            "M": ("black M", "M", "black", 1),
            "M6": ("black M 6-pack", "M", "black", 6),
            "L": ("orange L", "L", "orange", 1),
        },
    ),
    family(
        "SAW",
        "Tessmer RX4 jigsaw",
        "jigsaws",
        "kit power_source handle_material",
        {
            "BODY": ("body", "body only", "cordless", "rubber"),
            "RAIL": ("rail bundle", "body and rail, no battery", "cordless", "rubber"),
            "KIT": ("kit 2x4.0Ah", "2x4.0Ah batteries and charger", "cordless", "rubber"),
        },
    ),
    family(
        "TAPE",
        "Ulmar Rollo tape measure",
        "tape-measures",
        "length_m scale",
        {"3": ("3 m", 3, "metric"), "7": ("7 m", 7, "metric"), "7D": ("7 m dual", 7, "metric and imperial")},
    ),
    family(
        "TORQ",
        "Brandvik Klick torque wrench",
        "torque-wrenches",
        "min_torque_nm max_torque_nm",
        {"II": ("II", 4, 30), "III": ("III", 25, 120)},
    ),
    family(
        "MOW",
        "Grasso Robo robot mower",
        "robot-mowers",
        "cut_width_cm lawn_area_m2 wheel_count",
        {"A": ("Alfa", 24, 500, 3), "B": ("Brava", 18, 1200, 4)},
    ),
    family(
        "RAT",
        "Ostrel Zahn ratchet",
        "ratchets",
        "drive_size flex_head",
        {
            "14": ("1/4 inch", "1/4 inch", False),
            "38": ("3/8 inch", "3/8 inch", False),
            "38F": ("3/8 inch flex head", "3/8 inch", True),
        },
    ),
    family(
        "OIL",
        "Lasura Terra oil",
        "oils",
        "color volume_l anti_slip drying_h",
        {
            "S": ("clear 0.75 l", "clear", 0.75, False, 12),
            "G": ("clear anti-slip 3 l", "clear", 3, True, 3),
            "T": ("teak 3 l", "teak", 3, False, 12),
        },
    ),
    family(
        "BOOT",
        "Marvik Moor boots",
        "boots",
        "size pair_count steel_toe",
        {"9": ("size 9", 9, 1, True), "9X": ("size 9 12-pair pack", 9, 12, True), "43": ("size 43", 43, 1, True)},
    ),
    family(
        "HOSE",
        "Aquilon Rinn hose",
        "hoses",
        "diameter_mm length_m",
        {"A": ("12 mm 10 m", 12, 10), "B": ("18 mm 20 m", 18, 20), "C": ("18 mm 40 m", 18, 40)},
    ),
    family(
        "RACK",
        "Regala Stapel shelving",
        "shelving",
        "height_cm width_cm",
        {"A": ("Ada", 80, 50), "B": ("Bea", 200, 80), "C": ("Cleo", 150, 110)},
    ),
    family(
        "MASK",
        "Pulmex Frei mask",
        "masks",
        "weight_g pack_count",
        {"2": ("FFP2 20-pack", 9, 20), "3": ("FFP3 5-pack", 14, 5)},
    ),
    family("DISC", "Trenna Blitz disc", "discs", "diameter_mm", {"115": ("115 mm", 115), "180": ("180 mm", 180)}),
    family(
        "CHG",
        "Cargo Plus battery charger",
        "chargers",
        "voltage_v lithium_mode",
        {"5L": ("5 A lithium", 12, True), "9": ("9 A", 12, True), "24": ("24 V", 24, False)},
    ),
]
SHOP = Catalogue([product for variants in FAMILIES for product in variants])


@pytest.mark.parametrize(
    ("description", "skus"),
    [
        ("It's for my dad, so the Tessmer jigsaw has to come with a charger", "SAW-KIT"),
        ("I own no batteries, so I need the Tessmer jigsaw with those included", "SAW-KIT"),
        ("Got plenty of Tessmer batteries already. I need the jigsaw with nothing else in the box", "SAW-BODY"),
        ("I bought the 20 l Dravik vacuum in May and I want the 35 l one", "VAC-35"),
        ("I have to power a 1500 W heater, so I want the lightest Korrin generator", "GEN-2"),
        ("My lawn is 800 square metres. Which Grasso mower", "MOW-B"),
        ("I've got 60 euros max for a Korrin generator", "GEN-1"),
        ("Korrin generator that weighs under 20 kilos", "GEN-1 GEN-2"),
        ("Korrin generator, 19 kg at most", "GEN-1 GEN-2"),
        ("Korrin generator that can deliver 2 kW", "GEN-3"),
        ("the Korrin generator that makes the most noise", "GEN-3"),
        ("second cheapest Korrin generator", "GEN-2"),
        ("Korin Volta generator that doesnt have wheels", "GEN-1 GEN-2"),
        ("Grasso robot mower for the biggest lawns", "MOW-B"),
        ("three-wheel Grasso mower", "MOW-A"),
        ("Dravik vacuum with a metal tank", "VAC-35"),
        ("Dravik vacuum with USB", "VAC-35"),
        ("Halden gloves in anything but black", "GLV-L"),
        ("Halden gloves in a medium", "GLV-M GLV-M6"),
        ("a pack of six Halden gloves", "GLV-M6"),
        ("Halden gloves multipack", "GLV-M6"),
        ("Tessmer RX4 without any battery. No rail detail was given", "SAW-BODY SAW-RAIL"),
        ("Tessmer RX4 jigsaw, leaving out the rail bundle", "SAW-BODY SAW-KIT"),
        ("Twin-4.0Ah Tessmer RX4", "SAW-KIT"),
        ("Metric-only Ulmar Rollo 7 m", "TAPE-7"),
        ("7 metre Ulmar tape measure", "TAPE-7 TAPE-7D"),
        ("Ulmar tape measure that is 300 cm long", "TAPE-3"),
        ("Ulmar tape measure over a metre long", "TAPE-3 TAPE-7 TAPE-7D"),
        ("Brandvik torque wrench that can do 10 Nm", "TORQ-II"),
        ("korrin volta 1.8kw+", "GEN-2 GEN-3"),
        ("korrin volta within 15 to 45 kg", "GEN-2 GEN-3"),
        ("korrin volta 10-20 kg", "GEN-1 GEN-2"),
        ("korrin volta, with or without wheels", "GEN-1 GEN-2 GEN-3"),
        ("wheel-less korrin generator", "GEN-1 GEN-2"),
        ("korrin volta, top output", "GEN-3"),
        ("korrin volta, the heavy one", "GEN-3"),
        ("7m ulmar tape", "TAPE-7"),
        ("7 metres: Ulmar Rollo. I can count.", "TAPE-7"),
        ("Tessmer jigsaw with a charger in the box", "SAW-KIT"),
        ("the Grasso mower. The lawn is 800 square metres", "MOW-B"),
        ("already have Tessmer batteries, the plain jigsaw", "SAW-BODY"),
        ("no batteries so I need the Tessmer jigsaw with those included", "SAW-KIT"),
        ("brandvik klick 3", "TORQ-III"),
        ("Quarter-drive Ostrel Zahn ratchet", "RAT-14"),
        ("three-eighths ostrel zahn fixed head", "RAT-38"),
        ("three quarters of a litre of Lasura oil", "OIL-S"),
        ("lasura terra oil not clear", "OIL-T"),
        ("non slip Lasura oil", "OIL-G"),
        ("lasura terra under 4h", "OIL-G"),
        ("only oiling 3 boards, smallest tin of Lasura oil", "OIL-S"),
        ("marvik moor sz9 not the multipack", "BOOT-9"),
        ("marvik moor eu43", "BOOT-43"),
        ("One-dozen Marvik Moor boots", "BOOT-9X"),
        ("Wider-bore Aquilon Rinn hose in the shorter length", "HOSE-B"),
        ("40m aquilon rinn coil", "HOSE-C"),
        ("brandvik klick max torque below 150nm", "TORQ-II TORQ-III"),
        ("the Brandvik wrench that tops out at thirty Nm", "TORQ-II"),
        ("korrin volta min 1500w", "GEN-2 GEN-3"),
        ("korrin volta max 20kg", "GEN-1 GEN-2"),
        ("korrin volta wheels not included", "GEN-1 GEN-2"),
        ("aquilon rinn 18mmx40m", "HOSE-C"),
        ("cargo plus lithium capable", "CHG-5L CHG-9"),
        ("least 2000 watts from a Korrin generator", "GEN-3"),
        ("korrin volta excl 900w", "GEN-2 GEN-3"),
        ("the biggest size of Halden gloves", "GLV-L"),
        ("regala stapel height 80cm", "RACK-A"),
        ("regala stapel 80cm width", "RACK-B"),
        ("Widest Regala Stapel shelving", "RACK-C"),
        ("Tallest Regala Stapel shelving", "RACK-B"),
        ("My alcove is 60 cm wide. Which Regala shelving", "RACK-A"),
        ("Smallest-pack Pulmex Frei mask", "MASK-3"),
        ('4 1/2" trenna blitz', "DISC-115"),
        ("trenna blitz ø180", "DISC-180"),
    ],
)
def test_lay_words_find_their_variants(description, skus):
    assert SHOP.resolve(description) == found(skus.split())


@pytest.mark.parametrize(
    "description",
    [
        "Dravik vacuum in H class",
        "Dravik vacuum with a motion sensor",
        "Halden gloves in size small",
        "orange Halden gloves in a multipack",
        "Tessmer jigsaw with a wooden handle",
        "Tessmer jigsaw with the rail and with a battery",
        "plastic Dravik vacuum with USB",
        "Brandvik torque wrench that goes up to 300 Nm",
        "five-eighths ostrel zahn ratchet",
        "non slip version of the teak Lasura oil",
        "Lasura oil in a half litre tin",
        "Marvik boots in size 12",
        "marvik moor without steel toe",
        "Halden gloves in gold",
        "regala stapel width 200cm",
        "pulmex frei ffp5",
        "cargo plus 24v lithium",
    ],
)
def test_a_detail_that_fits_nothing_is_a_no(description):
    answer = SHOP.resolve(description)
    assert (answer.leaning if isinstance(answer, Unsure) else answer) == NoMatch()


def test_a_leaning_does_not_outlive_an_untested_claim():
    assert SHOP.resolve("Korrin trundling generator with wheels and has weight kg 5").leaning is None


@pytest.mark.parametrize("description", ["Camouflage. Halden gloves in L", "Halden gloves in L. My son loves pink"])
def test_a_detail_apart_from_the_description_is_not_dropped(description):
    assert isinstance(SHOP.resolve(description), Unsure)


def test_a_strange_word_beside_a_plain_choice_leaves_a_leaning():
    answer = SHOP.resolve("the Korrin generator with wheels that trundles")
    assert isinstance(answer, Unsure)
    assert answer.leaning == One("GEN-3")


@pytest.mark.parametrize(
    "description",
    [
        "the Korrin generator that does it all for you",
        "Zorbax generator with wheels",
        "the bare Tessmer jigsaw for atex zones",
        "the bare Tessmer jigsaw for zorbing arenas",
        "the bare Tessmer jigsaw in camouflage",
        "the bare Tessmer jigsaw that runs on gas",
        "the bare Tessmer jigsaw. It must be kosher",
        "the bare Tessmer jigsaw. My boss insists on ATEX approval",
        "bare tessmer rx4 kosher",
        "trenna blitz 180mm granite",
        "washable Pulmex FFP3 mask",
        "the bare Tessmer jigsaw. A lid on it too",
        "the 20 l Dravik vacuum. I need it to run off a battery",
        "the bare Tessmer jigsaw, as long as it's waterproof",
        "the widest Regala shelving on wheels",
        "the bare Tessmer jigsaw that has a lid",
        "the bare Tessmer jigsaw. The upright one I mean",
        "lasura terra mahogany 3l",
        "the quarter inch Ostrel ratchet that's non sparking",
        "camouflage Korrin generator with wheels",
        "I keep slipping on ladders. Which Halden gloves are made for that",
    ],
)
def test_words_that_may_choose_leave_no_leaning(description):
    answer = SHOP.resolve(description)
    assert isinstance(answer, Unsure)
    assert answer.leaning is None
