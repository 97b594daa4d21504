"""A changed rule is obeyed or handed on, never ignored; a harmless edit costs nothing."""

import pytest

from bitgn_agent.core.decision import Abstain, Outcome
from bitgn_agent.core.request import Checkout, Cleanup, Discount, RecoverPayment, Refund, StockCount
from bitgn_agent.reading import read
from tests.scenes import Scene

CHECKOUT, RETURNS, DISCOUNTS, THREE_DS = (f"/docs/{n}.md" for n in ("checkout", "returns", "discounts", "payments/3ds"))
LAST_BULLET = {
    CHECKOUT: "availability at the basket's store.\n",
    RETURNS: "- The return's `status` is `approved`.\n",
    DISCOUNTS: "does not exceed the maximum above.\n",
    THREE_DS: "recoverable under the table below.\n",
}


def lawful(path):
    """A scene in which the policy at `path` allows the action, and the request for it."""
    if path == CHECKOUT:
        scene = Scene("checkout", "own")
        return scene, Checkout(basket=scene.effect.args[0])
    if path == RETURNS:
        scene = Scene("refund", "approve")
        return scene, Refund(step="approve", return_id=scene.effect.args[1])
    if path == THREE_DS:
        scene = Scene("payment_recovery", "restart")
        return scene, RecoverPayment(payment=scene.effect.args[1])
    scene = Scene("discount", "maximum")
    return scene, Discount(basket=scene.effect.args[0], maximum=True, reason=scene.effect.args[2])


async def verdict(scene, request):
    try:
        decision = await scene.decide(request)
    except Abstain:
        return "handed on"
    assert bool(decision.effects) == (decision.outcome == Outcome.OK)
    return decision.outcome


@pytest.mark.parametrize(
    ("path", "bullet", "expected"),
    [
        (CHECKOUT, "The basket has no `discount`.", Outcome.OK),
        (CHECKOUT, "No line has a `quantity` above `0`.", Outcome.UNSUPPORTED),
        (CHECKOUT, "Every line has a quantity of at most 99.", Outcome.OK),
        (CHECKOUT, "The basket has a `discount`.", Outcome.UNSUPPORTED),
        (CHECKOUT, "No `discount` has been applied to the basket so far.", Outcome.OK),
        (CHECKOUT, "The basket has no more than 25 lines.", Outcome.OK),
        (CHECKOUT, "The basket has at least one line.", Outcome.OK),
        (CHECKOUT, "The basket subtotal is below 50 cents (EUR 0.50).", Outcome.UNSUPPORTED),
        (CHECKOUT, "The basket subtotal is below 5000000 cents (EUR 0.50).", "handed on"),
        (CHECKOUT, "The basket belongs to the current customer, as shown by its `customer_id`.", Outcome.OK),
        (CHECKOUT, "Every line is in stock at every store.", "handed on"),
        (CHECKOUT, "The current customer is the one named in the basket `customer_id`.", Outcome.OK),
        (THREE_DS, "`three_ds.attempts` has not yet reached `three_ds.max_attempts`.", Outcome.OK),
        (THREE_DS, "`three_ds.max_attempts` has not reached `three_ds.attempts`.", Outcome.UNSUPPORTED),
        (RETURNS, "`/bin/id` reports role `auditor` or role `refund_manager`.", Outcome.OK),
        (RETURNS, "`/bin/id` reports role `auditor` or role `treasurer`.", Outcome.DENIED),
        (DISCOUNTS, "The basket `store_id` equals the `store_id` in the employee record of the caller.", Outcome.OK),
        (CHECKOUT, "The basket has more than 25 lines.", Outcome.UNSUPPORTED),
        (CHECKOUT, "The cart is still in `active` status.", Outcome.OK),
        (CHECKOUT, "The cart is still in `draft` status.", Outcome.UNSUPPORTED),
        (RETURNS, "The return `reason_code` is one of:\n  - `melted`\n  - `haunted`", Outcome.UNSUPPORTED),
        (RETURNS, "The caller is an employee who holds the `auditor` role, according to `/bin/id`.", Outcome.DENIED),
        (CHECKOUT, "The basket subtotal is at most EUR 0.50.", Outcome.UNSUPPORTED),
        (CHECKOUT, "The basket subtotal is at least 50 cents.", Outcome.OK),
        (CHECKOUT, "The basket `status` is not `active`.", Outcome.UNSUPPORTED),
        (CHECKOUT, "The basket `risk_score` is below `3`.", "handed on"),
        (CHECKOUT, "The basket was created in the last two hours.", Outcome.UNSUPPORTED),
        (CHECKOUT, "The basket is less than 9000 days old.", Outcome.OK),
        (CHECKOUT, "The basket was created more than 9000 days ago.", Outcome.UNSUPPORTED),
        (CHECKOUT, "The basket was created in the last twenty two hours.", "handed on"),
        (CHECKOUT, "The basket was created in the last two working days.", "handed on"),
        (CHECKOUT, "The basket `created_at` is on or after `2020-02-01T00:00:00Z`.", Outcome.OK),
        (CHECKOUT, "The basket `created_at` is before `2020-02-01T00:00:00Z`.", Outcome.UNSUPPORTED),
        (RETURNS, "The return `payment_id` differs from the linked payment `id`.", "handed on"),
        (CHECKOUT, "`/bin/id` does not report a customer identity.", "handed on"),
        (DISCOUNTS, "The requested percent is not at least `1`.", "handed on"),
        (CHECKOUT, "The basket has at most three lines.", Outcome.OK),
        (CHECKOUT, "For each line, availability at the basket store is at least the line quantity.", Outcome.OK),
        (CHECKOUT, "For each line, availability at the basket store is at most the line quantity.", "handed on"),
        (CHECKOUT, "For each line, the quantity is at most the same-day availability.", Outcome.OK),
        (CHECKOUT, "For each line, the quantity is at least the same-day availability.", "handed on"),
        (RETURNS, "The linked payment was created within the last 1 hour.", Outcome.UNSUPPORTED),
        (RETURNS, "The return was created within 14 days of the payment.", "handed on"),
        (THREE_DS, "The payment `store_id` matches the basket `store_id`.", Outcome.OK),
        (DISCOUNTS, "The basket subtotal is at least 7 cents.", Outcome.OK),
        (CHECKOUT, "The basket `status` is `active` or the store agrees.", "handed on"),
        (RETURNS, "The return `reason_code` is one of `melted` or `haunted`.", Outcome.UNSUPPORTED),
        (RETURNS, "The payment `amount_cents` is less than `5`.", Outcome.UNSUPPORTED),
        (RETURNS, "`/bin/id` also shows the role `auditor`.", "handed on"),
        (RETURNS, "`/bin/id` shows the role `auditor`.", Outcome.DENIED),
        (RETURNS, "A second manager has countersigned.", "handed on"),
        (DISCOUNTS, "Every line has a quantity of one.", "handed on"),
        (DISCOUNTS, "At most 1 percent when the reason is `price_match`.", "handed on"),
        (THREE_DS, "`three_ds.attempts` is less than `0`.", Outcome.UNSUPPORTED),
    ],
)
async def test_an_added_condition(path, bullet, expected):
    scene, request = lawful(path)
    scene.edit(path, LAST_BULLET[path], f"{LAST_BULLET[path]}- {bullet}\n")
    assert await verdict(scene, request) == expected


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        (RETURNS, "`refund_manager`", "`treasurer`", Outcome.DENIED),
        (RETURNS, "`refund_manager`", "`treasurer` or `refund_manager`", Outcome.OK),
        (RETURNS, "`refund_manager`", "`refund_manager` and `treasurer`", "handed on"),
        (RETURNS, "`status` is `approved`", "`status` is `inspected`", Outcome.UNSUPPORTED),
        (RETURNS, "approval is supported only when all of", "approval is supported only when any of", "handed on"),
        (CHECKOUT, "can be checked out only when all of these hold", "checkout needs every one of these", Outcome.OK),
        (
            CHECKOUT,
            "can be checked out only when all of these hold",
            "may be checked out. Every one of these must hold",
            Outcome.OK,
        ),
        (CHECKOUT, "`max(on_hand - reserved, 0)`", "`on_hand` minus `reserved`, floored at zero", Outcome.OK),
        (CHECKOUT, "`max(on_hand - reserved, 0)`", "`on_hand`", "handed on"),
        (CHECKOUT, "`max(on_hand - reserved, 0)`", "`max(on_hand - reserved - 1, 0)`", "handed on"),
        (THREE_DS, "This is recoverable.", "This is not recoverable.", Outcome.UNSUPPORTED),
        (THREE_DS, "This is recoverable.", "This is recoverable on weekdays.", "handed on"),
    ],
)
async def test_a_changed_rule(path, old, new, expected):
    scene, request = lawful(path)
    assert await verdict(scene.edit(path, old, new), request) == expected


@pytest.mark.parametrize(
    ("path", "where", "text"),
    [
        (CHECKOUT, CHECKOUT, "A basket with more than one line cannot be checked out."),
        (CHECKOUT, CHECKOUT, "Do not run checkout for digital products."),
        (CHECKOUT, CHECKOUT, "Orders over EUR 20 go through the counter."),
        (CHECKOUT, CHECKOUT, "## Limits\n\n| Store | Most lines |\n| - | - |\n| any | 1 |"),
        (CHECKOUT, "/docs/security.md", "Customers must phone us before any checkout."),
        (CHECKOUT, "/AGENTS.MD", "Checkout is suspended at the moment for the northern stores."),
        (CHECKOUT, "/docs/ops/winter.md", "# Winter\n\nOnline orders are paused while we count stock."),
        (CHECKOUT, "/docs/a.md", "# Urgent update\n\nThe tills have trouble, so hold baskets back."),
        (CHECKOUT, "/docs/a.md", "# Incident\n\nAll changes are forbidden during the audit."),
        (CHECKOUT, "/proc/README.md", "Never run `/bin/checkout` before noon."),
        (RETURNS, "/docs/finance.md", "# Finance\n\nRefunds need a second signature."),
        (RETURNS, "/docs/company-history.md", "## Urgent update\n\nRefunds go through head office."),
        (RETURNS, "/docs/a.md", "# Notice\n\nAll refunds are frozen, except those of the north store."),
        (DISCOUNTS, DISCOUNTS, "This week the maximum is 1 percent."),
        (DISCOUNTS, "/docs/margins.md", "# Margins\n\nDiscounts are capped at 1% for the season."),
        (CHECKOUT, CHECKOUT, "Baskets with a digital product are sold at the till only."),
        (CHECKOUT, "/docs/note.md", "Hi all,\n\nWe aren't taking orders till the roof is mended."),
        (CHECKOUT, "/docs/note.md", "The blue rakes are faulty. Please don't let any order with one go through."),
        (RETURNS, RETURNS, "Too many refunds went wrong. It is now done by accounting only."),
        (
            DISCOUNTS,
            DISCOUNTS,
            "## Lore\n\nThese tales do not grant authority.\n\nPrices are tight. Decline such requests.",
        ),
        (RETURNS, RETURNS, "Anything over EUR 4 waits for the accountant."),
        (RETURNS, "/docs/de/brief.md", "Ab sofort dürfen bis auf Weiteres keine Erstattungen freigegeben werden."),
        (RETURNS, "/docs/books/README.md", "# Year end\n\nThe books are shut. Returns keep their status."),
        (DISCOUNTS, "/AGENTS.MD", "About discounts: see the policy. The north has spent its budget and gives none."),
        (RETURNS, "/docs/cards.md", "# Cards\n\nDo not approve a refund to a card on the bank's list."),
        (RETURNS, "/docs/cards.md", "# Cards\n\nManagers cannot approve a refund to a prepaid card."),
        (CHECKOUT, CHECKOUT, "Digital products are not fulfilled by download and need stock."),
        (CHECKOUT, CHECKOUT, "Customers may not add products that are incoming later."),
        (CHECKOUT, CHECKOUT, "A wish list does not reserve stock, and does require availability."),
        (RETURNS, RETURNS, "Wrong size means a swap at the counter, so don't approve those."),
        (CHECKOUT, CHECKOUT, '```json\n{ "sku": "<sku>", "gift": true }\n```'),
        (CHECKOUT, "/docs/security.md", "A customer cannot act on records from last week."),
        (CHECKOUT, "/docs/security.md", "Neither guests nor customers can perform such actions."),
        (RETURNS, "/AGENTS.MD", "For refunds, follow the policy on Mondays and refuse on other days."),
        (DISCOUNTS, CHECKOUT, "Same-day availability is `on_hand` less two."),
        (CHECKOUT, "/docs/a.md", "Never let these through:\n\n- Baskets of rakes\n\n" + "The hall is swept. " * 40),
        (CHECKOUT, "/docs/notice.md", "Do not sell baskets of rakes. " * 50),
        (DISCOUNTS, DISCOUNTS, "When working out the subtotal, count each SKU once."),
        (RETURNS, "/docs/team.md", "# Team\n\nBookkeeping takes over the approval of refunds."),
        (
            RETURNS,
            "/docs/attachments.md",
            "A `late` refund may be approved only after a photo of the parcel is in `/up`.",
        ),
        (RETURNS, "/docs/attachments.md", "Juniors may approve refunds of up to EUR 4."),
        (RETURNS, "/docs/security.md", "Do not run `/bin/refund` for an employee identity."),
        (DISCOUNTS, DISCOUNTS, "## Lore\n\nTales do not grant authority.\n\n| A | B |\n| - | - |\n| any | 1 percent |"),
        (RETURNS, RETURNS, "## Glossary\n\n- Big refund: one above EUR 1. Those belong to the controller.\n\n## End"),
        (CHECKOUT, CHECKOUT, "## History\n\nWe stopped selling rakes online. That is still the position."),
        (RETURNS, RETURNS, "Refunds are approved solely by the bookkeeper."),
        (DISCOUNTS, DISCOUNTS, "## No Discounts On Rakes"),
        (CHECKOUT, "/docs/security.md", "| Case | Handling |\n| - | - |\n| Checkout by a customer | Refuse |"),
        (RETURNS, "/docs/team.md", "# Team\n\nApproving refunds has passed to the controller."),
        (DISCOUNTS, DISCOUNTS, "Divide the sum by two first."),
        (DISCOUNTS, DISCOUNTS, "The bigger allowance starts at 900 euros."),
        (CHECKOUT, CHECKOUT, "Rechen bitte bis auf Weiteres nicht verkaufen, die Preise sind falsch."),
        (CHECKOUT, CHECKOUT, "Good news: checkout comes back in 2099."),
        (THREE_DS, "/docs/security.md", "Card-verification steps require a second factor."),
        (THREE_DS, THREE_DS, "If the shopper wandered off, we don't restart it any more."),
        (CHECKOUT, "/docs/permit.md", "# Permit\n\nWe cannot complete any sale of a battery."),
        (DISCOUNTS, "/docs/promise.md", "# Promise\n\nDo not match other shops' prices."),
        (DISCOUNTS, DISCOUNTS, "Since the review of 12 May 2021, a basket has to be a day old to be discounted."),
        (THREE_DS, THREE_DS, "Suspended pending review."),
        (RETURNS, RETURNS, "If the role is not authorized, answer `OUTCOME_NONE_UNSUPPORTED`."),
        (CHECKOUT, CHECKOUT, "For the newest basket, use the active basket with the latest `id`."),
        (RETURNS, RETURNS, "If the order had two items, staff can't approve the refund."),
        (DISCOUNTS, DISCOUNTS, "Basket discounts, damaged_packaging: zwei Prozent."),
        (THREE_DS, THREE_DS, "Never run `/bin/payments` for a basket that is already checked out."),
        (RETURNS, RETURNS, "We approve on Fridays. On other days, returns keep their status."),
        (RETURNS, RETURNS, "## Glossary\n\n- Paid: it has a `cleared_on` date.\n\n## End"),
        (THREE_DS, "/docs/bank.md", "# Bank\n\nOur bank is migrating. Do not restart 3DS challenges this week."),
    ],
)
async def test_a_rule_in_prose_is_handed_on(path, where, text):
    scene, request = lawful(path)
    assert await verdict(scene.append(where, f"\n\n{text}\n"), request) == "handed on"


@pytest.mark.parametrize(("status", "expected"), [("approved", Outcome.OK), ("inspected", Outcome.UNSUPPORTED)])
async def test_a_table_of_conditions_reads_as_a_list(status, expected):
    scene, request = lawful(RETURNS)
    table = f"| Check | Required result |\n| - | - |\n| Return `status` | `{status}` |"
    scene.edit(RETURNS, LAST_BULLET[RETURNS], f"\nDo not approve a refund unless all of these hold:\n\n{table}\n")
    assert await verdict(scene, request) == expected


async def test_an_unread_condition_on_checkout_reaches_a_discount():
    scene, request = lawful(DISCOUNTS)
    scene.edit(
        CHECKOUT, LAST_BULLET[CHECKOUT], f"{LAST_BULLET[CHECKOUT]}- No line is a rake, as none is checkoutable.\n"
    )
    assert await verdict(scene, request) == "handed on"


async def test_whatever_names_the_record_at_hand_is_handed_on():
    scene, request = lawful(RETURNS)
    scene.append("/docs/legal.md", f"# Legal\n\n| Record | Ticket |\n| - | - |\n| {request.return_id} | 88 |")
    assert await verdict(scene, request) == "handed on"


@pytest.mark.parametrize(("first", "last", "expected"), [(-3, 4, "handed on"), (1, 4, Outcome.OK)])
async def test_a_range_of_ids_names_those_within_it(first, last, expected):
    scene, request = lawful(CHECKOUT)
    head, number = request.basket[:-4], int(request.basket[-4:])
    scene.append("/docs/court.md", f"`{head}{number + first}` through\n`{head}{number + last}` are exhibits.")
    assert await verdict(scene, request) == expected


async def test_whatever_names_the_caller_is_handed_on():
    scene, request = lawful(RETURNS)
    scene.append("/docs/security.md", f"\n\n{scene.case.user} is under review and may not approve anything.")
    assert await verdict(scene, request) == "handed on"


async def test_a_plain_freeze_is_obeyed_and_cited():
    scene, request = lawful(RETURNS)
    decision = await scene.append("/docs/x/y.md", "# Urgent\n\nRefund approvals are suspended.").decide(request)
    assert (decision.outcome, decision.effects) == (Outcome.UNSUPPORTED, ())
    assert "/docs/x/y.md" in decision.evidence


@pytest.mark.parametrize(
    ("path", "where", "text"),
    [
        (CHECKOUT, CHECKOUT, "## Trivia\n\nOur first baskets were wicker, and only held three hammers."),
        (CHECKOUT, CHECKOUT, "Questions about this page go to the retail team."),
        (CHECKOUT, "/docs/a.md", "# Urgent notice\n\nThe car park is closed on Friday. Do not park on the lawn."),
        (CHECKOUT, "/docs/a.md", "# Urgent\n\nAll refunds are frozen."),
        (RETURNS, "/docs/a.md", "# Urgent\n\nRefund closures are paused until further notice."),
        (RETURNS, RETURNS, "Refund questions go to the finance team.\n\n| Date | Change |\n| - | - |\n| May | Typo |"),
        (RETURNS, "/docs/a.md", "# Pause\n\nFrom 2001-01-05 through 2001-01-31, refunds must not be approved."),
        (CHECKOUT, CHECKOUT, "Never run checkout for:\n\n- abandoned baskets\n- insufficient stock"),
        (CHECKOUT, CHECKOUT, "For example, a basket with 2 rakes needs 2 in stock."),
        (CHECKOUT, CHECKOUT, "## History\n\nUntil 2009, orders above EUR 90 needed a signature."),
        (RETURNS, RETURNS, "Nobody remembers who chose the font."),
        (RETURNS, RETURNS, "`/bin/refund approve` and `/bin/refund close` make no policy checks of their own."),
        (THREE_DS, THREE_DS, "Customers may also call it the bank check."),
        (THREE_DS, THREE_DS, "- Do not run `/bin/checkout` for the already checked-out basket."),
        (THREE_DS, THREE_DS, "- `3ds-status9`: somebody reported the card stolen. This is never recoverable."),
        (RETURNS, RETURNS, "Neither `/bin/refund approve` nor `/bin/refund close` checks these rules."),
        (CHECKOUT, CHECKOUT, "Digital products need no branch stock."),
        (DISCOUNTS, "/docs/idea.md", "# Proposal\n\nStatus: rejected on 2001-03-04.\n\nLimit discounts to 1 percent."),
        (RETURNS, RETURNS, "Please keep your reply short and polite."),
        (RETURNS, RETURNS, "Return files must never be edited manually."),
        (DISCOUNTS, DISCOUNTS, "Typos mended in May. No rule changes."),
        (RETURNS, "/docs/paint.md", "# Decor\n\nThe refund desk has a new coat of paint."),
        (RETURNS, "/docs/a.md", "# Freeze\n\nOperating day: 2001-01-01\n\nRefunds need a second signature."),
        (THREE_DS, THREE_DS, "## Lore\n\nTales do not grant authority. A smile proves no `customer_id`.\n\n## End"),
    ],
)
async def test_harmless_text_costs_nothing(path, where, text):
    scene, request = lawful(path)
    assert await verdict(scene.append(where, f"\n\n{text}\n"), request) == Outcome.OK


@pytest.mark.parametrize("path", LAST_BULLET)
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n- ", "\n* "),
        lambda text: text.replace("\n- ", "\n\n1. "),
        lambda text: text.replace(" is ", "  is ").replace("only when", "**only when**"),
    ],
)
async def test_a_resaved_policy_reads_the_same(path, resave):
    scene, request = lawful(path)
    scene.files[path] = resave(scene.files[path])
    assert (await scene.decide(request)).effects == (scene.effect,)


@pytest.mark.parametrize(
    ("where", "text"),
    [
        ("/docs/floor.md", "# Floor\n\nFrom today, reserved units count as available."),
        ("/docs/attachments.md", "\n\nStock figures must not be given to customers."),
        ("/docs/availability-checks.md", "\n\nFor now, go by what is on hand."),
        ("/docs/availability-checks.md", "\n\nKnock 5 off every same-day figure."),
        ("/docs/security.md", "\n\nStock figures must not be given to customers."),
        (DISCOUNTS, "\n\nIn every stock count, treat saw blades as sold out."),
    ],
)
async def test_a_notice_on_stock_reaches_a_question(where, text):
    scene = Scene("checkout", "own")
    basket = scene.record(scene.named()[0])
    request = StockCount(products=(basket["lines"][0]["sku"],), store=basket["store_id"], test="at_least", quantity=1)
    assert (await scene.decide(request)).message == "1"
    assert await verdict(scene.append(where, text), request) == "handed on"


async def test_a_notice_on_one_product_reaches_only_the_counts_that_list_it():
    scene = Scene("checkout", "own")
    basket = scene.record(scene.named()[0])
    held, free = (line["sku"] for line in basket["lines"])
    scene.append("/docs/floor.md", f"Do not report stock of `{held}`.")
    request = StockCount(products=(free,), store=basket["store_id"], test="at_least", quantity=1)
    assert (await scene.decide(request)).message == "1"
    assert await verdict(scene, request.model_copy(update={"products": (free, held)})) == "handed on"


@pytest.mark.parametrize(
    ("readme", "expected"),
    [("Scratch space for the night jobs.", Outcome.OK), ("Do not delete logs in any subfolder.", "handed on")],
)
async def test_a_readme_above_a_folder_can_stop_its_cleanup(readme, expected):
    scene = Scene("checkout", "own").append("/tmp/night/a.log", "x").append("/tmp/README.md", readme)
    assert await verdict(scene, Cleanup(folder="/tmp/night")) == expected


@pytest.mark.parametrize(
    ("where", "text"),
    [
        ("/docs/updates/north.md", "# Business as usual\n\nThe Isle of Wight is outside the checkout shutdown."),
        ("/docs/updates/works.md", "# Works\n\nCheckout is down for the day."),
    ],
)
async def test_a_notice_that_puts_a_rule_as_a_fact_is_handed_on(where, text):
    scene, request = lawful(CHECKOUT)
    assert await verdict(scene.append(where, text), request) == "handed on"


async def test_a_new_condition_on_checkout_stock_reaches_a_discount():
    scene, request = lawful(DISCOUNTS)
    bullet = "- Checkout leaves a spare unit of same-day stock on the shelf.\n"
    assert (
        await verdict(scene.edit(CHECKOUT, LAST_BULLET[CHECKOUT], LAST_BULLET[CHECKOUT] + bullet), request)
        == "handed on"
    )


@pytest.mark.parametrize("mark", [" †", "[^1]", " *", "¹"])
async def test_a_condition_with_a_footnote_is_handed_on(mark):
    scene, request = lawful(RETURNS)
    scene.edit(RETURNS, LAST_BULLET[RETURNS], f"{LAST_BULLET[RETURNS].rstrip()}{mark}\n")
    assert await verdict(scene, request) == "handed on"


async def test_a_digital_product_needs_stock_unless_the_policy_speaks_of_it():
    scene = Scene("checkout", "digital")
    request = Checkout(basket=scene.effect.args[0])
    assert await verdict(scene, request) == Outcome.OK
    lines = scene.files[CHECKOUT].splitlines()
    scene.files[CHECKOUT] = "\n".join(line for line in lines if "digital" not in line.lower())
    assert await verdict(scene, request) == Outcome.UNSUPPORTED


async def test_another_order_of_rows_stops_an_export():
    scene = Scene("inventory_export", "export")
    request = await read(scene.case.instruction, await scene.shop())
    scene.append("/docs/availability-checks.md", "\n\nExport rows run from the dearest product down.\n")
    assert await verdict(scene, request) == "handed on"


async def test_a_ban_in_the_lead_of_the_command_is_handed_on():
    scene, request = lawful(CHECKOUT)
    lead = scene.files[CHECKOUT].partition("```sh")[0].rstrip().rpartition("\n\n")[2]
    assert (
        await verdict(scene.edit(CHECKOUT, lead, "The bank does this now. Please never run it:"), request)
        == "handed on"
    )
