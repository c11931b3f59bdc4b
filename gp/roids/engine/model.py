"""Models pickled by release 0.1.0 are opened by `roids.engine.model.load_model`."""

from roids.expression.model import Model

load_model = Model.from_json
