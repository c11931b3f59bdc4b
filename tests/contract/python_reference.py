"""Rewrite the reference page of the public Python API from its docstrings.

Usage: python -m tests.contract.python_reference
"""

import re
from pathlib import Path

import griffe

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "python.md"
MODULES = ("roids", "roids.deap", "roids.gepa", "roids.sklearn", "roids_client")
_INTRODUCTION = """# Python API

These are the public names, and every other module is internal. `make snapshot` writes this page
from the docstrings."""


def page():
    loader = griffe.GriffeLoader(
        search_paths=[ROOT / "gp", ROOT / "clients" / "python"], docstring_parser="google"
    )
    for package in "roids", "roids_client", "roids_wire":
        loader.load(package, try_relative_path=False)
    blocks = [_INTRODUCTION]
    for module in (loader.modules_collection[path] for path in MODULES):
        members = {name: module[name] for name in map(str, module.exports)}
        links = (f"[{name}](#{_anchor(module.path + name)})" for name in members)
        blocks += [f"## {module.path}", *_docstring(module), " · ".join(links)]
        for name, member in members.items():
            blocks += [f"### {module.path}.{name}", *_described(member, name)]
    return "\n\n".join(blocks) + "\n"


def _anchor(title):
    return title.replace(".", "").lower()


def _described(member, name):
    if member.is_function:
        return [_signature(name, member), *_docstring(member)]
    # An asynchronous twin has the same calls, and its docstring says so.
    if not member.is_class or name.startswith("Async"):
        return _docstring(member)
    constructor = member.all_members.get("__init__")
    blocks = [_signature(name, constructor)] if constructor and constructor.is_function else []
    if bases := [base for base in member.resolved_bases if base.name.endswith("Error")]:
        blocks.append(f"A kind of `{bases[0].name}`.")
    return [*blocks, *_docstring(member), *_members(member, name)]


def _members(owner, prefix):
    for name, member in owner.all_members.items():
        if name.startswith("_") or str(member.docstring and member.docstring.value).startswith(
            "Internal"
        ):
            continue
        if member.is_function:
            signature = _signature(name, member, owner.all_members.get("_kind"))
            yield from [f"#### {prefix}.{name}", signature, *_docstring(member)]
        elif "property" in member.labels:
            yield from [f"#### {prefix}.{name}", f"`{member.annotation}`", *_docstring(member)]
        elif owner.name == "Client" and isinstance(member.value, griffe.ExprCall):
            # Such as `client.runs`, whose class is not imported by users.
            calls = owner.modules_collection[member.value.canonical_path]
            yield from _members(calls, f"{prefix}.{name}")


def _signature(name, function, kind=None):
    """`kind` names the class of handle that the owner's type variable stands for."""
    parts, kinds = [], griffe.ParameterKind
    for each in function.parameters:
        stars = {kinds.var_positional: "*", kinds.var_keyword: "**"}.get(each.kind, "")
        if each.kind == kinds.keyword_only and not any(part[0] == "*" for part in parts):
            parts.append("*")
        if each.name not in ("self", "cls"):
            annotation = f": {each.annotation}" if each.annotation else ""
            default = "" if stars or each.default is None else f" = {_value(each.default)}"
            parts.append(f"{stars}{each.name}{annotation}{default}")
    returns = "" if function.name == "__init__" else f" -> {function.returns}"
    returns = re.sub(r"Flow\[(.*)\]", r"\1", returns)  # An operation gives its flow's result.
    if kind:
        returns = re.sub(r"\b[A-Z]\b", str(kind.value), returns)
    text = f"{name}({', '.join(parts)}){returns}"
    if len(text) > 100:
        text = f"{name}(\n" + "".join(f"    {part},\n" for part in parts) + f"){returns}"
    return f"```python\n{text}\n```"


def _value(default):
    """That of a module's constant, in place of its name."""
    if isinstance(default, griffe.ExprName) and default.name.isupper():
        return default.parent.modules_collection[default.canonical_path].value
    return default


def _docstring(member):
    blocks = []
    for section in member.docstring.parsed if member.docstring else ():
        if isinstance(section.value, str):
            blocks.append(section.value)
        elif isinstance(section, griffe.DocstringSectionAdmonition):
            blocks += [f"{section.title}:", section.value.description]
        elif isinstance(section, griffe.DocstringSectionExamples):
            blocks += [
                text if kind == "text" else f"```python\n{text}\n```"
                for kind, text in section.value
            ]
        elif isinstance(section, griffe.DocstringSectionReturns):
            blocks.append("Returns: " + " ".join(_one_line(each) for each in section.value))
        else:
            items = (
                f"- `{getattr(each, 'name', '') or each.annotation}`: {_one_line(each)}"
                for each in section.value
            )
            blocks += [f"{section.kind.value.capitalize()}:", "\n".join(items)]
    return blocks


def _one_line(item):
    return " ".join(item.description.split())


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
    print(f"Wrote {PAGE}")
