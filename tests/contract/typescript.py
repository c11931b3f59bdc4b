"""Installing and building the TypeScript client, and generating its types."""

import functools
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.examples.programs import ROOT, output_of

PACKAGE = ROOT / "clients" / "typescript"
TYPES = PACKAGE / "src" / "schema.ts"


def install(package):
    """Install what the package's lock file names, unless that has been done."""
    installed = package / "node_modules" / ".package-lock.json"
    lock = package / "package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < lock.stat().st_mtime:
        output_of("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", cwd=package)


@functools.cache
def build():
    install(PACKAGE)
    output_of("npm", "run", "build", cwd=PACKAGE)


def types_of(document):
    install(PACKAGE)
    with TemporaryDirectory() as folder:
        source, target = Path(folder, "openapi.json"), Path(folder, "schema.ts")
        source.write_text(json.dumps(document))
        output_of("npm", "run", "types", "--", source, "--output", target, cwd=PACKAGE)
        return target.read_text()
