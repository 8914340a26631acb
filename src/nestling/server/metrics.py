"""Prometheus counters, and the middleware through which every answer passes."""

import time

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("nestling_requests", "Answers", ["route", "status"], registry=registry)
        self.seconds = Histogram("nestling_request_seconds", "Time to answer", ["route"], registry=registry)
        self.in_progress = Gauge(
            "nestling_requests_in_progress", "Waiting or being parsed", registry=registry
        )
        self.connections = Gauge("nestling_connections", "Open connections", registry=registry)
        self.verdicts = Counter(
            "nestling_chat_answers", "Called, or else why not", ["result"], registry=registry
        )
        swaps = Counter("nestling_model_swaps", "New models met", ["result"], registry=registry)
        self.switched, self.refused = swaps.labels("switched"), swaps.labels("refused")


class Counting:
    """Plain ASGI: Starlette's own middleware class would add a task and two streams to each request."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def count_and_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                # The route's pattern, never the path: clients must not be able to add series.
                route = getattr(scope.get("route"), "path", "unknown")
                self._metrics.requests.labels(route, message["status"]).inc()
                self._metrics.seconds.labels(route).observe(time.perf_counter() - started)
            await send(message)

        await self._app(scope, receive, count_and_send)
