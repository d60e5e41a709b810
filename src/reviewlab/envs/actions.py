"""Reading what an agent sent."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from reviewlab.core.errors import ReviewlabError, suggest

_Action = TypeVar("_Action", bound=BaseModel)


class BadActionError(ReviewlabError):
    """It becomes the observation's `error`."""


def read_action(model: type[_Action], action: BaseModel | Mapping[str, Any]) -> _Action:
    if isinstance(action, model):
        return action
    fields = action.model_dump() if isinstance(action, BaseModel) else action
    if not isinstance(fields, Mapping):
        raise BadActionError("an action must be an object with an action_type")
    try:
        # OpenEnv's clients add `metadata` to every action.
        return model.model_validate({key: value for key, value in fields.items() if key != "metadata"})
    except ValidationError as error:
        problems = error.errors(include_url=False, include_input=False)
        # A mistyped name also leaves a field missing, and is the more useful of the two to hear of.
        if unknown := [f"{each['loc'][0]!s:.80}" for each in problems if each["type"] == "extra_forbidden"]:
            raise BadActionError(
                f"an action has no field {unknown[0]!r}", suggest(unknown[0], model.model_fields)
            ) from None
        first = problems[0]
        raise BadActionError(f"{'.'.join(map(str, first['loc'])):.80}: {first['msg']}") from None
