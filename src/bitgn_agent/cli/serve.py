"""The command that serves the arena."""

from typing import Annotated

import typer

from bitgn_agent.cli.errors import fail

app = typer.Typer()


@app.command()
def arena(
    port: Annotated[int, typer.Option(min=0, max=65535, help="The loopback port; 0 takes a free one.")] = 0,
    seed: Annotated[int | None, typer.Option(help="Pose the same trials in every run.")] = None,
    latency_ms: Annotated[float, typer.Option(min=0, help="Delay every call by this much.")] = 0,
    faults: Annotated[float, typer.Option(min=0, max=1, help="The share of calls that fail or lose their reply.")] = 0,
    stalls: Annotated[float, typer.Option(min=0, max=1, help="The share of calls that hang for seconds.")] = 0,
    blind: Annotated[bool, typer.Option("--blind", help="Keep the scores sealed.")] = False,
    tasks: Annotated[int | None, typer.Option(help="How many tasks a run has.")] = None,
) -> None:
    """Serve the practice platform to any agent, until interrupted."""
    import asyncio

    from bitgn_agent.arena import serve

    async def forever() -> None:
        async with serve(port, seed, latency_ms / 1000, faults, stalls, blind, tasks) as url:
            typer.echo(url)
            typer.echo("Set BITGN_HOST to that address; any API key will do. Ctrl-C stops the arena.", err=True)
            await asyncio.Event().wait()

    try:
        asyncio.run(forever())
    except ValueError as error:
        fail(str(error))
    except OSError as error:
        fail(f"Cannot listen on port {port}: {error.strerror}.")
    except KeyboardInterrupt:
        return
