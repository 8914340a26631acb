"""What is deployed needs none of the libraries that only bring data in, or speak to Home Assistant."""

import signal
import subprocess
import sys

OPTIONAL = {"hassil", "openai", "wyoming", "openpyxl", "pyarrow", "torch"}
LIST_IMPORTS = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"


def packages(output):
    return {name.partition(".")[0] for name in output.decode().splitlines()[-1].split()}


def test_parse(tools_model):
    code = f"{LIST_IMPORTS}\nfrom nestling.cli import main\nmain()"
    command = [sys.executable, "-c", code, "parse", tools_model, "wake me at 7 am", "--to", "calls"]
    imported = packages(subprocess.check_output(command))
    assert "onnxruntime" in imported and not imported & OPTIONAL


def test_serve(start, tools_model):
    server, text = start(tools_model, first=LIST_IMPORTS), "wake me at 7 am"
    for route in ("/parse", "/call", "/model/parse"):
        server.post(route, json={"text": text}).raise_for_status()
    server.post(
        "/v1/chat/completions", json={"messages": [{"role": "user", "content": text}]}
    ).raise_for_status()
    server.process.send_signal(signal.SIGTERM)
    imported = packages(server.process.stdout.read())
    assert "uvicorn" in imported and not imported & OPTIONAL
