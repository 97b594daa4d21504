"""The commands that work without the platform: on a folder, or on a saved case."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from bitgn_agent.cli import printing
from bitgn_agent.cli.errors import fail, say
from bitgn_agent.cli.review import RunName, RunsRoot, TaskId

if TYPE_CHECKING:
    from bitgn_agent.models.settings import ModelSettings
    from bitgn_agent.reports.replay import Replayed

app = typer.Typer()

Engine = Annotated[Literal["auto", "rules", "loop"], Option(help="`auto` asks a model only if the rules hand on.")]
Model = Annotated[str | None, Option(metavar="ID", help="The main model.")]
ContextDate = Annotated[str | None, Option(metavar="ISO", help="The shop's clock. [default: the case's, or now]")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
SAMPLE_FAMILY, SAMPLE_SEED = "checkout", 0
MAX_INSTRUCTION_BYTES = 2**20


@app.command()
def ask(
    instruction: Annotated[str | None, Argument(metavar="[TEXT]", help="The request. [default: the case's]")] = None,
    instruction_file: Annotated[Path | None, Option(metavar="FILE", help="Read the request from a file.")] = None,
    workspace: Annotated[Path | None, Option(metavar="DIR", help="A shop's folder, or a saved case.")] = None,
    arena: Annotated[bool, Option("--arena", help="Use the shop that `shop` writes by default.")] = False,
    user: Annotated[str | None, Option(metavar="ID", help="The caller. [default: the case's, or a guest]")] = None,
    roles: Annotated[str | None, Option(metavar="A,B", help="The user's roles. [default: customer]")] = None,
    context_date: ContextDate = None,
    apply: Annotated[bool, Option("--apply", help="Make the change in the folder.")] = False,
    prepass_only: Annotated[bool, Option("--prepass-only", help="Use no model, as --engine rules.")] = False,
    engine: Engine = "auto",
    model: Model = None,
    as_json: Json = False,
) -> None:
    """Decide one request against a folder on disk."""
    if arena == (workspace is not None):
        fail("Give either --workspace DIR or --arena.")
    if arena and apply:
        fail("--arena keeps no folder to change; write one with `bitgn-agent shop DIR` and use --workspace.")
    if instruction and instruction_file:
        fail("Give the request either as text or with --instruction-file.")
    from bitgn_agent import api
    from bitgn_agent.cli import telling

    with printing.explained(), _folder(workspace) as folder:
        text, engine = _request(instruction, instruction_file, folder), "rules" if prepass_only else engine
        held, models = roles.replace(",", " ").split() if roles else None, _models(engine, model)
        reply = api.ask(
            text, folder, user=user, roles=held, now=context_date, apply=apply, engine=engine, models=models
        )
        if as_json:
            telling.reply_as_json(reply, apply)
        else:
            telling.reply(text, reply, apply)
    raise typer.Exit(int(reply.answer.outcome is api.Outcome.ERROR))


@app.command()
def shop(
    folder: Annotated[Path, Argument(metavar="DIR", help="A folder that does not exist yet.")],
    family: Annotated[str, Option(metavar="NAME", help="The arena family of its sample task.")] = SAMPLE_FAMILY,
    seed: Annotated[int, Option(metavar="N", help="Another number gives another shop.")] = SAMPLE_SEED,
) -> None:
    """Write an arena shop to a folder, to ask, edit and replay."""
    from bitgn_agent.cli import arena_shop, telling

    with printing.explained():
        telling.case(folder, arena_shop.save(folder, family, seed))


@app.command()
def policy(
    folder: Annotated[Path, Argument(metavar="DIR", help="A shop's folder, or a saved case.")],
    context_date: ContextDate = None,
) -> None:
    """Show the rules read from a shop's documents, and any not understood."""
    from bitgn_agent import api
    from bitgn_agent.cli import telling

    with printing.explained():
        books = api.read_policy(folder, now=context_date)
        if not books:
            fail(f"{folder} holds no policy that is known; a shop's folder has AGENTS.MD and docs/.")
        telling.rulebooks(books)
    raise typer.Exit(int(any(book.unread for book in books)))


@app.command()
def snapshot(
    run: RunName,
    task: TaskId,
    output: Annotated[Path | None, Option(metavar="DIR", help="[default: snapshots/<run>-<task>]")] = None,
    runs_root: RunsRoot = Path("runs"),
) -> None:
    """Save one trial as a case to replay."""
    from bitgn_agent.cli import arena_shop, telling
    from bitgn_agent.reports import history
    from bitgn_agent.reports.snapshot import take
    from bitgn_agent.runs.store import file_name

    with printing.explained():
        found = history.find(run, runs_root)
        trial = found.trial(task)
        folder = output or Path("snapshots", file_name(f"{found.name}-{trial.task_id}"))
        telling.case(folder, take(found, trial, folder, arena_shop.behind(trial)))


@app.command()
def replay(
    folders: Annotated[
        list[Path] | None, Argument(metavar="[DIR]...", help="Cases, or folders of them. [default: snapshots]")
    ] = None,
    engine: Engine = "auto",
    model: Model = None,
    as_json: Json = False,
) -> None:
    """Run saved cases offline, and say what changed."""
    import asyncio

    from bitgn_agent.cli import telling
    from bitgn_agent.engines.setup import build_engines
    from bitgn_agent.reports import cases
    from bitgn_agent.reports.replay import replay as rerun

    async def each(paths: list[Path]) -> list["Replayed"]:
        results = []
        async with build_engines(engine, _models(engine, model)) as engines:
            for path in paths:
                results.append(result := await rerun(path, engines.chain))
                if as_json:
                    print(json.dumps(result.model_dump(mode="json")))
                else:
                    telling.replayed(result)
        return results

    with printing.explained():
        results = asyncio.run(each([path for folder in folders or [Path("snapshots")] for path in cases.find(folder)]))
    passed = sum(result.verdict == "pass" for result in results)
    say(f"{passed} of {len(results)} passed.")
    raise typer.Exit(int(passed < len(results)))


@contextlib.contextmanager
def _folder(workspace: Path | None) -> Iterator[Path]:
    """The user's folder, or else a passing one with an arena shop in it."""
    if workspace:
        yield workspace
        return
    import tempfile

    from bitgn_agent.cli import arena_shop

    with tempfile.TemporaryDirectory() as scratch:
        arena_shop.save(Path(scratch, "shop"), SAMPLE_FAMILY, SAMPLE_SEED)
        yield Path(scratch, "shop")


def _request(text: str | None, file: Path | None, folder: Path) -> str:
    from bitgn_agent.reports import cases, inputs

    if file:
        text = inputs.read_text(file, MAX_INSTRUCTION_BYTES)
    elif text is None and cases.is_case(folder):
        text = cases.load(folder).instruction
    if not (text and text.strip()):
        fail("Give a request, as text or with --instruction-file.")
    return text.strip()


def _models(engine: str, model: str | None) -> "ModelSettings":
    from bitgn_agent.cli.model_settings import load_model_settings
    from bitgn_agent.cli.settings import env_file
    from bitgn_agent.models.settings import ModelSettings

    return ModelSettings() if engine == "rules" else load_model_settings(env_file(), model=model)
