import pytest

from bitgn_agent.core.decision import Abstain
from bitgn_agent.core.format import Format
from bitgn_agent.core.request import FraudReview
from bitgn_agent.workflows.fraud import fraud_review, review_table
from tests.workflows.documents.ledger import DAY, HEADER, SHAPES, Ledger

PATH = "/archive/old.tsv"


def marked(ledger):
    return {p.ref.partition("#row=")[2] for incident in review_table(ledger.text(), PATH) for p in incident.payments}


def ring():
    ledger = Ledger()
    for n, cents in enumerate([100000, 20000, 3405]):
        ledger.pay(DAY - 10 + 9 * n, f"c{n}", device="shared", city="Corwen", cents=cents)  # over midnight
    ledger.pay(DAY, "other")
    return ledger


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(5))
def test_planted_fraud_is_marked_and_nothing_else(shape, seed):
    ledger = Ledger(seed)
    getattr(ledger, shape)()
    ledger.background()
    assert marked(ledger) == ledger.fraud


def test_a_busy_day_on_one_card_in_one_place_is_innocent():
    ledger = Ledger()
    ledger.history("ann")
    for n in range(4):
        ledger.pay(20 * DAY + 31 * n, "ann", device=n % 2, city="Corwen")
    assert marked(ledger) == set()


@pytest.mark.parametrize(("minutes", "device", "count"), [(12, 1, 2), (35, 1, 0), (12, 0, 0)])
def test_a_pair_needs_two_devices_far_apart_within_minutes(minutes, device, count):
    ledger = Ledger()
    ledger.pay(0, "ann", city="Corwen")
    ledger.pay(minutes, "ann", device=device, city="Dunwich")
    assert len(marked(ledger)) == count


@pytest.mark.parametrize(("step", "device", "own_minute"), [(15, 7, -10), (15, 7, 70), (1, 0, 60)])
def test_the_victims_own_purchase_beside_an_incident_is_left_out(step, device, own_minute):
    ledger = Ledger()
    ledger.history("ann")
    ledger.pay(20 * DAY + own_minute, "ann")
    for n in range(5):
        ledger.pay(20 * DAY + step * n, "ann", device=device, fraud=True)
    assert marked(ledger) == ledger.fraud


@pytest.mark.parametrize("missing", ["", "n/a"])
def test_a_missing_fingerprint_links_nobody(missing):
    ledger = Ledger()
    for n in range(5):
        ledger.pay(n, f"c{n}", device=missing)
    assert marked(ledger) == set()


@pytest.mark.parametrize(("template", "message"), [(None, "EUR 1234.05"), ("<{value} €>", "<1234.05 €>")])
async def test_the_answer_is_the_total_with_a_ref_a_row_and_a_reason(open_shop, template, message):
    request = FraudReview(path=PATH, format=Format(template=template))
    decision = await fraud_review(request, await open_shop({PATH: ring().text()}))
    assert (decision.message, decision.evidence) == (message, tuple(f"{PATH}#row=R{n}" for n in range(3)))
    assert decision.notes == ("3 payments of device shared in 18 minutes from 2029-03-01 23:50: 3 customers; 3 cards",)


async def test_a_clean_archive_comes_to_nothing(open_shop):
    text = ring().text().replace("web", "store_kiosk")
    decision = await fraud_review(FraudReview(path=PATH), await open_shop({PATH: text}))
    assert (decision.message, decision.evidence) == ("EUR 0.00", (PATH,))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("3405\tEUR", "3405\tCHF", "CHF and EUR"), ("archive_channel", "x", "line 1: .* archive_channel")],
)
async def test_an_archive_that_cannot_be_summed_rightly_is_handed_on(open_shop, old, new, cause):
    with pytest.raises(Abstain, match=cause):
        await fraud_review(FraudReview(path=PATH), await open_shop({PATH: ring().text().replace(old, new)}))


async def test_without_a_path_the_archived_records_are_reviewed(open_shop):
    records = {
        f"/proc/payments/{row[0]}.json": dict(zip(HEADER, row, strict=True), customer_id=row[2], basket_archived=True)
        for row in ring().rows
    }
    decision = await fraud_review(FraudReview(), await open_shop(records))
    assert (decision.message, decision.evidence) == ("EUR 1234.05", tuple(records)[:3])
