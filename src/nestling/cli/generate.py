"""nestling generate"""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from nestling.cli.messages import say, warn


def generate(
    tools: Annotated[list[Path], typer.Argument(help="Tool definitions, and any value lists.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", dir_okay=False, help="The file to add the examples to.")
    ],
    url: Annotated[
        str, typer.Option(help="An OpenAI-compatible server's base URL. Its key is read from OPENAI_API_KEY.")
    ],
    llm: Annotated[str, typer.Option(help="The name of the language model on that server.")],
    count: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=1_000_000,
            help="The rows that the file should hold.",
            show_default="200 or more, by the tools; all of --input",
        ),
    ] = None,
    messages: Annotated[
        Path | None, typer.Option("--input", help="Label these messages, and write none.")
    ] = None,
    language: Annotated[
        str | None, typer.Option(help="The texts' language, such as `de`.", show_default="en")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the first request's prompt, and send nothing.")
    ] = False,
) -> None:
    """Have your own language model write examples of calls, or label your messages."""
    from nestling.drawing import plain
    from nestling.generation.endpoint import Endpoint
    from nestling.generation.run import Run, read_tools

    with closing(Endpoint(url, llm, warn)) as endpoint:
        declared = read_tools(tools, language, warn)
        run = Run.plan(declared, endpoint, output, count, messages, language, say, warn)
        run.announce()
        if not dry_run:
            run.carry_out()
        elif prompt := next(run.task.prompts(), None):
            print(*map(plain, f"{prompt.system}\n\n{prompt.user}".split("\n")), sep="\n")
