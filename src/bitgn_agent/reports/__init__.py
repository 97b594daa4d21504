"""What past runs show: triage, one trial's story, the HTML page, saved cases and their replay."""

from pathlib import Path


def refresh(runs_root: Path, benchmark: str) -> Path:
    """Redraw one benchmark's page from the runs under a folder, and return where it is."""
    from bitgn_agent.reports import history, page

    runs = [run for run in history.scan(runs_root).runs if run.record.benchmark == benchmark]
    return page.write(benchmark, runs, page.default_path(runs_root, benchmark))
