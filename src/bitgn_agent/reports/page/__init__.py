"""One benchmark's runs as one self-contained HTML page."""

import base64
import hashlib
import re
import tempfile
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import jinja2

from bitgn_agent.reports.history import Run
from bitgn_agent.reports.page import details, figures

MAX_RUNS = 200


def default_path(runs_root: Path, benchmark: str) -> Path:
    """Where a benchmark's page goes: beside its folder of runs."""
    return runs_root / (re.sub(r"[^\w.-]", "_", benchmark.replace("/", "__"))[:100].lstrip(".") + ".html")


def render(benchmark: str, runs: Sequence[Run]) -> str:
    """The page for these runs, which come oldest first."""
    shown, assets = runs[-MAX_RUNS:], files(__name__)
    template, style, script = ((assets / name).read_text("utf-8") for name in ("page.html", "page.css", "page.js"))
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters |= {"points": figures.points, "duration": figures.duration}
    return environment.from_string(template).render(
        benchmark=benchmark,
        runs=shown,
        left_out=len(runs) - len(shown),
        latest=next((run for run in reversed(shown) if run.graded), None),
        tasks=figures.heatmap(shown),
        families=figures.families(shown),
        drivers=figures.drivers(shown),
        chart=figures.chart(shown),
        details=[base64.b64encode(details.packed(run)).decode() for run in shown],
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def write(benchmark: str, runs: Sequence[Run], path: Path) -> Path:
    """Replace the page whole, so that a browser or a second run never meets half of one."""
    page = render(benchmark, runs).encode(errors="replace")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        draft = Path(scratch, "draft")
        draft.write_bytes(page)
        draft.replace(path)
    return path
