"""Clients that other people's generators write from the OpenAPI document."""

import json
import os
import shutil
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pytest

import roids
from tests.contract.typescript import PACKAGE, install
from tests.examples.programs import output_of, require
from tests.support.missing import give_up

PROGRAMS = Path(__file__).with_name("generated")
# The generator's own jar holds Jackson. These are the rest of what its client imports.
JARS = [
    Path(f"/usr/share/java/{name}.jar")
    for name in ("httpmime", "httpcore", "geronimo-annotation-1.3-spec")
]
QUICK_START = "-XX:TieredStopAtLevel=1"


@pytest.fixture
def document(http, tmp_path):
    (tmp_path / "openapi.json").write_bytes(http.get("/openapi.json").content)
    return tmp_path / "openapi.json"


def assert_like_the_library(output):
    def errors_of(parents):
        return np.outer(np.add(parents, 1), range(40)) % 17 / 4

    session = roids.Session(n_cases=40, population_size=300, seed=2**40)
    expected = [session.cases(generation, errors_of) for generation in range(12)]
    assert [json.loads(line) for line in output.splitlines()] == expected


def test_openapi_generators_java_client_follows_a_session(server, document, tmp_path):
    require("java", "javac")
    if not all(jar.exists() for jar in JARS):
        give_up("Install libhttpmime-java and libgeronimo-annotation-1.3-spec-java.")
    package = distribution("openapi-generator-cli")
    generator = package.locate_file("openapi_generator_cli/openapi-generator.jar")
    output_of(
        *("java", QUICK_START, "-jar", generator, "generate", "-i", document, "-o", tmp_path),
        *("-g", "java", "--library", "native", "-p", "openApiNullable=false"),
    )
    classes = tmp_path / "classes"
    path = os.pathsep.join(map(str, [classes, generator, *JARS]))
    sources = [*(tmp_path / "src/main").rglob("*.java"), PROGRAMS / "RoundTrip.java"]
    output_of("javac", f"-J{QUICK_START}", "-proc:none", "-d", classes, "-cp", path, *sources)
    assert_like_the_library(output_of("java", QUICK_START, "-cp", path, "RoundTrip", server.url))


def test_openapi_typescripts_default_types_follow_a_session(server, document, tmp_path):
    require("node", "npm")
    install(PACKAGE)
    tools = PACKAGE / "node_modules" / ".bin"
    output_of(tools / "openapi-typescript", document, "--output", tmp_path / "schema.d.ts")
    program = shutil.copy(PROGRAMS / "round-trip.mts", tmp_path)
    options = ["--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"]
    output_of(tools / "tsc", *options, program, cwd=PACKAGE)
    assert_like_the_library(output_of("node", tmp_path / "round-trip.mjs", server.url))
