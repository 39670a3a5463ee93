"""Asking a server of the OpenAI-compatible chat API for one of some numbered choices."""

import contextlib
import email.utils
import json
import logging
import os
import re
import time
from collections.abc import Callable
from typing import Any

from movewise.core.addresses import is_loopback, split_http
from movewise.core.errors import MovewiseError, UserError
from movewise.core.extras import require
from movewise.core.messages import Message, Phrase
from movewise.core.threads import interruptibly

KEY_VARIABLE = "OPENAI_API_KEY"
ATTEMPTS = 6  # of one request, while the server says that it is busy
LONGEST_WAIT = 60  # in seconds. If the server asks for more, requests fail until that time is over.
_BUSY, _REFUSED, _BAD_KEY = (429, 503), (400, 422, 500), (401, 403)  # HTTP status codes

# The optional fields of a request, each with its values from the best down. There is no common way to turn
# thinking off. Alibaba's servers refuse any request without `enable_thinking`, so it is tried first.
_FIELDS: dict[str, list[Any]] = {
    "enable_thinking": [False],
    "max_tokens": [256],
    "thinking": [{"type": "disabled"}],  # DeepSeek
    "chat_template_kwargs": [{"enable_thinking": False}],  # llama.cpp and vLLM
    "reasoning_effort": ["none", "low"],  # OpenAI and Ollama
    "temperature": [0],
    "response_format": [{"type": "json_schema"}, {"type": "json_object"}],
}

_LLM_LISTS_NO_MODEL = Phrase(
    "llm_lists_no_model",
    "The server at {url} lists no model. Check the address, or name one with model=NAME.",
    "{url} 没有列出任何模型。请检查地址，或用 model=名称 指定一个。",
)
_LLM_BAD_KEY_CHARACTER = Phrase(
    "llm_bad_key_character",
    "{variable} holds a character that no key has. Copy the key again.",
    "{variable} 里有密钥不该有的字符。请重新复制密钥。",
)
_LLM_SOCKS_PROXY = Phrase(
    "llm_socks_proxy",
    "Your proxy settings name a SOCKS proxy. {missing}",
    "你的代理设置用的是 SOCKS 代理。{missing}",
)
_LLM_BAD_PROXY = Phrase(
    "llm_bad_proxy",
    "Your network settings cannot be used. ALL_PROXY, HTTP_PROXY and HTTPS_PROXY must each be "
    "http://HOST:PORT or socks5://HOST:PORT, and SSL_CERT_FILE must name certificates, if set.",
    "网络设置无法使用。ALL_PROXY、HTTP_PROXY 和 HTTPS_PROXY 都要写成 "
    "http://主机:端口 或 socks5://主机:端口；若设了 SSL_CERT_FILE，它必须指向证书。",
)
_LLM_BAD_ADDRESS = Phrase(
    "llm_bad_address",
    "Give url as http://HOST:PORT/v1, and any key in {variable}, not in the address.",
    "地址要写成 http://主机:端口/v1，密钥放在 {variable} 里，不要写进地址。",
)
_LLM_NO_ANSWER = Phrase(
    "llm_no_answer",
    "No language model answers at {url}. {cure}, or give llm:url=ADDRESS. See docs/llm.md.",
    "{url} 没有语言模型应答。请检查服务是否已启动，以及地址和代理设置。详见 docs/llm.md。",
)
_LLM_TIMEOUT = Phrase(
    "llm_timeout",
    "The server at {url} did not answer in time. Give it longer with timeout=SECONDS.",
    "{url} 没有及时应答。请用 timeout=秒数 多给它一些时间。",
)
_LLM_REFUSED = Phrase(
    "llm_refused",
    "The server at {url} refused us ({cause}). Check the key in {variable}.",
    "{url} 拒绝了请求（{cause}）。请检查 {variable} 里的密钥。",
)
_LLM_FAILED_TRIAL = Phrase(
    "llm_failed_trial",
    "The server at {url} failed a trial request ({cause}). {cure}.",
    "{url} 没能完成试探请求（{cause}）。请检查选项 url 和 model，或稍后再试。",
)


class ChatError(MovewiseError):
    """A request that gave no choice. `cause` is a short name by which such failures are counted."""

    def __init__(self, cause: str, words: str = "", status: int | None = None) -> None:
        super().__init__(f"{cause}: {words}" if words else cause)
        self.cause, self.status = cause, status


class Chat:
    """A model on a server that has answered the messages `trial`. Several threads may ask it at once."""

    def __init__(self, url: str, model: str | None, timeout: float, trial: list[Any]) -> None:
        url, local = _address(url)
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        self._client = _client(url, local, self._key, timeout)
        self._timeout, self._busy_until = timeout, 0.0
        try:
            self.model = model or self._first_model(url)
            self._fields = self._settle(trial)
        except ChatError as error:
            raise UserError(_advice(error, url, local)) from None

    def choose(self, messages: list[Any], count: int) -> int:
        """The model's choice, from 0 to `count - 1`. Raises `ChatError` if it gives none."""
        fields = self._fields
        text, cut_off = self._complete(messages, count, fields, self._timeout)
        choice = _read_choice(text, cut_off)
        if choice is None and cut_off and "max_tokens" in fields:  # this model needs room to think
            self._fields = {name: value for name, value in fields.items() if name != "max_tokens"}
            return self.choose(messages, count)
        if choice is None:
            raise ChatError("cut off" if cut_off else "bad answer", self._quote(text))
        if choice >= count:
            raise ChatError("out of range", self._quote(text))
        return choice

    def _first_model(self, url: str) -> str:
        try:
            return str(self._send(self._client.models.list).data[0].id)
        except (ChatError, AttributeError, LookupError, TypeError) as error:
            if isinstance(error, ChatError) and error.status not in (404, 405, 501):
                raise
            raise UserError(_LLM_LISTS_NO_MODEL(url=url)) from None

    def _settle(self, trial: list[Any]) -> dict[str, Any]:
        """The optional fields that the server takes. We try each, since the words of a refusal vary."""
        patience = 4 * self._timeout  # a server may have to load the model first

        def takes(fields: dict[str, Any]) -> bool:
            try:
                self._complete(trial, 2, fields, patience)
            except ChatError as error:
                if not fields or error.status not in _REFUSED:
                    raise
                return False
            return True

        if takes(best := {name: values[0] for name, values in _FIELDS.items()}):
            return best
        taken: dict[str, Any] = {}
        for name, values in _FIELDS.items():
            for value in values:
                if takes(taken | {name: value}):
                    taken[name] = value
                    break
        if not taken:
            takes({})  # if even this is refused, its error names the true cause
        return taken

    def _complete(
        self, messages: list[Any], count: int, fields: dict[str, Any], timeout: float
    ) -> tuple[str, bool]:
        """The model's text, and whether a limit on its length cut it off."""
        if fields.get("response_format") == {"type": "json_schema"}:
            fields = fields | {"response_format": _schema_format(count)}
        create = self._client.chat.completions.with_raw_response.create
        reply = self._send(
            lambda: create(model=self.model, messages=messages, extra_body=fields, timeout=timeout)
        )
        try:
            first = json.loads(reply.text)["choices"][0]
            return str(first["message"].get("content") or ""), first.get("finish_reason") == "length"
        except (AttributeError, LookupError, TypeError, ValueError):
            raise ChatError("bad answer", self._quote(reply.text)) from None

    def _send(self, request: Callable[[], Any]) -> Any:
        """Make a request, and repeat it while the server is busy. The library would repeat timeouts too."""
        import openai

        attempt = 0
        while True:
            if (wait := self._busy_until - time.monotonic()) > LONGEST_WAIT:
                raise ChatError("rate limit", f"the server takes no request for another {wait:.0f} s")
            time.sleep(max(wait, 0))
            attempt += 1
            try:
                return interruptibly(request)
            except openai.APIStatusError as error:
                busy = error.status_code in _BUSY and error.code != "insufficient_quota"
                if busy:
                    wait = _retry_after(error.response.headers.get("Retry-After", ""), 2 ** (attempt - 1))
                    self._busy_until = max(self._busy_until, time.monotonic() + wait)
                words = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
                failure = ChatError(f"HTTP {error.status_code}", self._quote(words or ""), error.status_code)
                if not busy or attempt == ATTEMPTS or wait > LONGEST_WAIT:
                    raise failure from None
                logging.getLogger("movewise").info("The server is busy (%s). Waiting %.0f s.", failure, wait)
            except openai.APITimeoutError:
                raise ChatError("timeout") from None
            except openai.APIConnectionError:
                raise ChatError("no connection") from None
            except (openai.OpenAIError, ValueError):
                raise ChatError("bad answer") from None
            except Exception as error:  # the library lets the errors of a SOCKS proxy through
                raise ChatError("no connection", self._quote(error)) from None

    def _quote(self, words: object) -> str:
        """A server's words for a message: on one line, not very long, and without the key."""
        text = str(words).replace(self._key, "[key]") if self._key else str(words)
        return repr(text if len(text) <= 300 else f"{text[:300]}...")


def _schema_format(count: int) -> dict[str, Any]:
    schema = {
        "type": "object",
        "properties": {"choice": {"type": "integer", "enum": list(range(count))}},
        "required": ["choice"],
        "additionalProperties": False,
    }
    return {"type": "json_schema", "json_schema": {"name": "move", "strict": True, "schema": schema}}


def _read_choice(text: str, cut_off: bool) -> int | None:
    """The `choice` of the last JSON object that has one. A draft in the model's thoughts does not count."""
    text = text.rpartition("</think>")[2].partition("<think>")[0].strip()
    choice, end = "", 0
    # A text that was cut off may be all thoughts, so only an object at its very start is an answer.
    for brace in re.finditer(r"^\{" if cut_off else r"\{", text):
        if brace.start() >= end:  # it is not inside the object before
            with contextlib.suppress(ValueError, RecursionError):
                found, end = json.JSONDecoder().raw_decode(text, brace.start())
                choice = str(found.get("choice", choice))
    return int(choice) if re.fullmatch(r"[0-9]{1,4}", choice) else None


def _retry_after(header: str, default: float) -> float:
    """The seconds that a `Retry-After` header asks us to wait. It holds either seconds or a date."""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", header):
        return float(header)
    date = email.utils.parsedate_tz(header)
    return max(email.utils.mktime_tz(date) - time.time(), 0) if date else default


def _advice(error: ChatError, url: str, local: bool) -> Message:
    """What to tell the user of a failure at the start."""
    if error.cause == "no connection":
        cure = "Start a server" if local else "Check the server and your proxy settings"
        return _LLM_NO_ANSWER(url=url, cure=cure)
    if error.cause == "timeout":
        return _LLM_TIMEOUT(url=url)
    if error.status in _BAD_KEY:
        return _LLM_REFUSED(url=url, cause=str(error), variable=KEY_VARIABLE)
    cure = "Try again later" if error.status in _BUSY else "Check the options url and model"
    return _LLM_FAILED_TRIAL(url=url, cause=str(error), cure=cure)


def _client(url: str, local: bool, key: str, timeout: float) -> Any:
    require("llm", "openai")
    import openai

    if not (key.isascii() and key.isprintable()):
        raise UserError(_LLM_BAD_KEY_CHARACTER(variable=KEY_VARIABLE))
    try:
        http = openai.DefaultHttpxClient(trust_env=not local)  # a proxy cannot reach this machine's server
    except ImportError:
        try:
            require("llm", "socksio")
        except UserError as missing:
            raise UserError(_LLM_SOCKS_PROXY(missing=missing.message)) from None
        raise
    except Exception:  # the library's own message may show the proxy's password
        raise UserError(_LLM_BAD_PROXY()) from None
    return openai.OpenAI(
        base_url=url, api_key=key or "none", timeout=timeout, max_retries=0, http_client=http
    )


def _address(text: str) -> tuple[str, bool]:
    """The API's base address, from any of the forms that servers print; and whether it is on this machine."""
    if not (parts := split_http(text)) or parts.query:
        raise UserError(_LLM_BAD_ADDRESS(variable=KEY_VARIABLE))
    path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    return f"{parts.scheme}://{parts.netloc}{path}", is_loopback(parts.hostname)
