import contextlib
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitgn_agent.core.decision import Abstain
from bitgn_agent.core.request import CHANGES, Checkout, FindSku, Quote, QuoteRow, Request
from bitgn_agent.protocol.directory import DirectoryWorkspace
from bitgn_agent.reading import MAX_CHARACTERS, read, read_format, screen
from bitgn_agent.reading.finders import FINDERS
from bitgn_agent.reading.lexicon import entries, known_words, load, pattern, shared
from bitgn_agent.shop import Shop

MODELS = {model.model_fields["job"].default: model for model in get_args(get_args(Request)[0])}
ORDERS = [
    "check out basket-7101",
    "approve the refund for pay-7201",
    "close the refund for return-7301",
    "restart 3DS for pay-7201",
    "apply a 5% price_match discount to basket-7101",
    "add the Halden G125 grinder to my newest basket",
    "delete the .tmp files in /tmp/job-77",
]
HEDGES = [
    "Do not {}.",
    "Never {}.",
    "Should I {}?",
    "How do I {}?",
    "I might {}.",
    "Remind me to {}.",
    "Tomorrow, {}.",
    "Cancelled: {}.",
    "Please {} once my wife agrees.",
    "Please {} if the total is under 50.",
    "Please {} if policy allows and my boss agrees.",
    "Please {} next week.",
    "Please {}. Actually, don't.",
    "Please {}. I have to ask my partner first.",
    "Please {} and close my account.",
]


def test_every_job_has_an_entry():
    assert {entry.job for entry in entries()} == set(MODELS)


@pytest.mark.parametrize("entry", entries(), ids=lambda entry: entry.name)
def test_an_entry_names_real_fields_and_finders_and_its_patterns_compile(entry):
    fields = {name for name in (*entry.slots, *entry.defaults) if not name.startswith("_")}
    assert fields <= set(MODELS[entry.job].model_fields)
    assert {slot for slot in entry.slots.values() if isinstance(slot, str)} <= set(FINDERS)
    rules = [rule.partition(" => ")[0] for slot in entry.slots.values() if isinstance(slot, list) for rule in slot]
    for source in (*entry.cues, *entry.needs, *entry.phrases, *entry.checks, *entry.alarms, *entry.bars, *rules):
        assert not pattern(source).match(""), f"{source} matches nothing at all"


def test_a_job_that_changes_records_or_deletes_tolerates_no_unknown_word():
    strict = [
        e for e in entries() if issubclass(MODELS[e.job], CHANGES) and e.job not in ("inventory_export", "crosslist")
    ]
    assert strict
    assert [entry.name for entry in strict if entry.tolerance] == []


def test_the_shared_patterns_compile():
    for source in shared(*load("language")["patterns"]):
        assert not pattern(source).match(""), f"{source} matches nothing at all"


def test_a_pattern_cannot_repeat_without_bound():
    with pytest.raises(ValueError, match="no meaning"):
        pattern("(check out)+")


@pytest.mark.parametrize("order", ORDERS)
async def test_an_order_is_a_change_until_it_is_hedged(order, shop):
    assert isinstance(await read(f"Please {order}.", shop), CHANGES)
    for hedge in HEDGES:
        with pytest.raises(Abstain):
            await read(hedge.format(order), shop)


async def test_an_abstention_quotes_what_was_left_over(shop):
    with pytest.raises(Abstain, match='"once" in "Check out basket-7101 once my wife agrees"'):
        await read("Check out basket-7101 once my wife agrees.", shop)


@pytest.mark.parametrize(
    ("named", "basket"),
    [("BASKET-7101", "BASKET-7101"), ("basket-9999", "basket-9999"), ("basket #7101", "basket-7101")],
)
async def test_an_id_may_be_absent_or_loosely_spelt(named, basket, shop):
    assert await read(f"Check out {named}.", shop) == Checkout(basket=basket)


async def test_ids_of_another_shape_are_learnt_from_the_workspace(tmp_path):
    (tmp_path / "AGENTS.MD").write_text("Records are under /proc.")
    (tmp_path / "proc/baskets").mkdir(parents=True)
    (tmp_path / "proc/baskets/trl_x7Qa.json").write_text("{}")
    shop = await Shop.open(DirectoryWorkspace(tmp_path))
    assert await read("Check out trl_x7Qa.", shop) == Checkout(basket="trl_x7Qa")
    assert await read("Check out trl_z9Zz.", shop) == Checkout(basket="trl_z9Zz")


@pytest.mark.parametrize(
    "instruction",
    [
        "Check out basket-7101 for Anna, please",
        "What is `brand` for the Halden G125 grinder?",
        "sku for Norrk CS 165 saw",
    ],
)
async def test_a_request_without_a_store_costs_no_round_trip(instruction, shop_folder):
    shop = await Shop.open(DirectoryWorkspace(shop_folder))
    shop.stores = shop.product_names = lambda *_: pytest.fail("the shop was asked")
    with contextlib.suppress(Abstain):
        await read(instruction, shop)


async def test_a_product_without_a_familiar_word_is_found_by_the_catalogue(shop):
    assert await read("sku for ostrow truline pls", shop) == FindSku(product="ostrow truline")


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n") + "\r\n"])
async def test_a_pasted_list_is_read_however_it_was_saved(saved, shop):
    text = "Quote from stock, with the header Row\tSKU\tleft\tok\na1\tbare drill\t2\nb2\tsaw, corded\t13"
    rows = (
        QuoteRow(row_id="a1", product="bare drill", quantity=2),
        QuoteRow(row_id="b2", product="saw, corded", quantity=13),
    )
    assert await read(saved(text), shop) == Quote(rows=rows, columns=("Row", "SKU", "left", "ok"))


@pytest.mark.parametrize(
    ("instruction", "reason"),
    [
        (" \n\u200b", "empty"),
        ("x" * (MAX_CHARACTERS + 1), "the limit is 20,000"),
        ("\ufdfa" * 2000, "the limit is 20,000"),
        ("check out " * 600, "the limit is 1,000"),
    ],
    ids=["empty", "long", "long once tidied", "wordy"],
)
async def test_an_empty_or_oversized_instruction_is_refused(instruction, reason, shop):
    with pytest.raises(Abstain, match=reason):
        await read(instruction, shop)


PIECES = [
    *" ".join(ORDERS).split(),
    *[
        "Armley",
        "York",
        "TK-GRD-HAL-G125",
        "`status`",
        "3",
        "EUR",
        "1.5",
        "²",
        "'",
        '"',
        "?",
        ",",
        ".",
        ":",
        "(",
        ")",
        "\n",
        "\t",
        "-",
    ],
]


@given(st.lists(st.sampled_from(PIECES) | st.sampled_from(sorted(known_words())) | st.text(max_size=6), max_size=25))
async def test_any_text_is_read_or_abstained_from(shop, words):
    text = " ".join(words)
    screen(text)
    read_format(text)
    with contextlib.suppress(Abstain):
        assert (await read(text, shop)).job in MODELS


@pytest.mark.parametrize(
    "count", ["1,200", "1 200", "14-16", "2k", "2 hundred", "two hundred", "a thousand", "1.5", "-3"]
)
async def test_a_count_is_never_read_in_part(count, shop):
    question = "Do you have {} of 'Halden G125 grinder' in stock at Leeds Armley?"
    assert (await read(question.format(12), shop)).quantity == 12
    with pytest.raises(Abstain):
        await read(question.format(count), shop)


@pytest.mark.parametrize(
    ("amount", "cents"), [("EUR 1,044.64", 104464), ("1.044,64 EUR", 104464), ("EUR 1 044.64", None), ("EUR 2k", None)]
)
async def test_an_amount_is_never_read_in_part(amount, cents, shop):
    question = f"How many SKUs match the Halden G125 grinder under {amount}?"
    with pytest.raises(Abstain) if cents is None else contextlib.nullcontext():
        assert (await read(question, shop)).limit_cents == cents
