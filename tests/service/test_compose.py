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
MANUAL = (FILE.parent / "docs/operating.md").read_text()
SECRETS = {"ROIDS_API_KEYS": "a-key", "POSTGRES_PASSWORD": "a-password"}


def run(command, environment=None):
    return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    env_file = tmp_path_factory.mktemp("compose") / ".env"

    def config_with(variables):
        env_file.write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
        basics = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
        return run([*compose, "--env-file", env_file, "--file", FILE, "config"], basics)

    for compose in (["docker-compose"], ["docker", "compose"]):
        if shutil.which(compose[0]) and run([*compose, "version"]).returncode == 0:
            return config_with
    pytest.skip("Docker Compose is not installed")


def test_compose_accepts_the_file_and_publishes_only_the_api(config):
    done = config(SECRETS)
    assert done.returncode == 0, done.stderr
    services = yaml.safe_load(done.stdout)["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["api"]
    assert all("healthcheck" in service for service in services.values())


def test_no_secret_has_a_default(config):
    done = config({"ROIDS_API_KEYS": "a-key"})
    assert done.returncode != 0
    assert "POSTGRES_PASSWORD" in done.stderr
    api = yaml.safe_load(config({"POSTGRES_PASSWORD": "a-password"}).stdout)["services"]["api"]
    assert api["environment"]["ROIDS_API_KEYS"] == api["environment"]["ROIDS_USERS"] == ""


def test_every_setting_in_the_manual_is_passed_on(config):
    names = set(re.findall(r"^\| `(ROIDS_\w+)` \|", MANUAL, re.MULTILINE)) - {"ROIDS_DATA_DIR"}
    assert {"ROIDS_USERS", "ROIDS_MAX_CASES"} < names
    settings = {name: f"/{name.lower()}" for name in names}
    api = yaml.safe_load(config(SECRETS | settings).stdout)["services"]["api"]
    assert settings.items() <= api["environment"].items()


@pytest.mark.parametrize("folder", ["./problems", "../data", "/data", ""])
def test_the_server_finds_the_folder_of_problems_where_it_is_mounted(config, folder):
    api = yaml.safe_load(config(SECRETS | {"ROIDS_PROBLEMS_DIR": folder}).stdout)["services"]["api"]
    (mount,) = (each for each in api["volumes"] if "bind" in str(each))
    assert Path(mount["source"]) == (FILE.parent / (folder or os.devnull)).resolve()
    entrypoint = [word.replace("$$", "$") for word in api["entrypoint"]]
    seen = run([*entrypoint, "printenv", "ROIDS_PROBLEMS_DIR"], os.environ | api["environment"])
    assert seen.stdout.strip() == (folder and mount["target"])


def test_the_image_has_the_pg_dump_of_the_database_servers_version():
    version = yaml.safe_load(FILE.read_text())["services"]["postgres"]["image"].partition(":")[2]
    assert f" postgresql-client-{version} " in FILE.with_name("Dockerfile").read_text()


def test_the_files_commands_health_checks_and_backups_work_as_processes(tmp_path, postgres):
    ports = {port: free_port() for port in ("8000", "8786", "8787", "8788")}
    ports["5432"] = postgres.port
    secrets = SECRETS | {"POSTGRES_PASSWORD": postgres.password}
    text = re.sub(rf"\b({'|'.join(ports)})\b", lambda port: str(ports[port[0]]), FILE.read_text())
    text = re.sub(r"(?<=--host, )[^,]+|(?<=//)scheduler|(?<=@)postgres", "127.0.0.1", text)
    text = re.sub(r"\$\{(\w+):\?[^}]*\}", lambda found: f'"{secrets[found[1]]}"', text)
    text = re.sub(r"(?<=: )\$\{\w+:?-([^}]*)\}", r'"\1"', text)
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

        backup, *restore = re.findall(r"^docker compose exec (?:-T )?\w+ (.*)", MANUAL, re.M)
        environment |= {"PGHOST": "127.0.0.1", "PGPORT": str(postgres.port)}
        shell = {"shell": True, "check": True, "cwd": tmp_path, "env": environment}
        subprocess.run(backup.replace("/data/", ""), **shell)
        search.delete()
        api.terminate()
        api.wait()
        subprocess.run(" && ".join(restore), **shell)
        api = stack.enter_context(subprocess.Popen(services["api"]["command"], env=environment))
        stack.callback(api.terminate)
        assert search.reload().status == "succeeded"
