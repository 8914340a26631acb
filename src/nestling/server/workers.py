"""The threads that parse, so that the event loop stays free, and the bounded queue before them."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from nestling.server import limits
from nestling.server.batching import Batchable, Batcher
from nestling.words import word_spans

_SHORT_WORDS = 50
_SHORT_CHARACTERS = 1000


class Workers:
    """Only the event loop calls this, so its count needs no lock."""

    def __init__(self, threads: int, queue: int) -> None:
        self.in_progress = 0
        self._threads = threads
        self._queue = queue
        # A long text can cost as much as dozens of short ones, which therefore never wait behind it.
        self._for_short, self._for_long = ThreadPoolExecutor(threads), ThreadPoolExecutor(threads)
        self._batcher = Batcher(self._for_short, threads)

    def close(self) -> None:
        for pool in (self._for_short, self._for_long):
            pool.shutdown(cancel_futures=True)

    async def answer(
        self,
        departure: Callable[[], Awaitable[Any]],
        work: Callable[[str], bytes],
        texts: Sequence[str],
        is_costly: bool = False,
    ) -> list[bytes]:
        """The answer to each text of a request. A full queue refuses it at once.

        `departure` returns when the client leaves: after a request's body, its only news is of that.
        """
        if self.in_progress >= self._queue:
            raise limits.busy("the server's queue is full")
        self.in_progress += 1
        leaving = asyncio.ensure_future(departure())
        answers: list[bytes] = []
        size = 0
        try:
            # A few at a time, so that other requests take their turns between them.
            for start in range(0, len(texts), self._threads):
                few = await self._unless(leaving, work, texts[start : start + self._threads], is_costly)
                if (size := size + sum(map(len, few))) > limits.MAX_ANSWER_BYTES:
                    raise HTTPException(
                        422,
                        f"the answer would be larger than {limits.MAX_ANSWER_BYTES:,} bytes; "
                        "send fewer texts, or ask for fewer alternatives",
                    )
                answers += few
            return answers.copy()
        finally:
            self.in_progress -= 1
            leaving.cancel()
            answers.clear()  # a refusal's traceback keeps them until the next sweep for garbage

    async def _unless(
        self,
        leaving: asyncio.Future[Any],
        work: Callable[[str], bytes],
        texts: Sequence[str],
        is_costly: bool,
    ) -> list[bytes]:
        running = [self._start(work, text, is_costly) for text in texts]

        def abandon(_: object = None) -> None:
            for each in running:
                each.cancel()  # which also keeps asyncio from logging a failure that nobody has read

        leaving.add_done_callback(abandon)
        try:
            return [await each for each in running]
        except asyncio.CancelledError:
            if leaving.done():
                raise ClientDisconnect from None
            raise
        finally:
            leaving.remove_done_callback(abandon)
            abandon()

    def _start(self, work: Callable[[str], bytes], text: str, is_costly: bool) -> asyncio.Future[bytes]:
        is_short = not is_costly and _is_short(text)
        if is_short and isinstance(work, Batchable) and work.graphs.takes_batches:
            return self._batcher.submit(work, text)
        return asyncio.get_running_loop().run_in_executor(
            self._for_short if is_short else self._for_long, work, text
        )


def _is_short(text: str) -> bool:
    return len(text) <= _SHORT_CHARACTERS and not any(islice(word_spans(text), _SHORT_WORDS, None))
