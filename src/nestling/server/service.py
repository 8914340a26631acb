"""What the routes share."""

from dataclasses import dataclass, field

from nestling.server.access import Access
from nestling.server.bodies import Bodies
from nestling.server.metrics import Metrics
from nestling.server.swapping import ServedFolder
from nestling.server.workers import Workers


@dataclass(frozen=True)
class Service:
    served: ServedFolder
    workers: Workers
    access: Access
    metrics: Metrics
    log_texts: bool
    threshold: float
    bodies: Bodies = field(default_factory=Bodies.of_clients)
    strangers_bodies: Bodies = field(default_factory=Bodies.of_strangers)
