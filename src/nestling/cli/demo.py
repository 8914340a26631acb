"""nestling demo"""

import shlex
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from nestling.cli.messages import say

_EXAMPLES = Path(__file__).parents[1] / "examples"
_EPOCHS = 25  # under half of what `train` would take, so that a first look is quick


def demo(
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")] = Path(
        "demo-model"
    ),
    serve: Annotated[
        bool, typer.Option("--serve", help="Then open a page on which to try the model.")
    ] = False,
) -> None:
    """Train on the tools and examples that come with Nestling, then turn new sentences into calls."""
    from rich.console import Console

    import nestling
    from nestling.drawing import draw_answer

    if serve:
        from nestling import server  # before training, in case its extra is missing
    say(f"The tools and examples are tools.json and calls.jsonl, in {_EXAMPLES}")
    parser = nestling.train(
        [_EXAMPLES / "tools.json", _EXAMPLES / "calls.jsonl"], output=output, epochs=_EPOCHS
    )
    for text in (_EXAMPLES / "sentences.txt").read_text("utf-8").splitlines():
        Console().print("", draw_answer(parser.call(text)))
    if serve:
        server.serve(output, "127.0.0.1", 0, None, on_ready=webbrowser.open)
        return
    say(f"\nNext: {shlex.join(['nestling', 'parse', str(output), 'lights on in the shed'])}")
