"""Run by Rasa's own Python: MODEL [TEXT]. Answers the text, or each line of input, with a line of JSON."""

import asyncio
import json
import logging
import sys

import structlog
from rasa.core.agent import Agent


async def main() -> None:
    structlog.configure(
        wrapper_class=structlog.make_filtering_bound_logger(logging.ERROR)
    )  # it logs to stdout
    agent = Agent.load(sys.argv[1])
    for line in sys.argv[2:] or sys.stdin:
        print(json.dumps(await agent.parse_message(line.rstrip("\n"))), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
