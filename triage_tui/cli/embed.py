"""`triage embed`: let the blend compare meaning as well as words."""

from typing import Annotated

import typer

from triage_tui.cli.common import Home, open_mirror, progress_bar, say

app = typer.Typer()


@app.command()
def embed(
    context: typer.Context,
    model: Annotated[
        str | None,
        typer.Option(help="A name on huggingface.co, or a folder. Default: Xenova/all-MiniLM-L6-v2."),
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Embed only so many reports for now.")] = None,
    off: Annotated[bool, typer.Option("--off", help="Turn embeddings off, and delete them.")] = False,
    home: Home = None,
) -> None:
    """Turn on sentence embeddings, newest reports first. Stop at any time: it resumes.

    Needs the semantic extra, and downloads the model (23 MB) once.

    Example: triage embed
    """
    from triage_tui.ranking.semantic import embedding

    with open_mirror(context, home) as mirror:
        if off:
            embedding.turn_off(mirror)
            say("Embeddings are off.")
            return
        embedding.turn_on(mirror, model)
        with progress_bar() as progress:
            waiting = embedding.catch_up(mirror, progress, limit)
        rest = (
            f"{waiting:,} wait for the next `triage embed`."
            if waiting
            else "Import and sync keep them current."
        )
        say(f"{mirror.meta('embedded'):,} reports are embedded. {rest}")
