"""The parts of the OpenAPI document that FastAPI can't know: `Body` and `AccessGuard`."""

from collections.abc import Iterable
from typing import Any

from fastapi import APIRouter
from fastapi.routing import APIRoute
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from roids_service.api.middleware.access import OPEN_PATHS
from roids_service.api.replies.problems import problems
from roids_service.api.requests.bodies import JSON, NPY, Body
from roids_wire.errors import ProblemDetails

_REFERENCE = "#/components/schemas/{model}"
_LISTS = (
    *("errors", "fitness", "not_evaluated", "always", "strata"),
    *("members", "cases", "values", "costs", "excluded"),
)
_NPY_CONTENT = {
    "schema": {
        "type": "string",
        "format": "binary",
        "description": "`errors` as a `.npy` file. Every other field is then a query parameter.",
        "examples": ["<the bytes that numpy.save(file, errors) writes>"],
    }
}


def add_bodies(document: dict[str, Any], routers: Iterable[APIRouter]) -> None:
    routes = [route for router in routers for route in router.routes if isinstance(route, APIRoute)]
    bodies = [
        (route, dependency.call)
        for route in routes
        for dependency in route.dependant.dependencies
        if isinstance(dependency.call, Body)
    ]
    models: list[type[BaseModel]] = [ProblemDetails, *(body.model for _, body in bodies)]
    # Replies are described again because FastAPI drops the nulls from their examples.
    models += [route.response_model for route in routes if route.response_model]
    _, definitions = models_json_schema(
        [(model, "validation") for model in models], ref_template=_REFERENCE
    )
    schemas = document["components"]["schemas"]
    schemas.update(definitions["$defs"])
    for route, body in bodies:
        name = body.model.__name__
        method = min(route.methods or ["POST"])
        operation = document["paths"][route.path][method.lower()]
        content: dict[str, Any] = {JSON: {"schema": {"$ref": _REFERENCE.format(model=name)}}}
        operation["requestBody"] = {"required": True, "content": content}
        if body.takes_npy:
            content[NPY] = _NPY_CONTENT
            operation.setdefault("parameters", []).extend(_query_parameters(schemas[name]))


def add_access(document: dict[str, Any], *, has_keys: bool) -> None:
    scheme = {"type": "http", "scheme": "bearer", "description": "A key of the server's."}
    document["components"]["securitySchemes"] = {"ApiKey": scheme}
    # The empty requirement makes the key optional.
    document["security"] = [{"ApiKey": []}] if has_keys else [{"ApiKey": []}, {}]
    for path, operations in document["paths"].items():
        refusals = problems(403) if path in OPEN_PATHS else problems(401, 403)
        for operation in operations.values():
            operation["responses"] |= {str(status): reply for status, reply in refusals.items()}
            if path in OPEN_PATHS:
                operation["security"] = []


def _query_parameters(schema: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "in": "query",
            "required": False,
            **({"explode": False} if name in _LISTS else {}),
            "description": "Only with a `.npy` body.",
            # Without its default, which generated clients would send beside a JSON body too.
            "schema": {key: value for key, value in field.items() if key != "default"},
        }
        for name, field in schema["properties"].items()
        if name not in _LISTS or (name == "cases" and "part" in schema["properties"])
    ]
