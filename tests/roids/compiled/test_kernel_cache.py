import shutil
import sys

from tests.examples.programs import output_of

SOURCE = """
from roids.compiled.jit import kernel

@kernel
def doubled(x):
    return 2 * x

def show(x):
    print(doubled(x), *doubled.stats.cache_hits.values())
"""


def test_processes_that_compile_at_once_leave_a_cache_that_gives_each_its_own_code(tmp_path):
    (tmp_path / "scratch").mkdir()
    (tmp_path / "scratch" / "kernels.py").write_text(SOURCE)

    def call(argument, cache):
        program = f"import scratch.kernels; scratch.kernels.show({argument})"
        cache = str(tmp_path / cache)
        return output_of(sys.executable, "-c", program, cwd=tmp_path, NUMBA_CACHE_DIR=cache).split()

    # Both find the cache empty. Then the first is the last to write an index, and the second code.
    assert (call(1.25, "first"), call(3, "second")) == (["2.5"], ["6"])
    not_the_index = shutil.ignore_patterns("*.nbi")
    shutil.copytree(
        tmp_path / "second", tmp_path / "first", ignore=not_the_index, dirs_exist_ok=True
    )

    value, *cache_hits = call(1.25, "first")
    assert (value, cache_hits) == ("2.5", ["1"])
