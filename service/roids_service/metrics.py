"""The Prometheus metrics of this process. No label takes its value from a request."""

from collections.abc import Mapping

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.registry import REGISTRY

from roids_wire.runs import Status

REQUESTS = Counter("roids_requests", "Requests answered.", ["method", "route", "status"])
REQUEST_SECONDS = Histogram(
    "roids_request_seconds",
    "Time until the reply starts.",
    ["method", "route"],
    buckets=(0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30),
)
HEAVY_CALLS = Gauge("roids_heavy_calls", "Heavy calls that are waiting or being worked on.")
SLOTS = Gauge("roids_slots", "This server's slots, local and on Dask.")
BUSY_SLOTS = Gauge("roids_busy_slots", "Slots that are computing a slice.")
SLICES = Counter("roids_slices", "Slices, by what came of them.", ["outcome"])
SLICE_SECONDS = Counter("roids_slice_seconds", "Time that slots have spent on slices.")
DATA_SENT = Counter("roids_data_sent_bytes", "Runs' data sent to workers.")


def exposition(runs: Mapping[Status, int]) -> bytes:
    """All metrics as text, with these counts of runs."""
    registry = CollectorRegistry()
    gauge = Gauge("roids_runs", "Runs in the database.", ["status"], registry=registry)
    for status, count in runs.items():
        gauge.labels(status).set(count)
    return generate_latest(REGISTRY) + generate_latest(registry)
