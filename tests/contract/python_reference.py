"""Rewrite the reference page of the public Python API from its docstrings.

Usage: python -m tests.contract.python_reference
"""

from pathlib import Path

import griffe

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "python.md"
MODULES = ("roids", "roids.deap", "roids.gepa", "roids.sklearn", "roids_client")
_NOT_CONSTRUCTED = ("Model", "Sampler")
_INTRODUCTION = """# Python API

These are the public names, and every other module is internal. This page is made from the
docstrings, and `help(roids.Session)` and the like explain each argument."""


def page():
    loader = griffe.GriffeLoader(search_paths=[ROOT / "gp", ROOT / "clients" / "python"])
    for package in "roids", "roids_client", "roids_wire":
        loader.load(package, try_relative_path=False)
    blocks = [_INTRODUCTION]
    for module in (loader.modules_collection[path] for path in MODULES):
        lines = (line for name in map(str, module.exports) for line in _lines(module[name], name))
        blocks += [f"## {module.path}", "\n".join(lines)]
    return "\n\n".join(blocks) + "\n"


def _lines(member, name):
    # An asynchronous twin has the same calls, and its docstring says so.
    if not member.is_class or name.startswith("Async"):
        return [f"- {_entry(name, member, member)}"]
    is_error = name.endswith("Error")
    constructor = (
        None if is_error or name in _NOT_CONSTRUCTED else member.all_members.get("__init__")
    )
    calls = () if is_error else _members(member)
    return [f"- {_entry(name, constructor, member)}", *(f"  - {each}" for each in calls)]


def _members(owner, prefix=""):
    internal = owner.source.partition("    # Internal from here on")[2]
    for name, member in owner.all_members.items():
        if f"def {name}(" in internal:
            continue
        if name.startswith("_") or _summary(member).startswith("Internal"):
            continue
        if member.is_function or "property" in member.labels:
            yield _entry(prefix + name, member, member)
        elif owner.name == "Client" and isinstance(member.value, griffe.ExprCall):
            # Such as `client.runs`, whose class is not imported by users.
            calls = owner.modules_collection[member.value.canonical_path]
            yield from _members(calls, f"{name}.")


def _entry(name, function, described):
    if function is not None and function.is_function:
        name += f"({', '.join(_parameters(function))})"
    return f"`{name}`: {_summary(described)}".removesuffix(": ")


def _parameters(function):
    kinds, has_star = griffe.ParameterKind, False
    for each in function.parameters:
        stars = {kinds.var_positional: "*", kinds.var_keyword: "**"}.get(each.kind, "")
        if each.kind == kinds.keyword_only and not has_star:
            yield "*"
        has_star |= bool(stars) or each.kind == kinds.keyword_only
        if each.name not in ("self", "cls", "unknown"):
            default = "" if stars or each.default is None else f"={_value(each.default)}"
            yield f"{stars}{each.name}{default}"


def _value(default):
    """That of a module's constant, in place of its name."""
    if isinstance(default, griffe.ExprName) and default.name.isupper():
        return default.parent.modules_collection[default.canonical_path].value
    return default


def _summary(member):
    return " ".join(member.docstring.value.split("\n\n")[0].split()) if member.docstring else ""


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
    print(f"Wrote {PAGE}")
