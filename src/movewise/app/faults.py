"""How the server answers a request that it refuses: with the English text, and the message for the pages."""

from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from starlette.exceptions import HTTPException

from movewise.app.database import StorageError
from movewise.core.errors import MovewiseError, quote
from movewise.core.files import describe_fault
from movewise.core.messages import Message, Phrase
from movewise.core.refusals import RefusedError
from movewise.core.validation import reason_for

_BAD_FIELD = Phrase("bad_field", "`{field}`: {reason}.", "`{field}` 有误：{reason}。")
_BAD_BODY = Phrase("bad_body", "The JSON body: {reason}.", "请求的内容有误：{reason}。")
_SYSTEM = Phrase("system_fault", "{fault}", "读写文件失败，请检查磁盘空间和权限（{fault}）。")
# For words that we did not write, such as the error of a user's own game.
_UNTRANSLATED = Phrase("untranslated", "{text}", "出错了：{text}")


def message_of(error: Exception) -> Message:
    """What to tell the user of any error that the server expects."""
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        field = quote(".".join(map(str, fault["loc"][1:3])))[1:-1]
        return (_BAD_FIELD if field else _BAD_BODY)(field=field, reason=reason_for(fault))
    if isinstance(error, OSError):  # such as a full disk
        return _SYSTEM(fault=describe_fault(error))
    if isinstance(error, MovewiseError) and error.message:
        return error.message
    told: object = error.detail if isinstance(error, HTTPException) else error
    return told if isinstance(told, Message) else _UNTRANSLATED(text=str(told))


def refusal(status: int, message: Message, **more: Any) -> Response:
    return JSONResponse({"error": str(message), "message": message.to_json(), **more}, status)


def explain(_: Request, error: Exception) -> Response:
    """The answer to an error. An `HTTPException` may have a message as its `detail`."""
    if isinstance(error, RefusedError):
        return refusal(400, message_of(error), code=error.code, readings=error.readings)
    if isinstance(error, HTTPException):
        return refusal(error.status_code, message_of(error))
    if isinstance(error, StorageError):
        return refusal(503, message_of(error))
    return refusal(500 if isinstance(error, OSError) else 400, message_of(error))
