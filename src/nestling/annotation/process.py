"""The command's life: open the file, listen on loopback, and print the address."""

import secrets
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import uvicorn

from nestling.annotation.app import make_app
from nestling.annotation.log import messages_to_show
from nestling.annotation.recipe import Recipe
from nestling.annotation.workspace import Workspace
from nestling.errors import NestlingError
from nestling.server.log import say

_HOST = "127.0.0.1"


def annotate(recipe: Recipe, log: Path | None, port: int, on_ready: Callable[[str], object] | None) -> None:
    """Until Ctrl-C. `on_ready` is given the address, on a thread of its own."""
    messages = messages_to_show(log) if log else []
    with _listen(port) as listener, closing(Workspace(recipe, messages)) as workspace:
        token = secrets.token_urlsafe(24)
        config = uvicorn.Config(
            make_app(workspace, token),
            log_config=None,
            log_level="error",
            access_log=False,  # the address holds the token
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
        )
        address = f"http://{_HOST}:{listener.getsockname()[1]}/annotate?token={token}"
        server = uvicorn.Server(config)
        for number in (signal.SIGINT, signal.SIGTERM):  # uvicorn raises them again, once it has stopped
            signal.signal(number, server.handle_exit)
        say(f"Annotating {recipe.file} at {address}")
        say("Each example is saved as you accept it. Ctrl-C stops.")
        if on_ready is not None:
            threading.Thread(target=on_ready, args=(address,), daemon=True).start()
        server.run([listener])


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise NestlingError(f"cannot listen on port {port}: {cause}; choose another --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
