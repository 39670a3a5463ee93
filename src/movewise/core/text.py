"""Reading text as people really save and type it, within fixed limits."""

import codecs
import contextlib
import io
import json
import math
import re
import tomllib
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from movewise.core.errors import NotationError, UserError, quote
from movewise.core.messages import Message, Phrase

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

SIZE_LIMIT = 1 << 20  # of a line, a request or a configuration
DEPTH_LIMIT = 32

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb18030"]  # GB18030 includes GBK
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f"))
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.?)*+(?:"|$)|[\[\]{}]', re.DOTALL)
_TYPED_PUNCTUATION = str.maketrans("\xa0\u3000＝“”", '  =""')

_NOT_WHOLE = Phrase(
    "not_whole", "{what} must be a whole number, not {typed}.", "{what}应是整数，而不是 {typed}。"
)
_NOT_TEXT = Phrase(
    "not_text",
    "This is not text in UTF-8, UTF-16 or GBK. Save it as UTF-8.",
    "这不是 UTF-8、UTF-16 或 GBK 编码的文本。请另存为 UTF-8。",
)
_LINE_TOO_LONG = Phrase(
    "line_too_long", "The line is over the limit of 1 MiB.", "这一行超过了 1 MiB 的上限。"
)
_JSON_TOO_LONG = Phrase(
    "json_too_long", "The JSON is over the limit of {limit} MiB.", "JSON 超过了 {limit} MiB 的上限。"
)
_JSON_TOO_DEEP = Phrase(
    "json_too_deep",
    "The JSON is nested over the limit of {limit} deep.",
    "JSON 的嵌套超过了 {limit} 层的上限。",
)
_NOT_JSON = Phrase(
    "not_json", "Not JSON: {reason}, at character {place}.", "不是有效的 JSON：第 {place} 个字符处有误。"
)
_JSON_LONG_NUMBER = Phrase(
    "json_long_number", "The JSON holds a number with too many digits.", "JSON 里有一个数的位数太多。"
)
_FILE_TOO_LONG = Phrase("file_too_long", "{path} is over the limit of 1 MiB.", "{path} 超过了 1 MiB 的上限。")
_IN_FILE = Phrase("in_file", "{path}: {fault}", "文件 {path}：{fault}")
_NOT_TOML = Phrase(
    "not_toml",
    "{path} is not valid TOML: {reason}. If it looks right, save it as UTF-8.",
    "{path} 不是有效的 TOML（{reason}）。如果看起来没错，请另存为 UTF-8。",
)
_CANNOT_READ = Phrase(
    "cannot_read",
    "Cannot read {path}: {reason}. Check the path.",
    "无法读取 {path}（{reason}）。请检查路径。",
)


def plain(text: str) -> str:
    """Text with full-width characters made ordinary, and without invisible ones or outer spaces."""
    return unicodedata.normalize("NFKC", text).translate(_INVISIBLE).strip()


def whole_number(value: object, what: str | Message) -> int:
    """A whole number from JSON or from typed text."""
    if isinstance(value, str) and re.fullmatch(r"[+-]?[0-9]{1,18}", plain(value)):
        return int(plain(value))
    if isinstance(value, int | float) and not isinstance(value, bool) and value % 1 == 0:
        return int(value)
    raise NotationError(_NOT_WHOLE(what=what, typed=quote(value)))


def decode(data: bytes) -> str:
    """Bytes in UTF-8, UTF-16 or GBK, with or without a byte order mark, as text."""
    if (reading := _reading(data)) is None:
        raise NotationError(_NOT_TEXT())
    return str(reading)


def _reading(data: bytes) -> "CharsetMatch | None":
    """The shortest of the library's readings, as a wrong encoding turns ASCII into NULs or longer characters.

    The library's own ranking is made for prose, and would misread a hand such as "♠Q♥3" in plain UTF-8.
    """
    from charset_normalizer import from_bytes

    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    return min(readings, key=lambda each: ("\0" in str(each), len(str(each).encode())), default=None)


def read_lines(stream: io.BufferedReader) -> Iterator[tuple[int, str | UserError]]:
    """Each line that is not blank, with its number, as soon as it arrives. A bad line yields its error."""
    for number, line in enumerate(_byte_lines(_chunks(stream)), 1):
        try:
            if len(line) > SIZE_LIMIT:
                raise UserError(_LINE_TOO_LONG())
            text = decode(line).lstrip("\ufeff").strip()
        except UserError as error:
            yield number, error
            continue
        if text:
            yield number, text


def _chunks(stream: io.BufferedReader) -> Iterator[bytes]:
    """The bytes as they arrive. UTF-16 is passed on as UTF-8, since its line ends are not single bytes."""
    start, chunks = _reading(stream.peek(2)[:2]), iter(stream.read1, b"")
    # Lines of JSON start with an ASCII character, or with a byte order mark, which reads as nothing.
    if start and start.encoding.startswith("utf_16") and re.fullmatch(r"[\t-~]?", str(start)):
        return (text.encode() for text in codecs.iterdecode(chunks, start.encoding, "replace"))
    return chunks


def _byte_lines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Lines that end in LF, CRLF or CR. One over the limit is given at once, and its rest is skipped."""
    line, skipping, after_cr = b"", False, False
    for chunk in chunks:
        pieces = (chunk.removeprefix(b"\n") if after_cr else chunk).splitlines(keepends=True)
        after_cr = chunk.endswith(b"\r")
        for piece in pieces:
            ended = piece.endswith((b"\r", b"\n"))
            if not skipping:
                line += piece.rstrip(b"\r\n")
                if ended or len(line) > SIZE_LIMIT:
                    yield line
                    line, skipping = b"", True
            skipping &= not ended
    if line:
        yield line


def read_json(text: str, limit: int = SIZE_LIMIT) -> Any:
    """The value of a JSON text that is within the limits."""
    if len(text) > limit:
        raise UserError(_JSON_TOO_LONG(limit=limit >> 20))
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth > DEPTH_LIMIT:
            raise UserError(_JSON_TOO_DEEP(limit=DEPTH_LIMIT))
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise NotationError(_NOT_JSON(reason=error.msg, place=error.pos + 1)) from None
    except ValueError:
        raise NotationError(_JSON_LONG_NUMBER()) from None


def read_text(path: Path) -> str:
    """A small text file, with its line ends made `\\n`."""
    try:
        with path.open("rb") as file:
            data = file.read(SIZE_LIMIT + 1)
    except OSError as error:
        raise unreadable(path, error) from None
    if len(data) > SIZE_LIMIT:
        raise UserError(_FILE_TOO_LONG(path=str(path)))
    try:
        return re.sub(r"\r\n?", "\n", decode(data))
    except UserError as error:
        raise UserError(_IN_FILE(path=str(path), fault=error.told)) from None


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file's values. If it is not valid, it is read with plain spaces, quotes and equals signs."""
    text = read_text(path)
    with contextlib.suppress(ValueError, RecursionError):
        return tomllib.loads(text)
    try:
        return tomllib.loads(text.translate(_TYPED_PUNCTUATION))
    except (ValueError, RecursionError) as error:
        raise UserError(_NOT_TOML(path=str(path), reason=str(error))) from None


def unreadable(path: Path, error: OSError) -> UserError:
    """The error for a file that a user named and that cannot be opened."""
    return UserError(_CANNOT_READ(path=str(path), reason=error.strerror or str(error)))
