"""The three distributions, installed by pip outside the checkout."""

import itertools
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

import roids
from tests.examples.programs import output_of, require
from tests.install import jobs
from tests.install.environments import FOLDERS, Environment, link
from tests.releases.kept import extract

LAST_RELEASE = "31ad188"
PACKAGES = {"roids": "roids_service", "roids-sampler": "roids", "roids-client": "roids_client"}
# .ci/run sets it to a folder with the lowest versions that pyproject.toml allows.
LOWEST = os.environ.get("_ROIDS_LOWEST_PACKAGES")


@pytest.fixture(scope="module")
def new_environment(tmp_path_factory):
    tools = tmp_path_factory.mktemp("tools")
    link(["pip", "hatchling", "editables"], tools)
    return lambda: Environment(tmp_path_factory.mktemp("environment"), tools)


@pytest.fixture
def environment(new_environment):
    return new_environment()


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """What the checkout holds now, committed or not."""
    require("git")
    folder = tmp_path_factory.mktemp("repository")
    for name in ("LICENSE", "README.md", "pyproject.toml", ".gitignore"):
        shutil.copy(jobs.CHECKOUT / name, folder)
    for name in ("gp", "service", "clients/python", "migrations"):
        ignore = shutil.ignore_patterns("__pycache__", ".venv")
        shutil.copytree(jobs.CHECKOUT / name, folder / name, ignore=ignore)
    git = ["git", "-c", "user.name=tests", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "--message", "All"]):
        output_of(*git, *command, cwd=folder)
    return folder


def built(source, target):
    """The three wheels. What they were built from is removed."""
    wheels = {}
    for name, folder in FOLDERS.items():
        command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", target / name]
        subprocess.run(command, cwd=source / folder, check=True)
        (wheels[name],) = (target / name).iterdir()
    shutil.rmtree(source)
    return wheels


@pytest.fixture(scope="module")
def wheels(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    return built(shutil.copytree(repository, folder / "source"), folder)


@pytest.fixture(scope="module")
def old_wheels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("old-wheels")
    return built(extract(LAST_RELEASE, ".", folder / "source"), folder)


def assert_has(environment, names):
    """The packages of these distributions are today's, file for file, and no other is there."""
    sources = {path.parent.name: path.parent for path in _package_roots()}
    for name, package in PACKAGES.items():
        home = environment.home_of(package)
        if {name, "roids"} & set(names):
            assert _files(home) == _files(sources[package]), (package, home)
        else:
            assert home is None
    if "roids" in names:
        assert environment.run("roids", "--version") == f"roids {roids.__version__}"


def _package_roots():
    for folder in ("gp", "service", "clients/python"):
        yield from (jobs.CHECKOUT / folder).glob("*/__init__.py")


def _files(folder):
    paths = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {
        path.relative_to(folder): hash(path.read_bytes())
        for path in paths
        if path.is_file() and not path.name.startswith(".")
    }


def test_the_wheels_have_one_version_and_share_no_file(wheels):
    for name, wheel in wheels.items():
        assert wheel.name.split("-")[:2] == [name.replace("-", "_"), roids.__version__]
    for pair in itertools.combinations(wheels.values(), 2):
        first, second = (set(zipfile.ZipFile(each).namelist()) for each in pair)
        assert not first & second


@pytest.mark.parametrize("order", [list(FOLDERS), list(FOLDERS)[::-1]], ids=" then ".join)
def test_installing_or_removing_one_leaves_the_others_whole(environment, wheels, order):
    """Between them, the two orders have each pair both ways round."""
    for count, name in enumerate(order, 1):
        environment.install(name, "--no-deps", wheels[name])
        assert_has(environment, order[:count])
    environment.do(jobs.fit, "--generations", "3")
    for count, name in enumerate(order, 1):
        environment.pip("uninstall", "--yes", name)
        assert_has(environment, order[count:])


def test_the_whole_serves_and_fits_from_a_git_url(environment, repository):
    url = f"git+{repository.as_uri()}"
    environment.install("roids", url, packages=[LOWEST] if LOWEST else sys.path)
    environment.do(jobs.serve_and_report)


def test_the_sampler_works_alone_from_a_git_url(environment, repository):
    environment.install("roids-sampler", f"git+{repository.as_uri()}#subdirectory=gp")
    assert_has(environment, ["roids-sampler"])
    environment.do(jobs.sample_alone)
    link(["pyinstaller"], environment.site)
    environment.do(jobs.tell_pyinstaller)


def test_the_sdk_works_alone_from_a_git_url(environment, repository, server):
    environment.install("roids-client", f"git+{repository.as_uri()}#subdirectory=clients/python")
    assert_has(environment, ["roids-client"])
    environment.do(jobs.call, server.url)


def test_the_manuals_line_makes_a_target_folder_importable(environment, wheels):
    """As for Spark or Lambda, where no .pth file is read."""
    link(["httpx", "numpy", "pydantic"], vendor := environment.folder / "vendor")
    parts = wheels["roids-sampler"], wheels["roids-client"]
    environment.pip("install", "--no-deps", "--no-compile", "--target", vendor, *parts)
    (line,) = re.findall(r"^mv vendor/.*", (jobs.CHECKOUT / "docs/operating.md").read_text(), re.M)
    output_of("sh", "-c", line, cwd=environment.folder)
    program = "import roids, roids_client; print(roids.Session(n_cases=9).n_cases)"
    assert environment.run("python", "-c", program, PYTHONPATH=str(vendor)) == "9"


def test_an_editable_install_goes_before_the_parts(environment, repository, wheels):
    """`make serve` and `uv run` make such an install."""
    environment.install("roids", "--no-deps", "--editable", repository)
    environment.pip("install", "--no-deps", wheels["roids-sampler"], wheels["roids-client"])
    for package in PACKAGES.values():
        assert environment.home_of(package).is_relative_to(repository)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (["roids"], ["roids"]),
        (["roids-sampler"], ["roids"]),
        (["roids-sampler", "roids-client"], ["roids-sampler", "roids-client"]),
        (["roids", "roids-client"], ["roids", "roids-client"]),
        (["roids", "roids-client"], ["roids-client", "roids"]),
    ],
    ids="+".join,
)
def test_an_upgrade_replaces_the_last_release(environment, old_wheels, wheels, old, new):
    environment.pip("install", "--no-deps", "--no-compile", *(old_wheels[name] for name in old))
    for name in new:
        environment.install(name, "--no-deps", "--upgrade", wheels[name])
    assert_has(environment, new)
