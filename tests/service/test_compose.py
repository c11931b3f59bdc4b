"""What can be known of docker-compose.yml without a Docker engine."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from roids_client import Client
from tests.support.cluster import Cluster
from tests.support.ports import free_port
from tests.support.server import PATIENCE_SECONDS, SHARED_DATA, eventually

FILE = Path(__file__).parents[2] / "docker-compose.yml"
SECRETS = {"ROIDS_API_KEYS": "a-key", "POSTGRES_PASSWORD": "a-password"}


def run(command, environment=None):
    return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    no_variables = tmp_path_factory.mktemp("compose") / "empty"
    no_variables.touch()
    for compose in (["docker-compose"], ["docker", "compose"]):
        if shutil.which(compose[0]) and run([*compose, "version"]).returncode == 0:
            command = [*compose, "--env-file", no_variables, "--file", FILE, "config"]
            basics = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
            return lambda secrets: run(command, basics | secrets)
    pytest.skip("Docker Compose is not installed")


def test_compose_accepts_the_file_and_publishes_only_the_api(config):
    done = config(SECRETS)
    assert done.returncode == 0, done.stderr
    services = yaml.safe_load(done.stdout)["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["api"]
    assert all("healthcheck" in service for service in services.values())


@pytest.mark.parametrize("missing", SECRETS)
def test_no_secret_has_a_default(config, missing):
    done = config({name: value for name, value in SECRETS.items() if name != missing})
    assert done.returncode != 0
    assert missing in done.stderr


def test_the_files_commands_and_health_checks_work_as_processes(tmp_path, postgres):
    ports = {port: free_port() for port in ("8000", "8786", "8787", "8788")}
    ports["5432"] = postgres.port
    secrets = SECRETS | {"POSTGRES_PASSWORD": postgres.password}
    text = re.sub(rf"\b({'|'.join(ports)})\b", lambda port: str(ports[port[0]]), FILE.read_text())
    text = re.sub(r"(?<=--host, )[^,]+|(?<=//)scheduler|(?<=@)postgres", "127.0.0.1", text)
    text = re.sub(r"\$\{(\w+):\?[^}]*\}", lambda found: f'"{secrets[found[1]]}"', text)
    services = yaml.safe_load(text)["services"]
    services["worker"]["command"] += ["--host", "127.0.0.1"]
    for service in services.values():
        command = service.get("command", [])
        assert not command or command[command.index("--host") + 1] == "127.0.0.1"

    # The image of PostgreSQL makes a database that is named after its user.
    postgres.new_database(services["postgres"]["environment"]["POSTGRES_USER"])
    path = [Path(sys.executable).parent, postgres.binaries, os.environ["PATH"]]
    basics = {"PATH": os.pathsep.join(map(str, path)), "ROIDS_PROBLEMS_DIR": str(SHARED_DATA)}
    environment = os.environ | basics | services["api"]["environment"]
    with ExitStack() as stack:
        cluster = stack.enter_context(Cluster(tmp_path))
        for name in ("scheduler", "worker"):
            program, *arguments = services[name]["command"]
            assert program == "dask"
            cluster.start(*arguments)
        api = stack.enter_context(subprocess.Popen(services["api"]["command"], env=environment))
        stack.callback(api.terminate)
        for service in services.values():
            check = service["healthcheck"]["test"][1:]
            eventually(lambda check=check: run(check, environment).returncode == 0)

        client = stack.enter_context(Client(f"http://127.0.0.1:{ports['8000']}", api_key="a-key"))
        search = client.runs.create(problem="friedman1", gp={"generations": 3})
        assert search.wait(PATIENCE_SECONDS).status == "succeeded"
