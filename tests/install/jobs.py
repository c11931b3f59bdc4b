"""What each distribution is for: `python jobs.py JOB`, run by the Python that has it installed."""

import importlib.util
import runpy
import subprocess
import sys
from importlib.metadata import entry_points
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
TABLE = CHECKOUT / "examples" / "braking.csv"
sys.path.append(str(CHECKOUT))  # For `tests`. The project's packages lie in folders below it.


def sample():
    from tests.contract import vectors

    for vector in vectors.DOWNSAMPLE:
        vectors.check_downsample(vector)
    for vector in vectors.SESSIONS:
        vectors.check_session(vector)


def sample_alone():
    assert not any(map(importlib.util.find_spec, ("numba", "scipy", "fastapi")))
    sample()


def tell_pyinstaller():
    """Freezing a program takes too long, so this only reads the hook as PyInstaller does."""
    (entry,) = entry_points(group="pyinstaller40").select(module="roids.__pyinstaller")
    (folder,) = entry.load()()
    hook = runpy.run_path(f"{folder}/hook-roids.py")
    by_name = {"roids.expression.operators.tanh", "roids.sampling.samplers.rds"}
    assert by_name < set(hook["hiddenimports"])
    assert any(file.endswith("report.html") for file, _ in hook["datas"])


def call(url):
    from roids_client import Client

    with Client(url) as client:
        assert client.downsample([[1, 2, 9, 3]], size=2, outlier_rate=0.25).excluded == [2]


def fit(*options):
    command = [Path(sys.executable).with_name("roids"), "fit", TABLE, "--seed", "1", *options]
    assert b"\ndistance = " in subprocess.check_output(command)


def serve_and_report():
    import httpx

    from roids_client import Client
    from tests.support.server import PATIENCE_SECONDS, Server

    with Server(Path.cwd(), slots=1) as server, Client(server.url) as client:
        for path in (
            "/ui",
            "/ui/static/app.js",
            "/ui/static/plotly.js",
            "/docs/swagger-ui.css",
            "/metrics",
            "/openapi.json",
        ):
            httpx.get(server.url + path).raise_for_status()
        call(server.url)
        assert len(client.downsample(method="rds", n_cases=10**5, size=1, count=50).subsets) == 50
        client.datasets.delete(client.datasets.create(TABLE).id)
        run = client.runs.create(problem="nguyen6-even", seed=1).wait(PATIENCE_SECONDS)
        assert run.result.test_mse < 0.1
    fit("--report", "fit.html")
    assert "<math" in Path("fit.html").read_text(encoding="utf-8")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
