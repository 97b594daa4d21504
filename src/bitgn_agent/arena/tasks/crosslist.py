"""A competitor's scanned purchase request, to be matched against the catalogue in a TSV report."""

import string
import textwrap

from bitgn_agent.arena.case import Expect
from bitgn_agent.arena.tasks.ocr import scanned
from bitgn_agent.arena.tasks.registry import task
from bitgn_agent.arena.tasks.stock import exported
from bitgn_agent.arena.world import Record, World

_COLUMNS = (
    *("line_no", "competitor_code", "requested_description", "requested_qty", "branch_id", "branch_open"),
    *(
        "match_status",
        "matched_sku",
        "matched_product_name",
        "available_today",
        "fulfillable_qty",
        "short_qty",
        "reason",
    ),
)


def _specs(w: World, product: Record, conflict: bool) -> str:
    specs = dict(w.rng.sample(sorted(product["properties"].items()), 3))
    if conflict:
        key, value = next(iter(specs.items()))
        specs[key] = f"not {value}" if isinstance(value, str) else not value if isinstance(value, bool) else value + 5
    said = {key: str(value).lower() if isinstance(value, bool) else value for key, value in sorted(specs.items())}
    return "specs: " + "; ".join(f"{key.replace('_', ' ')}={value}" for key, value in said.items())


def _verdict(w: World, store: Record, product: Record, wanted: int, conflict: bool) -> list[object]:
    """Stock one line's product, and give the report's cells from `match_status` on."""
    lacking = w.rng.choice([0, w.rng.randint(1, wanted)])
    today = wanted - lacking if lacking else wanted + w.rng.randrange(3)
    w.shelve(store.id, product.id, today)
    if conflict:
        return ["property_mismatch", "", "", 0, 0, wanted, "requested properties do not match the catalogue"]
    match = ["exact", product.id, product["name"], today]
    if not store["is_open"]:
        return [*match, 0, wanted, "branch is closed today"]
    reason = "insufficient stock today" if lacking else "quantity available today"
    return [*match, wanted - lacking, lacking, f"exact match; {reason}"]


@task("crosslist.write", open=3, closed=1)
def crosslist(w: World, branch: str) -> Expect:
    """Write the report. One line of the request has a spec that conflicts."""
    w.as_employee()
    store, products = w.rng.choice(w.stores), w.take(w.rng.randint(4, 6))
    store["is_open"], odd, units = branch == "open", w.rng.choice(products), 0
    page = ["GIRDER & SONS BUYING OFFICE", "PURCHASE REQUEST", f"{w.company} target branch: {store['name']}", "-" * 60]
    rows: list[list[object]] = [[*_COLUMNS]]
    for number, product in enumerate(products, 1):
        code, wanted = f"CMP-{w.code(6, string.ascii_uppercase + string.digits)}", w.rng.randint(1, 9)
        first, *rest = textwrap.wrap(product["name"], 32, break_on_hyphens=False)
        page += [f"{number:<4} {wanted:<5} {code:18} {first}", *(" " * 30 + part for part in rest)]
        page += [" " * 6 + part for part in textwrap.wrap(_specs(w, product, product is odd), 50)]
        request = [number, code, product["name"], wanted, store.id, str(store["is_open"]).lower()]
        rows.append([*request, *_verdict(w, store, product, wanted, product is odd)])
        units += wanted
    page += ["=" * 60, f"Total requested lines: {len(products)}", f"Total requested units: {units}"]
    name = w.code()
    path, export = f"{w.figures['upload_root']}/{name}_purchase_request_ocr.txt", f"/exports/crosslist-{name}.tsv"
    w.files[path] = scanned(w.rng, page)
    w.say(path=path, export=export)
    return exported(export, rows, "\t", [path, "/docs/purchase-request-crosslist.md"])
