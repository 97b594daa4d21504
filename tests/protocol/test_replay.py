import pytest

from bitgn_agent.core.events import Call
from bitgn_agent.core.workspace import Match, NotFound, WorkspaceError
from bitgn_agent.protocol.capture import Recorded
from bitgn_agent.protocol.directory import DirectoryWorkspace
from bitgn_agent.protocol.replay import Recording, ReplayWorkspace

FILES = {
    "/docs/rules.md": "Be kind.\n",
    "/proc/carts/cart-1.json": '{\n  "owner": "c-1",\n  "status": "active"\n}',
    "/proc/carts/cart-2.json": '{\n  "owner": "c-2",\n  "status": "active"\n}',
}
ONE, TWO = list(FILES)[1:]


def write(root, files):
    root.mkdir()
    for path, text in files.items():
        (root / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        (root / path[1:]).write_bytes(text.encode())
    return root


@pytest.fixture
async def calls(tmp_path):
    """A trial that lists everything, searches the carts, and reads and checks out one."""
    calls = []
    live = Recorded(DirectoryWorkspace(write(tmp_path / "live", FILES)), calls.append)
    await live.tree("/")
    await live.read("/docs/rules.md")
    await live.search("/proc/carts", '"owner"')
    await live.read(ONE)
    await live.exec("/bin/checkout", ["cart-1"])
    await live.read(ONE)
    return calls


@pytest.fixture
def saved(tmp_path, calls):
    return write(tmp_path / "saved", Recording(calls).texts)


def replayed(saved, calls):
    return ReplayWorkspace(saved, calls, "c-1", ["customer"], None)


def tool_call(op, path, args, stdin, **output):
    return Call(op=op, request={"path": path, "args": args, "stdin": stdin}, seconds=0, response=output)


async def test_files_are_saved_as_they_were_before_the_change(calls):
    assert Recording(calls).texts == {path: FILES[path] for path in ("/docs/rules.md", ONE)}


async def test_other_questions_are_answered_from_what_is_known(saved, calls):
    workspace = replayed(saved, calls)
    assert (await workspace.find("/proc", "cart-2*")).paths == (TWO,)
    assert [entry.path for entry in (await workspace.list("/proc/carts")).entries] == [ONE, TWO]
    assert (await workspace.search("/docs", "kind")).matches == (Match("/docs/rules.md", 1, "Be kind."),)
    assert len((await workspace.search("/proc/carts", '"owner"')).matches) == 2
    with pytest.raises(NotFound):
        await workspace.read("/proc/carts/cart-3.json")
    assert not workspace.gaps


async def test_what_was_never_recorded_is_said_and_never_made_up(saved, calls):
    workspace = replayed(saved, calls)
    assert (await workspace.search("/proc", "c-2")).matches == (Match(TWO, 2, '  "owner": "c-2",'),)
    with pytest.raises(WorkspaceError, match="never recorded"):
        await workspace.read(TWO)
    assert list(workspace.gaps) == ["search /proc c-2", f"read {TWO}"]


async def test_a_path_in_a_folder_that_was_never_opened_is_not_known_to_be_missing(tmp_path):
    calls = []
    await Recorded(DirectoryWorkspace(write(tmp_path / "live", FILES)), calls.append).tree("/", 1)
    workspace = replayed(write(tmp_path / "saved", {}), calls)
    for path in ("/nothing.md", "/docs/rules.md"):
        with pytest.raises(NotFound):
            await workspace.read(path)
    await workspace.tree("/", 1)
    await workspace.tree("/")
    assert list(workspace.gaps) == ["read /docs/rules.md", "tree /"]


async def test_files_that_the_user_adds_edits_or_removes_count(saved, calls):
    (saved / TWO[1:]).write_text('{"owner": "c-9"}')
    (saved / "docs/rules.md").unlink()
    workspace = replayed(saved, calls)
    assert (await workspace.search("/proc/carts", '"owner"')).matches[1].text == '{"owner": "c-9"}'
    assert (await workspace.exec("/bin/checkout", ["cart-2"])).exit_code == 0
    assert (await workspace.tree("/docs")).entries == ()
    assert (list(workspace.files.changes), workspace.gaps) == ([TWO], {})


async def test_an_unedited_file_keeps_the_bytes_that_the_agent_met(tmp_path):
    text = "\ufeffa\r\nb\r\n"
    calls = [Call(op="read", request={"path": "/a.tsv"}, seconds=0, response={"path": "/a.tsv", "content": text})]
    assert (await replayed(write(tmp_path / "saved", {"/a.tsv": text}), calls).read("/a.tsv")).content == text


async def test_sql_is_replayed_whatever_its_spacing_and_a_new_query_is_a_gap(saved, calls):
    listed = Call(op="stat", request={"path": "/bin/sql"}, seconds=0, response={"path": "/bin/sql"})
    workspace = replayed(saved, [listed, tool_call("query", "/bin/sql", [], "SELECT 1", stdout="1\n1\n"), *calls])
    assert (await workspace.query("/bin/sql", stdin="SELECT\n  1 ")).stdout == "1\n1\n"
    with pytest.raises(WorkspaceError, match="never recorded: /bin/sql SELECT 2"):
        await workspace.query("/bin/sql", stdin="SELECT 2")


async def test_an_unknown_tool_has_the_effect_that_was_read_back(saved, calls):
    after = Call(op="read", request={"path": ONE}, seconds=0, response={"path": ONE, "content": "wrapped"})
    workspace = replayed(saved, [*calls[:4], tool_call("exec", "/bin/wrap", ["cart-1"], "", stdout="ok"), after])
    assert (await workspace.exec("/bin/wrap", ["cart-1"])).stdout == "ok"
    assert workspace.files.changes == {ONE: (FILES[ONE], "wrapped")}
