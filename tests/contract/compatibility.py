"""What in a newer OpenAPI document would break a client that was written against an older one.

A request must accept all that it did. A reply must keep its fields, and hold nothing that the older
schema refused, except new fields and new members of an enumeration.
"""

import math

_ANY = [{"type": kind} for kind in ("null", "boolean", "number", "string", "array", "object")]
_LOWER_LIMITS = ("minLength", "minItems", "minProperties")
_UPPER_LIMITS = ("maxLength", "maxItems", "maxProperties")
_EXACT_LIMITS = ("pattern", "format", "multipleOf", "uniqueItems", "prefixItems", "allOf", "not")
_SIZES = ("int64", "double")  # Formats that every number of ours fits.


def breaking_changes(old, new):
    """One line for each; none if `new` is backward compatible."""
    return list(_Comparison(old, new).of_documents())


class _Comparison:
    def __init__(self, old, new):
        self._old, self._new = old, new

    def of_documents(self):
        for path, operations in self._old["paths"].items():
            for method, old in operations.items():
                where = f"{method.upper()} {path}"
                if new := self._new["paths"].get(path, {}).get(method):
                    yield from self._of_operations(where, old, new)
                else:
                    yield f"{where}: removed"
        # Generated clients name their types after these.
        for name in self._old["components"]["schemas"]:
            if name not in self._new["components"]["schemas"]:
                yield f"schema {name}: removed"

    def _of_operations(self, where, old, new):
        if old.get("operationId") != new.get("operationId"):
            yield f"{where}: operationId renamed"
        yield from self._of_schemas(f"{where} parameters", _parameters(old), _parameters(new), True)
        old_body, new_body = old.get("requestBody", {}), new.get("requestBody", {})
        if new_body.get("required") and not old_body.get("required"):
            yield f"{where} body: newly required"
        yield from self._of_contents(f"{where} body", old_body, new_body, True)
        for status, reply in old["responses"].items():
            if status not in new["responses"]:
                yield f"{where} {status}: removed"
                continue
            new_reply = new["responses"][status]
            yield from self._of_contents(f"{where} {status}", reply, new_reply, False)
            for header in reply.get("headers", {}).keys() - new_reply.get("headers", {}).keys():
                yield f"{where} {status} {header}: removed"

    def _of_contents(self, where, old, new, is_request):
        for media_type, old_content in old.get("content", {}).items():
            new_content = new.get("content", {}).get(media_type)
            if new_content is None:
                yield f"{where} {media_type}: removed"
                continue
            if "schema" in old_content:
                schemas = old_content["schema"], new_content.get("schema", {})
                yield from self._of_schemas(where, *schemas, is_request)

    def _of_schemas(self, where, old, new, is_request):
        if old == new and "$ref" not in str(old):
            return
        if is_request and _default(old) not in (None, _default(new)):
            yield f"{where}: default changed"
        olds, news = _alternatives(old, self._old), _alternatives(new, self._new)
        # Whatever the sender may send must fit one of the receiver's alternatives.
        sent, received = (olds, news) if is_request else (news, olds)
        for value in sent:
            attempts = [
                list(self._of_alternatives(where, value, receiver, is_request))
                for receiver in received
                if _type_fits(value.get("type"), receiver.get("type"))
            ]
            verdict = "no longer accepted" if is_request else "newly possible"
            yield from min(attempts, key=len, default=[f"{where}: {value.get('type')} {verdict}"])

    def _of_alternatives(self, where, sent, received, is_request):
        old, new = (sent, received) if is_request else (received, sent)
        for limit in _tighter_limits(sent, received):
            yield f"{where}: {limit} {'narrowed' if is_request else 'widened'}"
        before, now = _members(old), _members(new)
        if now is not None and (is_request if before is None else not before <= now):
            yield f"{where}: enum narrowed"
        if "items" in old or "items" in new:
            items = old.get("items", {}), new.get("items", {})
            yield from self._of_schemas(f"{where}[]", *items, is_request)
        for name, field in old.get("properties", {}).items():
            if name in new.get("properties", {}):
                fields = field, new["properties"][name]
                yield from self._of_schemas(f"{where}.{name}", *fields, is_request)
            else:
                yield f"{where}.{name}: removed"
        for name in sorted(set(received.get("required", ())) - set(sent.get("required", ()))):
            yield f"{where}.{name}: {'newly required' if is_request else 'no longer promised'}"
        others = [each.get("additionalProperties", True) for each in (old, new)]
        if is_request and others[0] is not False and others[1] is False:
            yield f"{where}: other fields no longer accepted"
        elif False not in others:
            schemas = [{} if each is True else each for each in others]
            yield from self._of_schemas(f"{where}.*", *schemas, is_request)


def _default(schema):
    return schema.get("default", schema.get("x-default"))


def _parameters(operation):
    """An operation's parameters, as the schema of one object."""
    named = {f"{each['in']}.{each['name']}": each for each in operation.get("parameters", ())}
    return {
        "type": "object",
        "properties": {name: each["schema"] for name, each in named.items()},
        "required": [name for name, each in named.items() if each.get("required")],
    }


def _alternatives(schema, document):
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return _alternatives(document["components"]["schemas"][name], document)
    if branches := schema.get("anyOf") or schema.get("oneOf"):
        return [each for branch in branches for each in _alternatives(branch, document)]
    if isinstance(schema.get("type"), list):
        return [{**schema, "type": kind} for kind in schema["type"]]
    return [schema] if "type" in schema else [{**schema, **each} for each in _ANY]


def _type_fits(sent, received):
    return sent == received or (sent, received) == ("integer", "number")


def _members(schema):
    if "const" in schema:
        return {schema["const"]}
    return set(schema["enum"]) if "enum" in schema else None


def _tighter_limits(sent, received):
    for name, sign in (("minimum", 1), ("maximum", -1)):
        if _strictness(received, name, sign) > _strictness(sent, name, sign):
            yield name
    yield from (key for key in _LOWER_LIMITS if received.get(key, 0) > sent.get(key, 0))
    yield from (k for k in _UPPER_LIMITS if received.get(k, math.inf) < sent.get(k, math.inf))
    for key in _EXACT_LIMITS:
        if received.get(key) not in (None, sent.get(key), *_SIZES):
            yield key


def _strictness(schema, name, sign):
    keys = ((name, False), (f"exclusive{name.title()}", True))
    bounds = [(sign * schema[key], exclusive) for key, exclusive in keys if key in schema]
    return max(bounds, default=(-math.inf, False))
