"""What type checkers must see of the SDK. mypy checks this file, and nothing runs it.

Each `ignore` marks a mistake that mypy must find, or it reports the `ignore` as unused.
"""

from typing import assert_type

from roids_client import AsyncClient, AsyncRun, AsyncStudy, Client, Run, Study
from roids_wire.datasets import DatasetInfo
from roids_wire.sampling import DownsampleReply


def blocking(client: Client) -> None:
    run = assert_type(client.runs.create(problem="friedman1").wait(timeout=1), Run)
    assert_type(run.export("latex", digits=3), str)
    assert_type(client.studies.list(name="a"), list[Study])
    assert_type(client.studies.get("id").pause(), Study)
    assert_type(client.downsample([[1.0]], rate=0.5), DownsampleReply)
    client.runs.create(problme="friedman1")  # type: ignore[call-arg]
    run.export("word")  # type: ignore[arg-type]
    run.wait(timeout="long")  # type: ignore[arg-type]


async def awaited(client: AsyncClient) -> None:
    run = assert_type(await client.runs.create(gp={"generations": 3}), AsyncRun)
    assert_type(await run.cancel(), AsyncRun)
    assert_type(await client.studies.list(), list[AsyncStudy])
    assert_type(await client.datasets.create("table.csv", target="y"), DatasetInfo)
    run.pause()  # type: ignore[unused-coroutine]
