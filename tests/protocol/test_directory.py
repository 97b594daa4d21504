import hashlib
import json
import re
import sqlite3
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bitgn_agent.core.workspace import Entry, Match, NotFound, WorkspaceError
from bitgn_agent.protocol.directory import DirectoryWorkspace, sql

BASKET = "/proc/Carts/c-1/cart-7.json"
STUCK = {"status": "requires_3ds_action", "three_ds": {"status": "3ds-status2", "attempts": 1, "max_attempts": 2}}
FILES = {
    "/AGENTS.MD": "one\ntwo\nthree\n",
    "/docs/3ds.md": "Wait for a 45\nminute retry delay.",
    BASKET: json.dumps({"id": "cart-7", "status": "active"}, indent=2),
    "/proc/back/ret-1.json": '{"status":"approved","payment_id":"pay-1"}',
    "/proc/pay/pay-1.json": json.dumps(STUCK),
}


@pytest.fixture
def root(tmp_path):
    for path, text in FILES.items():
        file = tmp_path / "shop" / path[1:]
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    (tmp_path / "outside.txt").write_text("secret")
    return tmp_path / "shop"


def on_disk(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def database(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


async def test_a_slice_carries_the_whole_files_hash_and_real_spelling(root):
    file = await DirectoryWorkspace(root).read("/agents.md", 2, 9)
    assert (file.path, file.content) == ("/AGENTS.MD", "two\nthree\n")
    assert file.sha256 == hashlib.sha256(b"one\ntwo\nthree\n").hexdigest()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
async def test_a_file_saved_on_windows_reads_as_the_clean_one(root, encoding):
    (root / "note.md").write_bytes("Größe\r\n5 €\r\n".encode(encoding))
    assert (await DirectoryWorkspace(root).read("/note.md")).content == "Größe\n5 €\n"


async def test_listings_are_sorted_ignoring_case_and_cut_at_the_level(root):
    workspace = DirectoryWorkspace(root)
    assert [entry.path for entry in (await workspace.list("/proc")).entries] == [
        "/proc/back",
        "/proc/Carts",
        "/proc/pay",
    ]
    assert (await workspace.tree("/proc/carts", 1)).entries == (Entry("/proc/Carts/c-1", True),)
    assert (await workspace.tree("/proc/carts")).entries[-1] == Entry(BASKET)


async def test_find_matches_whole_names_and_search_matches_lines(root):
    workspace = DirectoryWorkspace(root)
    assert (await workspace.find("/", "cart-7")).paths == ()
    assert (await workspace.find("/", "c*-*", "file")).paths == (BASKET,)
    cut = await workspace.search("/AGENTS.MD", "(?i)^T", 1)
    assert (cut.matches, cut.truncated) == ((Match("/AGENTS.MD", 2, "two"),), True)
    assert (await workspace.search("/", re.escape('"id": "cart-7"'))).matches[0].path == BASKET


async def test_a_pattern_cannot_backtrack(root):
    (root / "long.txt").write_text("a" * 5000 + "!")
    assert (await DirectoryWorkspace(root).search("/long.txt", "^(a+)+$")).matches == ()
    with pytest.raises(WorkspaceError, match="invalid pattern"):
        await DirectoryWorkspace(root).search("/", "(?=a)")


@pytest.mark.parametrize(
    ("command", "printed", "path", "field", "value"),
    [
        ("checkout cart-7", "checked_out cart-7", BASKET, "status", "checked_out"),
        ("refund approve ret-1", "refund_approved ret-1 pay-1", "/proc/back/ret-1.json", "status", "refund_pending"),
        ("payments refund ret-1", "refund_completed ret-1 pay-1", "/proc/back/ret-1.json", "status", "closed"),
        (
            "discount cart-7 5 late e-1",
            "discount_applied cart-7 5 late e-1",
            BASKET,
            "discount",
            {"percent": 5, "reason_code": "late", "issuer_id": "e-1"},
        ),
        (
            "payments recover-3ds pay-1",
            "3ds_recovery_started pay-1",
            "/proc/pay/pay-1.json",
            "three_ds",
            {"status": "3ds-status1", "attempts": 2, "max_attempts": 2, "retry_after": "2031-05-01T10:45:00Z"},
        ),
    ],
)
async def test_a_tool_changes_one_record_in_memory_only(root, command, printed, path, field, value):
    before, workspace = on_disk(root), DirectoryWorkspace(root, now="2031-05-01T12:00:00+02:00")
    name, *args = command.split()
    assert (await workspace.exec(f"/bin/{name}", args)).stdout == printed + "\n"
    assert json.loads((await workspace.read(path)).content)[field] == value
    assert list(workspace.files.changes) == [path]
    assert on_disk(root) == before


async def test_a_tools_failure_is_an_exit_code_and_an_unknown_tool_is_not_found(root):
    workspace = DirectoryWorkspace(root, "e-1", ["employee", "clerk"])
    assert (await workspace.query("/bin/id")).stdout == "user: e-1\nroles: employee, clerk\n"
    assert (await workspace.query("/bin/cat", ["/AGENTS.MD"])).stdout == FILES["/AGENTS.MD"]
    assert (await workspace.exec("/bin/checkout", ["cart-9"])).stderr == "checkout: cart-9 not found\n"
    assert [(await workspace.exec("/bin/payments", ["recover-3ds", "pay-1"])).exit_code for _ in "12"] == [0, 1]
    with pytest.raises(NotFound):
        await workspace.exec("/bin/sh")


async def test_apply_writes_through(root):
    workspace = DirectoryWorkspace(root, apply=True)
    await workspace.write("/exports/a.csv", "x\n")
    await workspace.delete("/docs/3ds.md")
    with pytest.raises(WorkspaceError, match="has changed"):
        await workspace.write("/AGENTS.MD", "", if_match_sha256="0")
    assert (root / "exports/a.csv").read_text() == "x\n"
    assert not (root / "docs/3ds.md").exists()
    assert set(workspace.files.changes) == {"/exports/a.csv", "/docs/3ds.md"}


async def test_links_and_keys_are_no_part_of_the_workspace(root):
    (root / "link.txt").symlink_to(root.parent / "outside.txt")
    (root / "up").symlink_to(root.parent)
    (root / ".env").write_text("KEY=secret")
    workspace = DirectoryWorkspace(root, apply=True)
    assert (await workspace.search("/", "secret")).matches == ()
    for path in ("/link.txt", "/up/outside.txt", "/up/new.txt", "/.env"):
        with pytest.raises(NotFound):
            await workspace.read(path)
        with pytest.raises(WorkspaceError, match="outside the workspace"):
            await workspace.write(path, "changed")
    assert (root.parent / "outside.txt").read_text() == "secret"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(["..", ".", "", "docs", "outside.txt", "AGENTS.MD", "\0", "..\\", "x" * 300])))
async def test_no_path_leads_outside(root, parts):
    workspace = DirectoryWorkspace(root, apply=True)
    try:
        await workspace.write("/".join(parts), "changed")
    except WorkspaceError as error:
        assert error.code in ("invalid_argument", "permission_denied")
    assert {path.name for path in root.parent.iterdir()} == {"shop", "outside.txt"}
    assert (root.parent / "outside.txt").read_text() == "secret"


async def test_sql_joins_the_files_and_stops_at_a_hundred_rows(root):
    database(root / "a.db", "CREATE TABLE item (n, name); INSERT INTO item VALUES (1.0, 'a, b');")
    many = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT 150) SELECT n FROM c"
    database(root / "b.sqlite", f"CREATE TABLE stock AS {many};")
    workspace = DirectoryWorkspace(root)

    async def rows(query):
        return (await workspace.query("/bin/sql", stdin=query)).stdout.splitlines()

    assert await rows("SELECT ';'; SELECT item.* FROM item JOIN stock USING (n);") == ["n,name", '1,"a, b"']
    assert await rows("SELECT name FROM sqlite_schema") == ["name", "item", "stock"]
    assert await rows("SELECT value FROM json_each('[4]') -- last") == ["value", "4"]
    assert (await rows("SELECT n FROM stock"))[-2:] == ["100", "warning: result truncated at 100 rows"]


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM item",
        "ATTACH '{}' AS other",
        "VACUUM INTO '{}'",
        "PRAGMA query_only = OFF",
        "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n FROM c) SELECT count(*) FROM c",
    ],
)
async def test_sql_only_reads_and_only_for_a_while(root, query, monkeypatch):
    monkeypatch.setattr(sql, "MAX_SECONDS", 0.05)
    database(root / "a.db", "CREATE TABLE item (n); INSERT INTO item VALUES (1);")
    before = on_disk(root.parent)
    output = await DirectoryWorkspace(root, apply=True).query("/bin/sql", [query.format(root.parent / "new.db")])
    assert (output.exit_code, output.stderr[:16]) == (1, "SQL logic error:")
    assert on_disk(root.parent) == before
