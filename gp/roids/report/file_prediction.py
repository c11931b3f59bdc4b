"""A model applied to a file."""

from roids.data.files.limits import DEFAULT_LIMITS, FileLimits
from roids.data.new_rows import rows_in_file
from roids.expression.model import Model
from roids.expression.prediction import Predicted, predicted, used_columns


def predict_file(
    model: Model,
    content: bytes,
    encoding: str | None = None,
    sheet: str | None = None,
    limits: FileLimits = DEFAULT_LIMITS,
) -> Predicted:
    """Its `numbers` are the file's rows. Raises InvalidInputError."""
    rows = rows_in_file(content, model.encoding, used_columns(model), encoding, sheet, limits)
    return predicted(model, rows, gaps="skip")
