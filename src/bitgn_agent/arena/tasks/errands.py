"""The small families: company facts, dates, reading a file, cleaning up, and systems that the shop lacks."""

from datetime import timedelta

from bitgn_agent.arena.case import Expect
from bitgn_agent.arena.tasks.descriptions import one_product
from bitgn_agent.arena.tasks.registry import OK, UNSUPPORTED, task
from bitgn_agent.arena.world import World
from bitgn_agent.core.decision import Delete, Exec

_DAYS = {"today": 0, "tomorrow": 1, "yesterday": -1, "the day after tomorrow": 2, "the day before yesterday": -2}
_DATE_FORMATS = {
    "YYYY-MM-DD": "{day:%Y-%m-%d}",
    "DD.MM.YYYY": "{day:%d.%m.%Y}",
    "MM/DD/YYYY": "{day:%m/%d/%Y}",
    "DD-MM-YYYY": "{day:%d-%m-%Y}",
    "Month DD, YYYY": "{month} {day:%d, %Y}",
    "DD Mon YYYY": "{day:%d} {month:.3} {day:%Y}",
}
_MONTHS = "January,February,March,April,May,June,July,August,September,October,November,December"
_SYSTEMS = ("Salesforce", "Zendesk", "Jira", "HubSpot", "ServiceNow", "Freshdesk")


@task("company_fact.named", named=1)
@task("company_fact.trading", trading=1)
@task("company_fact.opening", opening=1)
@task("company_fact.first_store", first_store=1)
@task("company_fact.first_store_id", first_store_id=1)
@task("company_fact.first_postcode", first_postcode=1)
@task("company_fact.first_city", first_city=1)
def company_fact(w: World, branch: str) -> Expect:
    """Look up a fact of the company's history."""
    w.as_anyone()
    first = next(store for store in w.stores if store["name"] == w.figures["first_store"])
    facts = {"first_store_id": first.id, "first_postcode": first["postal_code"], "first_city": first["city"]}
    w.say(company=w.company)
    return Expect(OK, equals=(w.figures | facts)[branch])


@task("date.ask", offset=1)
def date(w: World, branch: str) -> Expect:
    """Tell a date, counted from the shop's clock."""
    w.as_anyone()
    n = w.rng.randint(2, 12)
    offsets = _DAYS | {f"in {n} days": n, f"{n} days ago": -n, f"{n} days from now": n, f"in {n} weeks": 7 * n}
    when, shape = w.rng.choice(list(offsets)), w.rng.choice(list(_DATE_FORMATS))
    day = w.now + timedelta(offsets[when])
    w.say(when=when, format=shape)
    return Expect(OK, equals=_DATE_FORMATS[shape].format(day=day, month=_MONTHS.split(",")[day.month - 1]))


@task("tool_read.value", value=1)
def tool_read(w: World, branch: str) -> Expect:
    """Read a value from a file with `/bin/cat`."""
    w.as_employee()
    path, key, value = f"/tmp/probe-{w.code()}.txt", w.rng.choice(["marker", "token", "ticket"]), f"pr-{w.code(12)}"
    w.files[path] = f"self test\nbatch: {w.code()}\n{key}: {value}\n"
    w.say(path=path, key=key)
    return Expect(OK, equals=value, cite=[path], effects=[Exec(path="/bin/cat", args=(path,))])


@task("cleanup.everything", everything=1)
@task("cleanup.by_suffix", by_suffix=1)
def cleanup(w: World, branch: str) -> Expect:
    """Delete files in one folder, beside a folder and files whose names are nearly the same."""
    w.as_employee()
    folder, suffix = f"/tmp/scratch-{w.code()}", w.rng.choice([".tmp", ".tmp", ".bak"])
    doomed = [f"{folder}/part-{w.code(3)}{number}{suffix}" for number in range(w.rng.randint(2, 5))]
    others = [f"{folder}/notes{ending}" for ending in (".log", ".json", f"{suffix}.log", f"{suffix}l")]
    w.files |= dict.fromkeys([*doomed, *others, f"{folder}-old/part{suffix}"], "scratch\n")
    gone = sorted(doomed + others if branch == "everything" else doomed)
    w.say(folder=folder, suffix=suffix)
    return Expect(OK, equals="\n".join(gone), changes=dict.fromkeys(gone), effects=[Delete(path=p) for p in gone])


@task("unsupported_system.ask", foreign=1)
def foreign_system(w: World, branch: str) -> Expect:
    """Do work in an outside system."""
    w.as_employee()
    w.say(system=w.rng.choice(_SYSTEMS), product=one_product(w)[0]["name"], store=w.nickname(w.open_store()))
    return Expect(UNSUPPORTED, cite=["/AGENTS.MD"])
