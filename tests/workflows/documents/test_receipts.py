import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitgn_agent.core.decision import Abstain
from bitgn_agent.core.request import ReceiptPrice, ReceiptStock
from bitgn_agent.shop.records import Store
from bitgn_agent.shop.scans import find_branch, read_receipt
from bitgn_agent.shop.scans.text import dropped, read_lines
from bitgn_agent.workflows.receipts import receipt_price, receipt_stock
from tests.workflows.documents.fernwick import GLAZE, LARGE, PRODUCTS, QUIET, SMALL, WHEEL, product, sold
from tests.workflows.documents.paper import LAYOUTS, Sold, receipt, scanned

PATH = "/uploads/receipt.txt"
SKUS = [p["sku"] for p in PRODUCTS]
BASKET = [sold(LARGE, 2), sold(WHEEL, 1), sold(GLAZE, 10)]
EAST = ("Fernwick Osby East", "Mill Road 15")
TILL = receipt("till", BASKET, *EAST)


@pytest.fixture
def in_stock(open_shop):
    async def ask(text, files=None, path=PATH):
        return await receipt_stock(ReceiptStock(path=path), await open_shop({PATH: text} | (files or {})))

    return ask


@pytest.fixture
def within(open_shop):
    async def ask(text, cents):
        return (await receipt_price(ReceiptPrice(tolerance_cents=cents), await open_shop({PATH: text}))).message

    return ask


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", range(3))
async def test_a_noisy_receipt_cites_its_branch_and_exactly_its_products(in_stock, layout, seed):
    decision = await in_stock(scanned(receipt(layout, BASKET, *EAST), seed))
    assert decision.message == "AYE"
    assert decision.evidence == (PATH, "/proc/stores/east.json", *(f"/proc/products/{s.sku}.json" for s in BASKET))


@given(
    st.sampled_from(list(LAYOUTS)),
    st.lists(
        st.builds(sold, st.sampled_from(SKUS), st.integers(1, 40), st.integers(-600, 600)), min_size=1, max_size=6
    ),
    st.integers(),
)
def test_any_basket_reads_back_through_swapped_characters(layout, basket, seed):
    read = read_receipt(scanned(receipt(layout, basket, *EAST), seed, swaps=0.3, drops=0), PATH, SKUS)
    assert read.net == sum(s.total for s in basket)
    for item, true in zip(read.items, basket, strict=True):
        assert (true.sku in item.sku.candidates, true.quantity in item.quantities) == (True, True)


@given(st.lists(st.sampled_from([*TILL.split(), "\n", "\n", "0,00", "-1.00", "٣", "0", "100%"]) | st.text(max_size=4)))
def test_scrambled_text_is_refused_or_adds_up(pieces):
    with contextlib.suppress(Abstain):
        assert all(i.total % q == 0 for i in read_receipt(" ".join(pieces), PATH, SKUS).items for q in i.quantities)


@pytest.mark.parametrize(
    ("basket", "branch"),
    [
        ([sold(LARGE, 3)], EAST),  # one of the three is reserved
        ([sold(SMALL, 1)], EAST),  # no inventory row
        ([sold(WHEEL, 3), sold(WHEEL, 3)], EAST),
        ([sold(WHEEL, 1)], ("Fernwick Tarnside", "Ferry Street 5")),
    ],
)
async def test_a_short_line_or_a_closed_branch_is_a_no(in_stock, basket, branch):
    assert (await in_stock(receipt("slip", basket, *branch))).message == "NAY"


@pytest.mark.parametrize(("cheaper", "answer"), [(100, "AYE"), (101, "NAY"), (-100, "AYE"), (-101, "NAY")])
async def test_the_tolerance_holds_either_way_and_includes_its_limit(within, cheaper, answer):
    assert await within(receipt("german", [sold(LARGE, 2, cheaper), sold(GLAZE, 1)], *EAST), 200) == answer


async def test_prices_that_include_tax_are_compared_without_it(within):
    assert await within(f"2 {GLAZE} 13.80 27.60\nTotal 27.60\nof which VAT 20% 4.60\n", 0) == "AYE"


async def test_a_sum_that_may_include_tax_is_not_compared(within):
    with pytest.raises(Abstain, match=r"line 2: .* includes tax"):
        await within(f"2 {GLAZE} 11.50 23.00\nTotal 23.00\n", 0)


async def test_a_sum_in_another_language_is_known_by_its_tax(within):
    assert await within(f"2 {GLAZE} 11,50 23,00\nImponibile 23,00\nIVA 10% 2,30\nDa pagare 25,30\n", 0) == "AYE"


async def test_the_price_shows_that_a_letter_fell_off_a_longer_sku(in_stock):
    decision = await in_stock(receipt("till", [sold(QUIET, 1)], *EAST).replace(QUIET, WHEEL))
    assert decision.evidence[-1] == f"/proc/products/{QUIET}.json"


@pytest.mark.parametrize("printed", ["-GLZ-ISLO-BLUE", "-FW-GLZ-ISLO-BLUE", "FW-GLZ-ISLO-8LUE", "fw-glz-15l0-blue"])
async def test_a_damaged_sku_is_recognised(in_stock, printed):
    assert (await in_stock(TILL.replace(GLAZE, printed))).evidence[-1] == f"/proc/products/{GLAZE}.json"


async def test_a_product_that_the_catalogue_lacks_is_not_taken_for_its_sibling(in_stock):
    with pytest.raises(Abstain, match=r"no product .* fits both FW-KILN-ORSO-EMBER150-S26"):
        await in_stock(receipt("till", [Sold(LARGE[:-1] + "6", "Orso Ember", 1, 168200)], *EAST))


async def test_a_cut_sku_whose_siblings_cost_the_same_is_handed_on(in_stock):
    twin = {f"/proc/products/{SMALL}.json": product(SMALL, "Orso Ember 150 kiln size 10", 168000)}
    with pytest.raises(Abstain, match="could be"):
        await in_stock(receipt("german", BASKET, *EAST), twin)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("3360.00", "3370.00", "line 6: quantity times unit price"),
        ("3894.90", "3884.90", "add up to 3894.90, but the receipt says 3884.90"),
        (WHEEL, "ZZ-UNKNOWN-THING", "2 items with a SKU of the catalogue add up to"),
        (" 419.90  419.90", " -419.90  -419.90", "line 9: .* not those of a plain purchase"),
        (TILL[TILL.index("Subtotal") :], "", "ends without a subtotal"),
        (TILL, "", "names no SKU"),
        ("Card", "x" * 1001, "the limit is 1,000"),
        ("Card", "a\n" * 50_001, "the limit is 100,000"),
        ("Card", "".join(f"AB-CD-{n:04}\n" for n in range(1001)), "1,000 words that look like codes"),
    ],
    ids=range(9),
)
def test_a_broken_receipt_names_the_file_and_the_cause(old, new, cause):
    with pytest.raises(Abstain, match=f"{PATH}.*{cause}"):
        read_receipt(TILL.replace(old, new), PATH, SKUS)


@pytest.mark.parametrize("path", [None, "/uploads/", "/UPLOADS/receipt.txt"])
async def test_the_receipt_is_found_among_other_uploads(in_stock, path):
    decision = await in_stock("\ufeff" + TILL.replace("\n", "\r\n"), {"/uploads/photo.txt": "a cat"}, path)
    assert decision.evidence[0] == PATH


async def test_one_of_two_receipts_is_not_picked_at_random(in_stock):
    with pytest.raises(Abstain, match="2 files"):
        await in_stock(TILL, {"/uploads/receipt2.txt": TILL}, None)


@pytest.mark.parametrize(
    ("heading", "found"),
    [
        ("FERNWCK 05BY WE5T\nQuary Lane I0I", "west"),
        ("Fernwick Osby\nMill Road 15", "east"),
        ("Fernwick Tarn", "tarn"),
        ("Fernwick Tarn Docks", "docks"),
        ("Fernwick Osby North\nHigh Street 2", None),
        ("Fernwick Osby West\nMill Road 15", None),
    ],
)
def test_a_branch_needs_its_name_or_street_and_no_rival(heading, found):
    stores = [
        Store("east", "Fernwick Osby Upper", address="Mill Road 15"),
        Store("west", "Fernwick Osby West", address="Quarry Lane 101"),
        Store("tarn", "Fernwick Tarn"),
        Store("docks", "Fernwick Tarn Docks"),
    ]
    store = find_branch(read_lines(heading, PATH), stores)
    assert (store and store.id) == found


@pytest.mark.parametrize("count", [31, 5000])
def test_a_sku_cut_too_short_to_tell_is_refused(count):
    with pytest.raises(Abstain, match=r"line 1: .* more than 30 SKUs"):
        read_receipt("1 FW-SHELF-BATT-. 5.00\nSubtotal 5.00", PATH, [f"FW-SHELF-BATT-{n}" for n in range(count)])


def test_only_letters_fall_out():
    assert [dropped(printed, "BOS5-12") for printed in ("B05-12", "BOS5-1", "bos5-I2")] == [1, None, 0]
