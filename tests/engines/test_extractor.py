import pytest

from bitgn_agent import arena
from bitgn_agent.core.decision import Abstain, Outcome, ProductDoubt
from bitgn_agent.core.request import FindSku
from bitgn_agent.engines.setup import build_engines
from bitgn_agent.engines.trial import open_trial
from tests.engines.playing import play, posed
from tests.models.scripted import call, endpoint, error, says

BASKET = posed("checkout", "own").solution.effects[0].args[0]
ORDER = f"Ring up {BASKET}, lickety-split"
READING = call("job_checkout", basket=BASKET)
REFUSAL = call("answer", message="Left alone.", outcome="OUTCOME_NONE_UNSUPPORTED")
NOTICE = "Checkout requires that the basket is worth no more than {} cents."


def replying(small, main=None):
    """The helper's reply, the main model's second opinion, and a refusal from the loop."""

    def reply(request):
        in_loop = any(tool["function"]["name"] == "answer" for tool in request["tools"])
        return REFUSAL if in_loop else small if request["model"] == "small" else main or small

    return reply


async def test_what_the_rules_can_read_costs_no_tokens():
    played = await play("auto", posed("checkout", "own"), error(500, "unused"))
    assert (played.sandbox.grade().score, played.requests) == (1, [])


async def test_a_question_is_read_by_the_helper_alone_after_one_correction():
    case = posed("date", "offset", "Welches Datum ist morgen?")
    played = await play("auto", case, call("job_date", days="soon"), call("job_date", days=1))
    assert (played.result.engine, played.models) == ("extractor", ["small", "small"])
    assert played.sandbox.answered.message == f"{case.now.fromordinal(case.now.toordinal() + 1):%Y-%m-%d}"
    assert "days" in played.results()[0]


async def test_a_change_is_made_when_code_and_the_main_model_agree():
    played = await play("auto", posed("checkout", "own", ORDER), replying(READING))
    assert (played.sandbox.grade().score, played.result.engine, played.models) == (1, "extractor", ["small", "local"])


@pytest.mark.parametrize(
    ("instruction", "small", "main"),
    [
        (f"Lickety-split: on no account ring up {BASKET}", READING, None),
        (f"Ring up {BASKET} when pigs fly", READING, None),
        ("Ring up my things, lickety-split", READING, None),
        (ORDER, READING, call("cannot", reason="unclear")),
        (ORDER, READING, call("job_checkout")),
        (ORDER, says(READING, READING), None),
        (ORDER, says(content="Sure!", finish="stop"), None),
        (ORDER, error(401, "bad key"), None),
    ],
)
async def test_a_doubtful_change_goes_on_to_the_loop(instruction, small, main):
    case = posed("checkout", "own", instruction)
    played = await play("auto", case, replying(small, main))
    assert (played.result.engine, played.sandbox.files) == ("loop", case.files)


async def test_a_misreading_that_leads_nowhere_does_not_bind_the_loop():
    case = posed("checkout", "own", "Ring up my things, lickety-split")
    misreading = call("job_stock_total", product="things", store="my")
    answer = call("answer", message="Not a number.", outcome="OUTCOME_OK")
    played = await play("auto", case, misreading, answer)
    assert (played.result.engine, played.sandbox.answered.message) == ("loop", "Not a number.")


async def test_a_description_is_settled_among_the_candidates_only():
    sandbox = arena.Sandbox(posed("sku_lookup", "one"))
    trial = await open_trial("Which is it?", sandbox, [].append)
    first, second, outsider = trial.shop.layout.ids("product")[:3]
    trial.request = FindSku(product="the whatsit")
    handed = Abstain("unsure", ProductDoubt(description="the whatsit", candidates=(first, second)))
    steps = call("choose", skus=[outsider]), call("choose", skus=[second])
    async with endpoint(*steps) as server, build_engines("auto", server.settings()) as engines:
        decision = await engines.chain[1].decide(trial, handed)
    assert (decision.outcome, decision.message) == (Outcome.OK, second)
    assert "not a candidate" in server.results()[0]


def limit(cents, quote=None, test="<="):
    check = {"fact": "basket.subtotal_cents", "test": test, "values": [cents], "quote": quote or NOTICE.format(cents)}
    return call("conditions", conditions=[check])


def with_notice(cents):
    return posed("checkout", "own", files={"/docs/urgent-update.md": f"# Urgent update\n\n{NOTICE.format(cents)}\n"})


@pytest.mark.parametrize(("cents", "outcome"), [(5, Outcome.UNSUPPORTED), (90_000_000, Outcome.OK)])
async def test_a_new_rule_is_read_into_a_condition_and_obeyed(cents, outcome):
    played = await play("auto", with_notice(cents), replying(limit(cents)))
    assert (played.result.engine, played.sandbox.answered.outcome) == ("extractor", outcome)
    assert "/docs/urgent-update.md" in played.sandbox.answered.refs


@pytest.mark.parametrize(
    ("small", "main"),
    [
        (limit(5, quote="Baskets of any worth are welcome."), None),
        (limit(90_000_000, quote=NOTICE.format(5)), None),
        (call("conditions", conditions=[]), None),
        (limit(5, test=">"), limit(5)),
    ],
)
async def test_a_misread_rule_lets_no_change_through(small, main):
    case = with_notice(5)
    played = await play("auto", case, replying(small, main))
    assert (played.result.engine, played.sandbox.files) == ("loop", case.files)


def with_aside():
    return posed("checkout", "own", files={"/docs/trip.md": "At the trade fair, hotel checkout must be by ten.\n"})


async def test_two_models_may_set_a_rule_on_something_else_aside():
    played = await play("auto", with_aside(), replying(call("elsewhere", quote="hotel")))
    assert (played.result.engine, played.models) == ("extractor", ["small", "local"])
    assert played.sandbox.grade().score == 1


@pytest.mark.parametrize(("main", "settings"), [(call("cannot"), {}), (None, {"helper_model": "local"})])
async def test_one_model_alone_sets_no_rule_aside_before_a_change(main, settings):
    case = with_aside()
    played = await play("auto", case, replying(call("elsewhere", quote="hotel"), main), **settings)
    assert (played.result.engine, played.sandbox.files) == ("loop", case.files)


async def test_a_condition_s_values_are_offered_as_text():
    played = await play("auto", with_notice(5), replying(limit("5")))
    [schema] = [
        t["function"]["parameters"] for t in played.requests[0]["tools"] if t["function"]["name"] == "conditions"
    ]
    assert schema["properties"]["conditions"]["items"]["properties"]["values"]["items"] == {"type": "string"}
    assert (played.result.engine, played.sandbox.answered.outcome) == ("extractor", Outcome.UNSUPPORTED)
