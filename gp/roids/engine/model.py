"""Models pickled by release 1c98d22 are opened by `roids.engine.model.load_model`."""

from roids.expression.model import Model

load_model = Model.from_json
