"""Rewrite the reference page of the public Python API from its docstrings.

Usage: python -m tests.contract.python_reference
"""

import re
from pathlib import Path

import griffe

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "python.md"
MODULES = ("roids", "roids.deap", "roids.gepa", "roids.sklearn", "roids_client")
_NOT_CONSTRUCTED = ("Model", "Sampler")
_INTRODUCTION = """# Python API

These are the public names, and every other module is internal. This page is made from the
docstrings. For a setting, None stands for the default."""
# A session shares most of its settings with this function, which explains them.
_SHARED = {"roids.sampling.session.Session": "roids.downsample"}
# A result whose class is not public, and so has no entry of its own.
_RESULTS = {"roids.sampling.session.Session.findings": "roids.sampling.records.findings.Findings"}


def page():
    loader = griffe.GriffeLoader(search_paths=[ROOT / "gp", ROOT / "clients" / "python"])
    for package in "roids", "roids_client", "roids_wire":
        loader.load(package, try_relative_path=False)
    blocks = [_INTRODUCTION]
    for module in (loader.modules_collection[path] for path in MODULES):
        blocks.append(f"## {module.path}")
        if module.path != "roids":  # Its docstring says what the introduction does.
            blocks.append(module.docstring.value)
        names = [*map(str, module.exports)]
        errors = [name for name in names if name.endswith("Error")]
        for name in (name for name in names if name not in errors):
            blocks += _blocks(module[name], name)
        if errors:
            lines = (f"- `{name}`: {_summary(module[name])}" for name in errors)
            blocks += ["### Exceptions", "\n".join(lines)]
    return "\n\n".join(blocks) + "\n"


def _blocks(member, name):
    # An asynchronous twin has the same calls, and its docstring says so.
    has_calls = member.is_class and not name.startswith("Async")
    is_constructed = has_calls and name not in _NOT_CONSTRUCTED
    function = member.all_members.get("__init__") if is_constructed else member
    yield f"### `{name}`"
    yield _entry(name, function, member).removeprefix(f"**`{name}`**\\\n")
    yield from _members(member, f"{name}.") if has_calls else ()


def _members(owner, prefix):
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
            yield from _members(calls, f"{prefix}{name}.")


def _entry(name, function, described):
    """The signature, the docstring's prose, and a line for each argument and attribute."""
    paragraphs, items = _parts(described)
    if function is not None and function.is_function:
        name += f"({', '.join(_parameters(function))})"
        if shared := _SHARED.get(described.canonical_path):
            known = _parts(described.modules_collection[shared])[1] | items
            items = {
                each.name: known[each.name] for each in function.parameters if each.name in known
            }
    if result := _RESULTS.get(described.canonical_path):
        items = _parts(described.modules_collection[result])[1]
    lines = [f"- `{'`, `'.join(names.split(', '))}`: {text}" for names, text in items.items()]
    ends = [each for each in paragraphs if each.startswith(("Returns:", "Raises:"))]
    prose = " ".join(each for each in paragraphs if each not in ends)
    return "\n\n".join(filter(None, [f"**`{name}`**\\\n{prose}", "\n".join(lines), *ends]))


def _parts(member):
    paragraphs, items = [], {}
    for paragraph in member.docstring.value.split("\n\n") if member.docstring else ():
        title, _, body = paragraph.partition(":\n")
        if title in ("Args", "Attributes"):
            found = re.findall(r"^    (\S.*?): (.*(?:\n        .*)*)", body, re.MULTILINE)
            items |= {names: " ".join(text.split()) for names, text in found}
        else:
            paragraphs.append(" ".join(paragraph.split()))
    return paragraphs, items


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
