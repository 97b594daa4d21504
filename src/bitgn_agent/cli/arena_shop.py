"""An arena shop as files. It lives here because `reports` and `arena` don't know each other."""

import sqlite3
from contextlib import closing
from pathlib import Path

from bitgn_agent import arena
from bitgn_agent.core.runfile import TrialRecord
from bitgn_agent.reports import cases
from bitgn_agent.reports.causes import POSED
from bitgn_agent.reports.inputs import BadInput


def save(folder: Path, family: str, seed: int) -> cases.Metadata:
    """Write a shop as a saved case, with the family's plainest task and what the arena expects of it."""
    try:
        case = arena.pose(family, seed, branch=arena.branches(family)[0])
    except ValueError as error:
        raise BadInput(str(error)) from None
    if case.database and case.database.tmpdir:
        raise BadInput(f"{family} needs a /bin/sql that fails, which a folder cannot hold; choose another family.")
    expect = case.expect
    metadata = cases.Metadata(
        version=cases.CASE_VERSION,
        instruction=case.instruction,
        actor_id=case.user,
        roles=case.roles,
        context_date=case.now,
        expected_outcome=None if expect.also else expect.outcome,
        expected_answer=expect.equals,
        answer_contains=tuple(expect.contains),
        answer_excludes=(*expect.omits, *expect.secrets),
        required_refs=tuple(expect.cite),
        expected_changes=tuple(sorted(expect.changes)),
    )
    cases.save(folder, metadata, _contents(case))
    return metadata


def behind(trial: TrialRecord) -> cases.Contents | None:
    """The whole shop of a lost arena trial, which the arena's grader says how to pose again."""
    for posed in filter(None, map(POSED.fullmatch, trial.complaints)):
        if posed[1] in (*arena.families(arena.SHOP), *arena.families(arena.SQL)):
            case = arena.pose(posed[1], int(posed[2]))
            # Another release of the arena poses another task from the same seed.
            return _contents(case) if case.instruction == trial.instruction else None
    return None


def _contents(case: arena.Case) -> cases.Contents:
    if case.database is None:
        return cases.Contents(case.files)
    with closing(sqlite3.connect(":memory:")) as db:
        for name, (columns, rows) in case.database.tables.items():
            db.execute(f"CREATE TABLE {name} ({columns})")
            for row in rows:
                db.execute(f"INSERT INTO {name} VALUES ({', '.join('?' * len(row))})", row)
        db.commit()
        return cases.Contents(case.files, db.serialize())
