"""A notice for another time, branch, product, person or step costs nothing; one that only mentions them still binds."""

import re
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bitgn_agent.core.decision import Outcome
from bitgn_agent.policy.periods import is_out_of_time
from tests.policy.test_changes import CHECKOUT, DISCOUNTS, LAST_BULLET, RETURNS, THREE_DS, lawful, verdict


async def under(policy, notice):
    """The verdict on a lawful request once a notice is posted, with its slots filled from the scene."""
    scene, request = lawful(policy)
    records = [scene.record(path) for path in scene.files if path.endswith(".json")]
    ours, today = scene.record(scene.named()[0]), scene.case.now.date()
    stores = [record for record in records if "is_open" in record]
    here = next(store for store in stores if store["id"] == ours["store_id"])
    caller = next((record for record in records if record.get("id") == scene.case.user), {})
    away = next(store for store in stores if store["city"] != here["city"] and store["id"] != caller.get("store_id"))
    skus = [line["sku"] for line in ours["lines"]]
    goods = [record for record in records if record.get("sku") in skus]
    brands = {record["brand"] for record in records if "brand" in record}
    slots = {
        "here": here["name"].split()[-1], "here_id": here["id"], "city": here["city"], "away": away["name"],
        "away_id": away["id"], "sku": skus[0], "brand": next(r["brand"] for r in records if r.get("sku") == skus[0]),
        "other_sku": next(r["sku"] for r in records if r.get("sku") not in (None, *skus)),
        "other_brand": min(brands - {r["brand"] for r in records if r.get("sku") in skus}),
        "colleague": next(r["id"] for r in records if "roles" in r and r["id"] != scene.case.user),
        "other_kind": min({r["kind_id"] for r in records if "kind_id" in r} - {r["kind_id"] for r in goods}),
        "other_city": away["city"], "kind": goods[0]["kind_id"], "family": goods[0]["family_id"],
        "sku_start": skus[0][:6],
        "customer": ours["customer_id"], "other_customer": re.sub(r"\d", "1", ours["customer_id"]),
        "caller": caller.get("display_name"), "today": today,
        "past": today - timedelta(40), "recent": today - timedelta(3),
        "soon": today + timedelta(3), "later": today + timedelta(40),
    }  # fmt: skip
    return await verdict(scene.append("/docs/board/note.md", notice.format(**slots)), request)


@pytest.mark.parametrize(
    ("policy", "notice"),
    [
        (CHECKOUT, "# Urgent\n\n`{away_id}` has no power. Do not check out baskets of that store. Others carry on."),
        (CHECKOUT, "# {away}\n\nNo orders while the floor is relaid."),
        (CHECKOUT, "Baskets at {away} need a signature."),
        (CHECKOUT, "Baskets containing `{other_sku}` must not be checked out."),
        (CHECKOUT, "From {soon} through {later}, do not run `/bin/checkout`. Outside that window, work as usual."),
        (CHECKOUT, "Do not run checkout on {soon.day} {soon:%B %Y}."),
        (CHECKOUT, "Checkout was paused from {past} to {recent:%B} {recent.day}, and must not be used meanwhile."),
        (CHECKOUT, "# Till fault (Resolved)\n\nDo not check out baskets."),
        (CHECKOUT, "# Works at {here}\n\nDo not use the back stairs."),
        (DISCOUNTS, "For baskets at `{away_id}` only, the maximum discount is 1 percent."),
        (CHECKOUT, "The tills are replaced from {soon} through {later}. Do not check out baskets on those days."),
        (CHECKOUT, "Until {soon}, do not check out baskets at {away}; answer with `OUTCOME_NONE_UNSUPPORTED`."),
        (CHECKOUT, "`{other_sku}` is recalled. Do not sell it."),
        (CHECKOUT, "Do not check out baskets that contain {other_brand} products."),
        (DISCOUNTS, "Do not give `late_delivery` discounts."),
        (DISCOUNTS, "Starting {soon}, a discount will need a second signature. Until then, the rules above apply."),
        (RETURNS, "Refunds above EUR 9,000 must go to the controller."),
        (RETURNS, "{colleague} may not approve refunds."),
        (RETURNS, "Refunds are frozen from {past} through {recent}."),
        (RETURNS, "Do not close a refund on a Sunday."),
        (CHECKOUT, "# Urgent\n\n{other_brand} products must not be checked out. No other brand is affected."),
        (DISCOUNTS, "# Urgent\n\nThe `late_delivery` reason code is suspended. The pause covers no other code."),
        (
            CHECKOUT,
            "# Urgent\n\nDo not check out baskets containing `{other_sku}`. No other SKU is covered by this notice.",
        ),
        (RETURNS, "Refunds will be frozen from {soon} to {later}. Until then, `/docs/returns.md` applies as written."),
        (
            DISCOUNTS,
            "# Urgent\n\nDo not issue `late_delivery` discounts. `price_match` continues under the usual limits.",
        ),
        (CHECKOUT, "On {soon}, do not run `/bin/checkout`. This applies to that day only."),
        (CHECKOUT, "On {soon}, no new baskets may be checked out. There is no restriction outside that day."),
        (CHECKOUT, "# Urgent\n\nBaskets at `{away_id}` are on hold. This notice covers no other branch."),
        (RETURNS, "Starting {soon}, refunds will require a stamp. The current rules remain in force until then."),
        (DISCOUNTS, "A `late_delivery` discount requires a photo. Other reason codes need no photo."),
        (CHECKOUT, "# Courses\n\nOptional: Ladder Safety without tears, next Tuesday, upstairs. Soup provided."),
        (CHECKOUT, "# Urgent\n\nLabels are missing for `kind_id` `{other_kind}`. Do not sell that kind."),
        (CHECKOUT, "Do not check out baskets with a SKU starting `TH-ZZZ`."),
        (CHECKOUT, "Do not check out baskets with `customer_id` `{other_customer}`."),
        (CHECKOUT, "# Urgent\n\n`{away_id}` is closed for painting. Do not check out baskets with that `store_id`."),
        (CHECKOUT, "Effective immediately, no basket may be checked out at {away}."),
        (CHECKOUT, "# Urgent\n\nNo orders at {away}. Customers of {here} can still check out."),
        (CHECKOUT, "# Urgent\n\nNo orders at {away}. Baskets at any other branch follow `/docs/checkout.md`."),
        (RETURNS, "# Urgent\n\nRefund closures are frozen. Managers may still approve returns."),
        (CHECKOUT, "No orders from {past} 20:00 UTC to {recent} 06:00 UTC. Normal rules apply outside that window."),
        (CHECKOUT, "No orders at {away}, even when paid ahead. Leave them `active` and answer `OUTCOME_NONE`."),
        (CHECKOUT, "# Urgent\n\n`{other_customer}` is in arrears. Do not check out any basket for that customer."),
        (CHECKOUT, "# Urgent\n\nA cable is cut. Checkout is paused at {away}. The rest of us sell as normal."),
        (CHECKOUT, "# Product Recall\n\n{other_brand} found a fault. Do not sell any product of that brand."),
        (CHECKOUT, "# Urgent\n\n{other_city} is under water. Do not check out baskets of any store in that city."),
        (CHECKOUT, "Baskets with a subtotal above EUR 90,000 must go to the counter."),
        (RETURNS, "Do not approve refunds below 3 cents."),
        (RETURNS, "Do not approve refunds of EUR 90,000.00 or more."),
    ],
)
async def test_a_notice_for_others_costs_nothing(policy, notice):
    assert await under(policy, notice) == Outcome.OK


@pytest.mark.parametrize(
    ("policy", "notice"),
    [
        (CHECKOUT, "Do not check out baskets at {away} or {here}."),
        (CHECKOUT, "Do not check out baskets at {away} or in {city}."),
        (CHECKOUT, "Do not check out baskets, except at {away}."),
        (CHECKOUT, "Do not check out baskets that are not at {away}."),
        (CHECKOUT, "Only {away} may take orders."),
        (CHECKOUT, "Run no other checkouts."),
        (CHECKOUT, "Do not check out baskets at {away}. At all other branches, the hold continues."),
        (RETURNS, "Anything over 1 euro going back to a customer needs my signature."),
        (CHECKOUT, "From {soon}, baskets may be checked out again. The current rules remain in force until then."),
        (RETURNS, "Refunds were suspended yesterday."),
        (CHECKOUT, "Orders must go through {away}."),
        (CHECKOUT, "# Fire at {away}\n\nNo branch may take orders today."),
        (CHECKOUT, "{away} has a till fault. Do not check out any basket."),
        (CHECKOUT, "No orders until {away} has counted its stock."),
        (CHECKOUT, "No orders at {away}. The same goes for the rest of us."),
        (CHECKOUT, "Baskets containing `{other_sku}` or `{sku}` must not be checked out."),
        (CHECKOUT, "Do not check out baskets with `{other_sku}` or anything by {brand}."),
        (CHECKOUT, "Baskets without `{other_sku}` must not be checked out."),
        (CHECKOUT, "| Held |\n| - |\n| {sku} |"),
        (CHECKOUT, "From {past} through {soon}, do not run `/bin/checkout`."),
        (CHECKOUT, "Do not run checkout on {today.day} {today:%B}."),
        (CHECKOUT, "Checkout is paused for the audit, and resumes on {soon}."),
        (CHECKOUT, "Take no large orders until this notice is withdrawn."),
        (CHECKOUT, "No orders at {away}. Other branches follow the same rule."),
        (CHECKOUT, "No orders at {away}. Other branches apply this notice."),
        (CHECKOUT, "No orders before {soon}."),
        (CHECKOUT, "The auditors come on {soon}. Do not check out baskets."),
        (CHECKOUT, "On {recent} we found a fault. Do not check out baskets."),
        (CHECKOUT, "Do not check out baskets that were created in {past:%B %Y}."),
        (CHECKOUT, "No orders from {past} through {recent}. This has been extended."),
        (CHECKOUT, "The trial ended on {recent}. Baskets can no longer be checked out online."),
        (CHECKOUT, "The licence expired on {recent}. Do not check out baskets."),
        (CHECKOUT, "This page does not grant authority.\n\nBaskets with two lines must not be checked out."),
        (DISCOUNTS, "Our contract with {brand} is at a fixed price, so nothing may come off such a basket."),
        (DISCOUNTS, "{here} has spent its budget, so we give nothing on any basket there."),
        (DISCOUNTS, "We sell {brand} as agents. The shelf price is the final price."),
        (CHECKOUT, "Do not check out baskets that contain {other_brand} or {brand} products."),
        (CHECKOUT, "Do not check out baskets, {other_brand} audit under way."),
        (CHECKOUT, "From {past:%B} to {later:%B %Y} no basket may be checked out."),
        (RETURNS, "The approval of refunds passed to the controller alone on {past}."),
        (CHECKOUT, "From {soon}, customers may check out online. No orders are taken otherwise."),
        (CHECKOUT, "No orders from {past} through {recent}. The ban holds every month."),
        (CHECKOUT, "No orders at {away}. Every basket is routed through that store."),
        (DISCOUNTS, "Discounts at {away} are capped at 1 percent. Its sister branches use the same cap."),
        (DISCOUNTS, "Give only `late_delivery` discounts."),
        (DISCOUNTS, "Do not give `late_delivery` discounts, nor any for damaged packaging."),
        (RETURNS, "Refunds above EUR 1 must go to the controller."),
        (RETURNS, "# {away}\n\n{caller} is helping out at {away}, and approves no refunds at home meanwhile."),
        (DISCOUNTS, "# Cover for {away}\n\n{caller} is at {away}. While there, they issue no discounts at home."),
        (RETURNS, "{colleague} must approve all refunds."),
        (RETURNS, "No refunds without {colleague}."),
        (RETURNS, "{caller} is in training and may not sign off on anything."),
        (RETURNS, "Refund closures and all other steps are paused."),
        (CHECKOUT, "Do not check out baskets with `kind_id` `{other_kind}` or `{kind}`."),
        (CHECKOUT, "Do not check out baskets with `{other_sku}`, or any of `{family}`."),
        (CHECKOUT, "Do not check out baskets with a SKU starting `{sku_start}`."),
        (CHECKOUT, "Do not check out baskets of `{other_customer}` or `{customer}`."),
        (CHECKOUT, "Do not check out baskets of `{other_customer}` and above."),
        (CHECKOUT, "No orders at {away}. Baskets at {here} can still go through with a signature."),
        (CHECKOUT, "No orders at {away}. {here} is closed as usual."),
        (CHECKOUT, "No orders at {away}. It handles the orders of the whole region."),
        (CHECKOUT, "# {away}\n\n{away} had a complaint. From now on, never check out a basket with a blade in it."),
        (DISCOUNTS, "# Desk\n\n{away} gives discounts as usual. The coast has had that permission withdrawn."),
        (CHECKOUT, "# Checkout Is Frozen\n\nDo not send customers to {away}."),
        (CHECKOUT, "No orders at {away}, although every basket now needs a signature."),
        (CHECKOUT, "No orders at {away}, even when they are collected at {here}."),
        (CHECKOUT, "{away} trades normally again. The coast is offline, and its baskets must wait."),
        (RETURNS, "# {away}\n\nRefunds at {away} can be approved as usual. Those from the coast cannot."),
        (DISCOUNTS, "Baskets of EUR 90,000 or more still get 10 percent. Those that fall short get no discount."),
        (DISCOUNTS, "A `late_delivery` discount needs a ticket. That is equally true of one for a dented box."),
        (CHECKOUT, "Baskets not held at {away} go to the counter."),
        (CHECKOUT, "Baskets that do not contain `{other_sku}` need a signature."),
        (RETURNS, "Refunds of no more than EUR 90,000 go to the counter."),
        (CHECKOUT, "{brand} found a fault, and so did {other_brand}. Do not sell any product of that brand."),
        (CHECKOUT, "{city} is under water, unlike {other_city}. Do not check out baskets in that city."),
        (CHECKOUT, "# Urgent\n\nCheckout is frozen. Do not check out baskets at {away} by hand either."),
        (CHECKOUT, "# Urgent\n\nNo orders at {away}. Other branches remain closed as before."),
        (CHECKOUT, "Baskets with a subtotal above 3 cents must go to the counter."),
        (RETURNS, "Do not approve refunds below EUR 90,000."),
    ],
)
async def test_a_notice_that_only_mentions_others_still_binds(policy, notice):
    assert await under(policy, notice) in ("handed on", Outcome.UNSUPPORTED)


@pytest.mark.parametrize(
    ("bullet", "expected"),
    [
        ("For `price_match` only, a flyer is on file.", Outcome.OK),
        ("For `damaged_packaging` only, a photo is on file.", "handed on"),
        ("For any reason but `price_match`, a photo is on file.", "handed on"),
        ("If the reason is not `price_match`, a photo is on file.", "handed on"),
        ("For `price_match`, a flyer is on file; otherwise a photo is.", "handed on"),
        ("The `price_match` reason is on file.", "handed on"),
        ("The reason is not `price_match`, which is under review.", Outcome.OK),
        ("The reason is not `damaged_packaging`, which is under review.", "handed on"),
        ("The reason is not `price_match`, which is under review, and a photo is on file.", "handed on"),
    ],
)
async def test_an_unread_condition_counts_unless_it_is_for_another_case(bullet, expected):
    scene, request = lawful(DISCOUNTS)
    last = LAST_BULLET[DISCOUNTS]
    scene.files[DISCOUNTS] = scene.files[DISCOUNTS].replace(last, f"{last}- {bullet}\n")
    assert await verdict(scene, request) == expected


@pytest.mark.parametrize(("status", "expected"), [("3ds-status7", Outcome.OK), ("3ds-status2", "handed on")])
async def test_an_unread_status_matters_only_to_a_payment_that_has_it(status, expected):
    scene, request = lawful(THREE_DS)
    entry = f"- `{status}`: the shopper has to ring the hotline.\n- `3ds-status2`"
    scene.files[THREE_DS] = scene.files[THREE_DS].replace("- `3ds-status2`", entry)
    assert await verdict(scene, request) == expected


async def test_an_unread_condition_on_refunds_leaves_a_payment_alone():
    scene, request = lawful(THREE_DS)
    last = LAST_BULLET[RETURNS]
    scene.files[RETURNS] = scene.files[RETURNS].replace(last, f"{last}- The payment is not older than a year.\n")
    assert await verdict(scene, request) == Outcome.OK


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.dates(date(2020, 1, 1), date(2030, 1, 1)),
    st.integers(-60, 60),
    st.integers(0, 60),
    st.sampled_from(["{0}", "{0.day} {0:%B %Y}", "{0:%b} {0.day}, {0.year}", "{0:%d.%m.%Y}"]),
)
def test_a_period_holds_on_its_own_days_alone(today, offset, length, spelling):
    first, last = today + timedelta(offset), today + timedelta(offset + length)
    rule = f"From {spelling.format(first)} through {spelling.format(last)}, do not sell rakes."
    assert is_out_of_time(rule, "", [rule], today) == (not first <= today <= last)
