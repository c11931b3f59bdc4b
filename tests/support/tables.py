"""The example table, whose law and typing errors are known."""

from pathlib import Path

BRAKING = Path(__file__).parents[2] / "examples" / "braking.csv"
MISTYPED_ROWS = {17, 73, 122, 168}
SCRIPT = "<script>alert(1)</script>"


def with_hostile_names(folder):
    rows = BRAKING.read_text().splitlines()[1:]
    path = folder / "<img src=x onerror=alert(2)>.csv"
    path.write_text("\n".join([f"{SCRIPT},=1+1,\x1b[2Jheat,<b>y</b>", *rows]))
    return path
