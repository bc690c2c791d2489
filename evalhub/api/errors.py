"""Every refusal is `{"error": "A sentence."}`."""

import json
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from ninja.errors import HttpError, ValidationError
from ninja.parser import Parser

from evalhub.api.tokens import Refused
from scoring.errors import BadInput
from scoring.evalsets.drafts import Conflict
from scoring.formats import cells

MEANINGS = {
    400: "The request can't be done. The error says why.",
    401: "No token, or one that does not work.",
    403: "The token lacks the scope, or the output is covered.",
    404: "There is no such thing.",
    409: "Not now: someone else changed it first, or it is still being scored.",
    411: "The body has no Content-Length.",
    413: "The body is over the limit.",
    415: "The body is a form, not the file itself.",
    422: "A parameter or the body does not fit the schema.",
}
HANDLED = (Refused, BadInput, Http404, HttpError, ValidationError)
SHOWN_MISTAKES = 5


def refusal(status: int, message: str) -> HttpResponse:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return JsonResponse({"error": message}, status=status, headers=headers)


def explain(request: HttpRequest, error: Any) -> HttpResponse:
    match error:
        case Refused():
            return refusal(error.status, str(error))
        case BadInput():
            return refusal(409 if isinstance(error, Conflict) else 400, str(error))
        case ValidationError():
            return refusal(422, " ".join(map(_mistake, error.errors[:SHOWN_MISTAKES])))
        case HttpError():
            cause = error.__cause__
            return refusal(error.status_code, str(cause if isinstance(cause, BadInput) else error))
    return refusal(404, MEANINGS[404])


def _mistake(error: dict[str, Any]) -> str:
    source, *place = error["loc"]
    place = place[1:] if source == "body" else place  # The first is the handler's own name for it.
    return f"{'.'.join(map(str, place)) or source}: {error['msg']}."


class StrictJson(Parser):
    """Refuses what no database stores, so that no operation has to: NULs, lone surrogates, NaN."""

    def parse_body(self, request: HttpRequest) -> Any:
        try:
            body = json.loads(request.body, object_pairs_hook=cells.unique_keys)
            is_storable = body == cells.json_value([body])[0]
        except (ValueError, RecursionError) as error:
            raise BadInput(f"The body is not JSON: {getattr(error, 'msg', 'too deep')}.") from None
        if not is_storable:
            raise BadInput("The body holds a NUL character or a lone surrogate.")
        return body
