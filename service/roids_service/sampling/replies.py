"""The library's replies, as the fields of the wire's."""

from typing import Any

from roids import Reply


def reply_fields(reply: Reply) -> dict[str, Any]:
    return {
        "subsets": [vars(subset) for subset in reply.subsets],
        "excluded": reply.excluded,
        "settings": reply.settings.model_dump(),
        "warnings": [vars(warning) for warning in reply.warnings],
    }
