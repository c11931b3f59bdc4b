"""Filling a page's template. Every value is escaped."""

from typing import Any

import jinja2


def render(template: str, **values: Any) -> str:
    """`template` is a path within the package."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("roids", ""), autoescape=True, undefined=jinja2.StrictUndefined
    )
    return templates.get_template(template).render(**values)
