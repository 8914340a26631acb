"""nestling serve"""

from typing import Annotated

import typer

from nestling.cli.options import ModelPath, ThreadsOption, TurnAwayOption


def serve(
    model: ModelPath,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 5005,
    token: Annotated[
        str | None, typer.Option(envvar="NESTLING_TOKEN", help="A secret that clients must send.")
    ] = None,
    turn_away: TurnAwayOption = None,
    threshold: Annotated[
        float | None,
        typer.Option(
            help="The least confidence at which /v1/chat/completions and Wyoming send calls.",
            show_default="0.7; for Wyoming, 0",
        ),
    ] = None,
    wyoming: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, metavar="PORT", help="Also be Home Assistant's intent recogniser, on this port."
        ),
    ] = None,
    wyoming_host: Annotated[
        str | None,
        typer.Option(help="The address of that port, which has no token.", show_default="127.0.0.1"),
    ] = None,
    threads: ThreadsOption = None,
    queue: Annotated[
        int, typer.Option(min=1, help="The most requests in progress; more are answered 503.")
    ] = 256,
    log_texts: Annotated[
        bool,
        typer.Option("--log-texts", help="Write each text and its tree, or its calls, to standard output."),
    ] = False,
) -> None:
    """Answer HTTP requests, also as OpenAI and Rasa do, and switch to each new model in the folder."""
    from nestling import server

    if wyoming is None and wyoming_host is not None:
        raise typer.BadParameter("--wyoming-host needs --wyoming PORT")
    server.serve(
        model,
        host,
        port,
        token,
        threads=threads,
        queue=queue,
        log_texts=log_texts,
        turn_away=turn_away,
        threshold=threshold,
        wyoming=wyoming,
        wyoming_host=wyoming_host or "127.0.0.1",
    )
