"""Virtual environments that cost little, and fetch nothing.

Third-party packages are links to those of the tests' own environment, but only to those that a
distribution declares. Compiled kernels are copied from the checkout.
"""

import functools
import os
import shutil
import subprocess
import sys
import tomllib
import venv
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import Requirement

from tests.install import jobs

FOLDERS = {"roids": ".", "roids-sampler": "gp", "roids-client": "clients/python"}


def link(requirements, folder, source=sys.path):
    """Put what meets the requirements in `source` into `folder`, with all that it needs."""
    folder.mkdir(exist_ok=True)
    waiting, seen = list(map(Requirement, requirements)), set()
    while waiting:
        wanted = waiting.pop()
        if (key := (wanted.name, *sorted(wanted.extras))) in seen:
            continue
        seen.add(key)
        paths, needs = _installed(wanted.name, *source)
        for path in paths:
            if not (folder / path.name).is_symlink():
                (folder / path.name).symlink_to(path)
        for each in needs:
            extras = ("", *wanted.extras)
            if not each.marker or any(each.marker.evaluate({"extra": one}) for one in extras):
                waiting.append(each)


@functools.cache
def _installed(name, *source):
    found = next(iter(distributions(name=name, path=source)))
    tops = {file.parts[0] for file in found.files} - {"..", "__pycache__"}
    return list(map(found.locate_file, tops)), list(map(Requirement, found.requires or ()))


class Environment:
    """`tools` is a folder with pip and the build backend, which only pip gets to see."""

    def __init__(self, folder, tools):
        venv.create(folder, symlinks=True)
        self.folder, self._tools = folder, tools
        (self.site,) = folder.glob("lib/python*/site-packages")

    def run(self, program, *arguments, **environment):
        own = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        command = [self.folder / "bin" / program, *arguments]
        done = subprocess.run(
            command, cwd=self.folder, env=own | environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def pip(self, *arguments):
        return self.run("python", "-m", "pip", *arguments, PYTHONPATH=str(self._tools))

    def install(self, name, *arguments, packages=sys.path):
        """`arguments` say from where. `packages` is the path on which its dependencies are."""
        project = tomllib.loads((jobs.CHECKOUT / FOLDERS[name] / "pyproject.toml").read_text())
        link(project["project"]["dependencies"], self.site, packages)
        self.pip("install", "--no-index", "--no-build-isolation", "--no-compile", *arguments)

    def home_of(self, package):
        """The folder from which the package would be imported, or None."""
        code = f"print(getattr(find_spec({package!r}), 'origin', None))"
        origin = self.run("python", "-c", f"from importlib.util import find_spec; {code}")
        return None if origin == "None" else Path(origin).parent

    def do(self, job, *arguments):
        if home := self.home_of("roids"):
            assert not home.is_relative_to(jobs.CHECKOUT)
            _copy_kernels(jobs.CHECKOUT / "gp" / "roids", home)
        self.run("python", jobs.__file__, job.__name__, *arguments)


def _copy_kernels(source, target):
    """Numba takes a kernel for current wherever its source file has the same content."""
    for path in source.rglob("*.nbc"):
        copy = target / path.relative_to(source)
        copy.parent.mkdir(exist_ok=True)
        shutil.copy(path, copy)
