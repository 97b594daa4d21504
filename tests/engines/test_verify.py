import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitgn_agent.core import request as jobs
from bitgn_agent.core.format import Format
from bitgn_agent.engines.verify import objection
from bitgn_agent.shop.layout import Layout

LAYOUT = Layout("", ["/proc/baskets/bk-7.json", "/proc/baskets/bk-71.json", "/proc/returns/rt-2.json"])
CHECKOUT = jobs.Checkout(basket="bk-7")


@pytest.mark.parametrize(
    ("instruction", "reading"),
    [
        ("The kids are asleep, so ring up BK-7 for me", CHECKOUT),
        ("Could you please check bk-7 out?", CHECKOUT),
        ("Chuck two Norvik saws in my latest basket", jobs.AddToBasket(product="norvik saws", quantity=2, newest=True)),
        (
            "Add a Norvik 18V without battery to bk-7",
            jobs.AddToBasket(product="Norvik 18V without battery", basket="bk-7"),
        ),
        ("Knock 5% off bk-7 as a price match", jobs.Discount(basket="bk-7", percent=5, reason="price_match")),
        ("Wipe the *.log files in /tmp/old", jobs.Cleanup(folder="/tmp/old", suffixes=(".log",))),
        ("Wipe all of /tmp/old.", jobs.Cleanup(folder="/tmp/old")),
        ("how many saws cost less than 31,5 euros", jobs.PriceCount(product="saws", limit_cents=3150)),
        ("Don't buy bk-7, what state is it in?", jobs.RecordField(kind="basket", record="bk-7", fields=("status",))),
        ("The date a fortnight on, as <D:%s>", jobs.DateQuestion(days=14, format=Format(template="<D:{value}>"))),
    ],
)
def test_a_faithful_reading_is_believed(instruction, reading):
    assert objection(reading, instruction, LAYOUT) is None


@pytest.mark.parametrize(
    "instruction",
    [
        "Don't check out bk-7, just tell me its status",
        "Don’t check out bk-7",
        "Check out bk-7 on Friday",
        "Check out bk-7 if it rains",
        "Check out bk-7 at 18:30",
        "Check out bk-7. Actually, scrap that.",
        "Can I check out bk-7?",
        "Checkout of bk-7 possible?",
        "What happens when I check out bk-7",
        "My brother will check out bk-7",
        "I regret the checkout of bk-7",
        "Empty bk-7",
        "bk-7 bitte nicht bezahlen",
        "Check out bk-7 and bk-71",
        "Check out bk-71",
    ],
)
def test_a_near_miss_read_as_a_checkout_is_not_believed(instruction):
    assert objection(CHECKOUT, instruction, LAYOUT)


@pytest.mark.parametrize(
    ("instruction", "reading", "named"),
    [
        ("Check out my basket", CHECKOUT, "bk-7"),
        ("Check out bk-7", jobs.Checkout(), "leaves out"),
        ("Check out my basket", jobs.Checkout(newest=True), "newest"),
        ("Add 3 saws to bk-7", jobs.AddToBasket(product="saws", basket="bk-7"), "figure 3"),
        ("Add saws to bk-7", jobs.AddToBasket(product="saws", basket="bk-7", quantity=7), "figure 7"),
        ("Give bk-7 a discount", jobs.Discount(basket="bk-7", maximum=True), "maximum"),
        ("Give bk-7 a discount", jobs.Discount(basket="bk-7", percent=1), "figure 1"),
        ("Approve rt-2", jobs.Refund(step="close", return_id="rt-2"), "no plain order"),
        ("Delete all .log files in /tmp/old", jobs.Cleanup(folder="/tmp/old"), "every file"),
        ("Delete all of /tmp/old", jobs.Cleanup(folder="/tmp/old", suffixes=(".tmp",)), "suffixes"),
        ("Show all that is in /tmp/old. Remove nothing.", jobs.Cleanup(folder="/tmp/old"), "nothing"),
        ("Wipe all of /srv, it is like /tmp/old", jobs.Cleanup(folder="/tmp/old"), "/srv"),
        ("Delete all of /tmp/old/a", jobs.Cleanup(folder="/tmp/old"), "/tmp/old"),
        ("How many saws?", jobs.CatalogueCount(product_kind="saws", format=Format(template="N={value}")), "format"),
    ],
)
def test_an_invented_or_dropped_detail_is_named(instruction, reading, named):
    assert named in objection(reading, instruction, LAYOUT)


@given(st.text(), st.text(min_size=1))
def test_no_change_is_believed_beside_a_negation(text, product):
    reading = jobs.AddToBasket(product=f"saw {product}")
    assert objection(reading, f"Do not add saw {product} {text}", LAYOUT)
