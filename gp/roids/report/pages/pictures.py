"""Figures as files."""

import base64
import io
import warnings
from dataclasses import dataclass
from typing import Any, Literal

from matplotlib.figure import Figure

PictureFormat = Literal["png", "svg"]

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
        return data_url(self.png, "png")


def data_url(content: bytes, format: PictureFormat) -> str:
    kind = "svg+xml" if format == "svg" else format
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def saved(figure: Figure, format: PictureFormat = "png", dpi: int = 130) -> bytes:
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(
            file, format=format, dpi=dpi, metadata={"Software" if format == "png" else "Date": None}
        )
    return file.getvalue()
