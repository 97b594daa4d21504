"""Time and peak memory of the document readers and planners, at the benchmark's size and at ten times it."""

import random
import time
import tracemalloc
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from bitgn_agent.policy import Document
from bitgn_agent.policy.notices import notices
from bitgn_agent.shop.scans import read_purchase_request, read_receipt
from bitgn_agent.workflows.dispatch import plan_wave
from bitgn_agent.workflows.fraud import review_table

Job = Callable[[], object]


def table(header: str, rows: list[tuple[object, ...]]) -> str:
    """A TSV file whose first column numbers the rows."""
    return "\n".join(["\t".join(header.split()), *("\t".join(map(str, (n, *row))) for n, row in enumerate(rows))])


def archive(scale: int, rng: random.Random) -> tuple[str, Job]:
    """Two weeks of trade, with one ring for every 170 rows."""
    start, rows = datetime(2030, 1, 1, tzinfo=UTC), list[tuple[object, ...]]()
    for ring in range(scale):
        for n in range(170):
            who = rng.randrange(160 * scale)
            minute, device = (7 * n, f"ring{ring}") if n < 5 else (rng.randrange(20_000), f"d{who}")
            rows.append((start + timedelta(minutes=minute), rng.randrange(90_000), who, device, f"c{who}", "web"))
    text = table("row_id created_at amount_cents customer device card channel", rows)
    return f"{len(rows):,} rows", lambda: review_table(text, "archive.tsv")


def receipt(scale: int, rng: random.Random, catalogue: int = 100) -> tuple[str, Job]:
    """Five lines for each hundred products, each SKU with a letter lost."""
    skus = [f"KLN-{rng.getrandbits(32):08X}" for _ in range(catalogue * scale)]
    items = "".join(f"Stoneware kiln shelf 2 10.00 20.00\n SKU {sku[1:]}\n" for sku in skus[: 5 * scale])
    text = f"{items}Subtotal {100 * scale}.00\n"
    return f"{5 * scale} items, {len(skus):,} SKUs", lambda: read_receipt(text, "receipt.txt", skus)


def purchase_request(scale: int, rng: random.Random) -> tuple[str, Job]:
    """Items with wrapped names and specs."""
    item = "{} 2 CM-{:06X} Stoneware kiln\n shelf\n specs: width cm=40; finish=plain;\n cone=10\n"
    text = "".join(item.format(n + 1, rng.getrandbits(24)) for n in range(6 * scale)) + f"Total units: {12 * scale}\n"
    return f"{6 * scale} items", lambda: read_purchase_request(text, "request.txt")


def wave(scale: int, rng: random.Random) -> tuple[str, Job]:
    """Stores on three hubs in a line, and a direct lane for each package."""
    stores, calm = [f"s{n}" for n in range(12 * scale)], "unlikely; short"
    packages = [(*rng.sample(stores, 2), rng.randint(8, 28)) for _ in range(10 * scale)]
    lanes: list[tuple[object, ...]] = [(f"h{a}", f"h{b}", 4, 4, 260, calm) for a, b in ("01", "10", "12", "21")]
    for n, store in enumerate(stores):
        for ends in ((store, f"h{n % 3}"), (f"h{n % 3}", store)):
            lanes.append((*ends, rng.randint(1, 3), rng.randint(1, 3), rng.randint(90, 210), calm))
    lanes += [(a, b, 1, rng.randint(5, 12), rng.randint(525, 980), "likely; long") for a, b, _ in packages]
    texts = table("package from to due", [*packages]), table("lane from to capacity eta cost_cents delay_hint", lanes)
    return f"{len(packages)} packages, {len(lanes)} lanes", lambda: plan_wave(texts[0], "p.tsv", texts[1], "l.tsv")


def policy(scale: int, rng: random.Random) -> tuple[str, Job]:
    """A policy that is one sentence without an end. Each run gets another, since parsing is cached by content."""
    sentence = "a basket und die kiln shelf is glazed " * 500 * scale

    def job() -> object:
        document = Document("/docs/checkout.md", f"# Checkout\n\n{sentence}{rng.random()}")
        return notices(document, "checkout", "basket", "own", frozenset())

    return f"{len(sentence):,} characters", job


def measure(job: Job) -> tuple[float, float]:
    """The least CPU time of five runs in milliseconds, and the peak of allocated memory in KiB."""
    times = []
    for _ in range(5):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return 1000 * min(times), peak / 1024


def main() -> None:
    """Print a Markdown table."""
    jobs: dict[str, Callable[[int, random.Random], tuple[str, Job]]] = {
        "fraud": archive,
        "receipt": receipt,
        "receipt, large catalogue": lambda scale, rng: receipt(scale, rng, 5_000),
        "purchase request": purchase_request,
        "dispatch": wave,
        "policy": policy,
    }
    print("| Job | Size | CPU, ms | Peak, KiB |\n|---|---|--:|--:|")
    for name, make in jobs.items():
        for scale in (1, 10):
            size, job = make(scale, random.Random(0))
            print("| {} | {} | {:.1f} | {:,.0f} |".format(name, size, *measure(job)))


if __name__ == "__main__":
    main()
