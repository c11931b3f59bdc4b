"""Figures for a report, as PNG files."""

import base64
import io
import warnings
from dataclasses import dataclass
from typing import Any

from matplotlib.figure import Figure

# Users' names are drawn as they are, never read as TeX.
STYLE: Any = {
    "text.parse_math": False,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
}


@dataclass(frozen=True)
class Picture:
    png: bytes
    description: str

    @property
    def data_url(self) -> str:
        return "data:image/png;base64," + base64.b64encode(self.png).decode()


def png(figure: Figure) -> bytes:
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(file, format="png", dpi=130, metadata={"Software": None})
    return file.getvalue()
