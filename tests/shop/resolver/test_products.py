import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitgn_agent.shop.records import Product
from bitgn_agent.shop.resolver import Many, NoMatch, One, Unsure, resolve_product, shortlist
from bitgn_agent.shop.resolver.resolution import found, ids_of
from tests.shop.resolver.catalogue import Catalogue, load

CATALOGUES = {name: load(name) for name in ("builders", "homestead", "outfitter", "workshop")}
SHOP = CATALOGUES["builders"]
ASKS = [(name, description) for name, catalogue in CATALOGUES.items() for description in catalogue.asks]


@pytest.mark.parametrize(("name", "description"), ASKS)
def test_a_description_resolves_to_its_label(name, description):
    answer, label = CATALOGUES[name].resolve(description), CATALOGUES[name].asks[description]
    assert ("?" if isinstance(answer, Unsure) else set(ids_of(answer))) == label


@pytest.mark.parametrize("name", CATALOGUES)
def test_every_product_is_found_by_its_name_and_by_its_sku(name):
    catalogue = CATALOGUES[name]
    for sku, product in catalogue.products.items():
        assert catalogue.resolve(product.name) == One(sku), product.name
        assert catalogue.resolve(f"SKU {sku.lower()}.") == One(sku)


@pytest.mark.parametrize(
    ("description", "skus"),
    [
        ("2 of 2x6ah norvik njs 260 kit", "JIG-6AH"),
        ("2×6,0 Ah Nörvik NJS‑260 kit", "JIG-6AH"),
        ("norvik njs 260, bare or the big kit", "JIG-BODY JIG-6AH"),
        ("norvik njs 260 kit, battery size undecided", "JIG-2AH JIG-6AH"),
        ("norvik njs 260 not the little battery kit", "JIG-BODY JIG-6AH"),
        ("No battery: Norvik NJS 260. Don't make me repeat it.", "JIG-BODY"),
        ("six-amp norvik njs 260 packs", "JIG-6AH"),
        ("the Norvik jigsaw", "JIG-BODY JIG-2AH JIG-6AH"),
        ("aquilon flexpro not the plain 30m hose", "HOSE-15 HOSE-50 HOSE-CART"),
        ("aquilon flexpro between 20 and 40 m", "HOSE-30 HOSE-CART"),
        ("lumeq crossline 2 without the tripod, receiver, or red beam", "LAS-GRN"),
        ("lumeq crossline 2 green laser, receiver not mentioned", "LAS-GRN LAS-TRI"),
        ("buildwise tiling and welding course", "COURSE-TILE COURSE-WELD"),
        ("voltara vg standard noise generator", "GEN-3 GEN-3E"),
        ("the battery jigsaw from Norvik and has a charger and case", "JIG-6AH"),
    ],
)
def test_the_grammar(description, skus):
    assert SHOP.resolve(description) == found(skus.split())


@pytest.mark.parametrize(
    "description",
    [
        "bare norvik njs260 jigsaw, factory seconds",
        "the Norvik jigsaw with the sparkly trim",
        "norvik njs 260 without the doohickey",
        "3 norvik njs 260 jigsaws",
        "the Waldmark",
        "the big kit",
        "",
    ],
)
def test_what_is_not_understood_is_never_guessed(description):
    assert isinstance(SHOP.resolve(description), Unsure)


def test_a_doubt_names_the_family():
    assert SHOP.resolve("the sparkly Norvik jigsaw") == Unsure(("JIG-2AH", "JIG-6AH", "JIG-BODY"))


def test_a_claim_is_tested_on_the_product_named_and_not_on_a_sibling():
    assert SHOP.resolve("bare norvik njs260 and has kit 2.0Ah battery and charger") == NoMatch(checked="JIG-BODY")
    assert SHOP.resolve("2ah norvik njs260 and has kit 2.0Ah battery and charger ") == One("JIG-2AH")
    assert SHOP.resolve("JIG-2AH and has brushless true") == One("JIG-2AH")


@pytest.mark.parametrize(("value", "answer"), [("true", One("JIG-2AH")), ("false", NoMatch(checked="JIG-2AH"))])
def test_a_claim_may_be_true_or_false(value, answer):
    assert SHOP.resolve(f"2ah norvik njs260 and has brushless {value}") == answer


def test_an_excluded_sku_leaves_its_sibling():
    assert SHOP.resolve("norvik njs 260 battery kit", excluded=["jig-6ah"]) == One("JIG-2AH")


def test_an_excluded_sku_points_at_the_family():
    assert isinstance(SHOP.resolve("waldmark larger set"), Unsure)
    assert SHOP.resolve("waldmark larger set", excluded=["BLOW-100"]) == One("BLOW-300")


def test_excluding_the_very_product_described_is_a_doubt():
    assert SHOP.resolve("bare norvik njs260", excluded=["JIG-BODY"]) == Unsure(("JIG-2AH", "JIG-6AH"))


def test_a_battery_model_is_not_mistaken_for_another_figure():
    shop = Catalogue(
        [
            Product(f"M-{n}", f"Grasso RM 34 mower set XP {n}", family_id="m", properties={"collection_l": 30})
            for n in (10, 20, 30)
        ]
    )
    assert shop.resolve("grasso rm 34 without the xp30 battery") == Many(("M-10", "M-20"))
    assert shop.resolve("grasso rm 34 xp30 kit") == One("M-30")


def test_a_saw_that_is_rail_compatible_has_no_rail():
    names = {"BODY": "body", "RAIL": "guide rail bundle", "BLADE": "blade bundle"}
    shop = Catalogue(
        [Product(k, f"Sego CS5 saw {v}", family_id="s", properties={"rail_compatible": True}) for k, v in names.items()]
    )
    assert shop.resolve("sego cs5 not the guide rail bundle") == Many(("BLADE", "BODY"))


def test_a_shortlist_is_one_whole_family():
    assert sorted(shortlist("bare norvik njs260", SHOP.names)) == ["JIG-2AH", "JIG-6AH", "JIG-BODY"]
    assert sorted(shortlist("fence post helper", SHOP.names)) == ["SHEET-CABLE", "SHEET-CONC", "SHEET-FENCE"]


def test_without_names_only_a_model_code_is_plainly_absent():
    assert resolve_product("xq18 kit, battery size undecided", [], []) == NoMatch()
    assert resolve_product("a cordless drill", [], []) == Unsure(())
    assert resolve_product("an E27 bulb", [], []) == Unsure(())


def test_an_overlong_description_is_not_read():
    description = "bare norvik njs260 " * 60
    assert (shortlist(description, SHOP.names), SHOP.resolve(description)) == ([], Unsure(()))


WORDS = sorted({word for description in SHOP.asks for word in description.split()} | {"or", "between", "፩", "0"})


@given(st.text() | st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join))
def test_any_text_gets_an_answer_from_within_its_shortlist(text):
    assert set(ids_of(SHOP.resolve(text))) <= set(shortlist(text, SHOP.names))


@given(
    st.sampled_from(sorted(SHOP.asks)), st.sampled_from([str.upper, str.lower]), st.sampled_from(["  ", "\t", "\xa0"])
)
def test_case_and_spacing_change_nothing(description, case, space):
    assert SHOP.resolve(f" {case(description).replace(' ', space)}\r\n") == SHOP.resolve(description)
