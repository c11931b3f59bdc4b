"""Writes the SDK's copy of the library's settings, since the SDK installs without the library."""

import subprocess
import sys
import textwrap
from pathlib import Path

from roids.sampling.racing.settings import RaceSettings
from roids.sampling.settings import SamplingSettings, SessionSettings, ValueSettings

PATH = Path(__file__).parents[2] / "clients/python/roids_wire/settings.py"

_KINDS = {
    "Value": (ValueSettings, None),
    "Sampling": (SamplingSettings, "Value"),
    "Session": (SessionSettings, "Sampling"),
    "Race": (RaceSettings, "Value"),
}
_DERIVED = {"method", "outlier_rate", "aggregate", "seed"}  # Their defaults depend on the others.
_OF_RUNS = ("aggregate", "metric", "selection")
_BOUNDS = {
    "minimum": "ge",
    "exclusiveMinimum": "gt",
    "maximum": "le",
    "exclusiveMaximum": "lt",
    "minLength": "min_length",
    "maxLength": "max_length",
}
_PLAIN = {"integer": "int", "number": "float", "string": "str", "null": "None"}
_HEAD = '''"""Settings of samplers and races. `make snapshot` writes this from the library's."""

from collections.abc import Iterable
from typing import Annotated, Literal, TypedDict

from pydantic import Field

from roids_wire.base import WHOLE, Reply, Request
'''


def source():
    shared = SamplingSettings.model_json_schema()["properties"]
    choices = {name: shared[name].get("anyOf", [shared[name]])[0]["enum"] for name in _OF_RUNS}
    parts = [_HEAD, *(f"{name.title()} = Literal{each}" for name, each in choices.items())]
    for name, (kind, parent) in _KINDS.items():
        inherited = _KINDS[parent][0].model_fields if parent else ()
        fields = kind.model_json_schema()["properties"]
        own = {field: schema for field, schema in fields.items() if field not in inherited}
        parts.append(f"class {name}Fields({parent + 'Fields' if parent else 'Request'}):")
        parts += [_field(*each) for each in own.items()]
        base = f"{parent}Keywords" if parent else "TypedDict"
        parts.append(f"class {name}Keywords({base}, total=False):")
        parts += [f"    {f}: {_type(_or_null(schema), 'keyword')}" for f, schema in own.items()]
        if name in ("Sampling", "Session"):
            parts.append(
                f"class {name}Settings({'Reply' if parent == 'Value' else 'SamplingSettings'}):"
            )
            parts.append('    """The settings that were used, with every default filled in."""')
            shown = fields if parent == "Value" else own
            parts += [f"    {f}: {_type(schema, 'reply')}" for f, schema in shown.items()]
    command = [sys.executable, "-m", "ruff", "format", "--stdin-filename", PATH]
    return subprocess.check_output(command, input="\n".join(parts), text=True)


def _field(name, schema):
    default = None if name in _DERIVED else schema["default"]
    if default is None:
        schema = _or_null(schema)
    elif "anyOf" in schema:  # Only stored settings have null there.
        schema = schema | {"anyOf": schema["anyOf"][:-1]}
    text = " ".join(map(repr, textwrap.wrap(schema["description"], 76, drop_whitespace=False)))
    return (
        f"    {name}: {_type(schema, 'request')} = Field(default={default!r}, description={text})"
    )


def _or_null(schema):
    forms = [each for each in schema.get("anyOf", [schema]) if each["type"] != "null"]
    return {"description": schema["description"], "anyOf": [*forms, {"type": "null"}]}


def _type(schema, use):
    if "anyOf" in schema:
        return " | ".join(_type(each, use) for each in schema["anyOf"])
    if schema["type"] == "array":
        item = _type(schema["items"], use)
        checked = f"Annotated[list[{item}], Field(fail_fast=True)]"
        return {"request": checked, "keyword": f"Iterable[{item}]", "reply": f"list[{item}]"}[use]
    choices = schema.get("enum", [schema["const"]] if "const" in schema else None)
    if choices and use != "reply":  # A later server may reply with another.
        return f"Literal{choices}"
    bounds = ", ".join(f"{own}={schema[key]}" for key, own in _BOUNDS.items() if key in schema)
    plain = _PLAIN[schema["type"]]
    whole = ", WHOLE" if plain == "int" else ""
    return f"Annotated[{plain}, Field({bounds}){whole}]" if bounds and use == "request" else plain


if __name__ == "__main__":
    PATH.write_text(source())
