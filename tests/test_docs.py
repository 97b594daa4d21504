"""The manual is true: each page's `sh` and `python` fences run, and its `console` fences name only what exists."""

import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import groupby
from pathlib import Path

import pytest
from typer.main import get_command

from bitgn_agent.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = ROOT / "docs/adding-a-family.md"
CLI = get_command(app)
TARGETS = set(re.findall(r"^(\w[\w-]*):(?!=)", (ROOT / "Makefile").read_text(), re.M))
SECONDS = 300
KEPT = ("PATH", "LANG", "LC_ALL", "TMPDIR", "SYSTEMROOT", "LD_LIBRARY_PATH")
# `make` runs the project's own recipes here, taking the set-up as done. Those that test or install are left out.
MAKE = f"""
make() {{
    case $1 in test|lint|sync|lock|generate|hermes|llama-smoke) return;; esac
    command make -f {shlex.quote(str(ROOT / "Makefile"))} -o .venv/installed "$@"
}}
"""


def fences(text, *languages):
    found = re.finditer(r"^( *)```(\w*)\n(.*?)^\1```$", text, re.M | re.S)
    return [(m[2], re.sub(rf"^{m[1]}", "", m[3], flags=re.M)) for m in found if m[2] in languages]


def script(text):
    """A page's fences as one shell session. Python fences that follow one another are one program."""
    groups = groupby(fences(text, "sh", "python"), lambda fence: fence[0])
    steps = ((kind, "".join(body for _, body in group)) for kind, group in groups)
    return "".join(body if kind == "sh" else f"python - <<'PYTHON'\n{body}PYTHON\n" for kind, body in steps)


def run(text, folder):
    """The exit code and output. No key, address or setting comes in from outside, and nothing outlives the page."""
    (folder / ".venv").symlink_to(sys.prefix)
    (folder / "scripts").symlink_to(ROOT / "scripts")
    env = {name: os.environ[name] for name in KEPT if name in os.environ} | {"HOME": str(folder)}
    env["PATH"] = os.pathsep.join((str(Path(sys.executable).parent), env["PATH"]))
    with (folder / ".output").open("w+") as output, socket.socket() as nobody:
        nobody.bind(("127.0.0.1", 0))  # A command that forgets --arena is refused here, and never goes to the platform.
        (folder / ".env").write_text(f"BITGN_HOST=http://127.0.0.1:{nobody.getsockname()[1]}\n")
        shell = subprocess.Popen(
            ["bash", "-ec", f"{MAKE}set -x\n{script(text)}"],
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        try:
            shell.wait(SECONDS)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(shell.pid, signal.SIGKILL)
        output.seek(0)
        return shell.returncode, output.read()


def unknown(text):
    """The commands, flags and make targets in a page's shell fences that don't exist."""
    for _, body in fences(text, "sh", "console"):
        for line in body.replace("\\\n", " ").splitlines():
            line = re.sub(r""""[^"]*"|'[^']*'|(^|\s)#.*""", " ", line)
            for program, rest in re.findall(r"(?:^|[$;&|(]|=\S* )\s*(?:\S*/)?(bitgn-agent|make) ([^;&|)]*)", line):
                yield from (unknown_to_make if program == "make" else unknown_to_agent)(rest.split())


def unknown_to_make(words):
    return [f"make {word}" for word in words if re.fullmatch(r"\w[\w-]*", word) and word not in TARGETS]


def unknown_to_agent(words):
    command = CLI if not words or words[0].startswith("-") else CLI.commands.get(words[0])
    if command is None:
        return [f"bitgn-agent {words[0]}"]
    flags = {"--help", *(flag for option in command.params for flag in (*option.opts, *option.secondary_opts))}
    return [f"{words[0]} {word}" for word in words if word.startswith("--") and word.partition("=")[0] not in flags]


@pytest.fixture(scope="module")
def sessions(request, tmp_path_factory):
    """The chosen pages, a few at a time."""
    chosen = [item.callspec.params["page"] for item in request.session.items if "sessions" in item.fixturenames]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        yield {page: pool.submit(run, page.read_text(), tmp_path_factory.mktemp(page.stem)) for page in chosen}


@pytest.mark.parametrize("page", [page for page in PAGES if script(page.read_text())], ids=lambda page: page.name)
def test_a_pages_commands_run_in_order_from_an_empty_folder(page, sessions):
    code, output = sessions[page].result()
    assert code == 0, output[-4000:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_names_only_commands_and_files_that_exist(page):
    text = page.read_text()
    links = re.findall(r"\]\((?!\w+:|#)([^)#\s]+)", text)
    assert [*unknown(text), *(link for link in links if not (page.parent / link).exists())] == []
    unchecked = ("bash", "shell") if page == TUTORIAL else ("bash", "shell", "py")
    assert not fences(text, *unchecked), "use sh, console or python, so that the fence is checked"


def test_every_command_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    assert [name for name in CLI.commands if f"bitgn-agent {name}" not in manual] == []


def test_a_wrong_page_is_caught(tmp_path):
    page = "```console\n$ KEY=1 .venv/bin/bitgn-agent triage --latest\n$ bitgn-agent tirage && make html A=1\n```\n"
    assert list(unknown(page)) == ["triage --latest", "bitgn-agent tirage", "make html"]
    assert run("```python\nraise SystemExit(3)\n```\n\n```sh\ntrue\n```\n", tmp_path)[0] == 3


def test_the_steps_for_adding_a_family_work(tmp_path):
    package = shutil.copytree(ROOT / "src/bitgn_agent", tmp_path / "bitgn_agent")
    request, workflow, entry, cues = (body for _, body in fences(TUTORIAL.read_text(), "py", "toml"))
    for name, old, new in [
        ("core/request.py", "Request = Annotated[\n", f"{request}\nRequest = Annotated[BranchCount |\n"),
        (
            "workflows/lookups.py",
            "async def open_b",
            f"from ..core.request import BranchCount\n{workflow}\nasync def open_b",
        ),
        ("workflows/registry.py", '    "date":', f'{entry}    "date":'),
    ]:
        (package / name).write_text((package / name).read_text().replace(old, new))
    (package / "reading/data/jobs/mine.toml").write_text(cues)
    [ask] = [line for _, body in fences(TUTORIAL.read_text(), "console") for line in body.splitlines() if "ask" in line]
    command = [sys.executable, "-m", "bitgn_agent", *shlex.split(ask)[1:], "--prepass-only"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert re.search(r"^Message +3$", printed, re.M), printed
