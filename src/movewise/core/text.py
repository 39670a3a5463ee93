"""Reading text as people really save and type it, within fixed limits."""

import codecs
import contextlib
import io
import json
import re
import tomllib
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from movewise.core.errors import NotationError, UserError, quote

SIZE_LIMIT = 1 << 20  # of a line, a request or a configuration
DEPTH_LIMIT = 32

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f"))
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.?)*+(?:"|$)|[\[\]{}]', re.DOTALL)
_TYPED_PUNCTUATION = str.maketrans("\xa0\u3000＝“”", '  =""')


def plain(text: str) -> str:
    """Text with full-width characters made ordinary, and without invisible ones or outer spaces."""
    return unicodedata.normalize("NFKC", text).translate(_INVISIBLE).strip()


def whole_number(value: object, what: str) -> int:
    """A whole number from JSON or from typed text."""
    if isinstance(value, str) and re.fullmatch(r"[+-]?[0-9]{1,18}", plain(value)):
        return int(plain(value))
    if isinstance(value, int | float) and not isinstance(value, bool) and value % 1 == 0:
        return int(value)
    raise NotationError(f"{what} must be a whole number, not {quote(value)}.")


def decode(data: bytes) -> str:
    """Bytes in UTF-8, UTF-16 or GBK, with or without a byte order mark, as text."""
    wide = _utf16_codec(data)
    for codec in (wide,) if wide else ("utf-8", "gb18030"):
        try:
            return data.decode(codec).removeprefix("\ufeff")
        except UnicodeDecodeError:
            continue
    raise NotationError("This is not text in UTF-8, UTF-16 or GBK. Save it as UTF-8.")


def _utf16_codec(data: bytes) -> str | None:
    """Without a mark, UTF-16 shows by the zero byte in its first character, which is ASCII in our files."""
    if data.startswith(codecs.BOM_UTF16_LE) or data[1:2] == b"\0":
        return "utf-16-le"
    if data.startswith(codecs.BOM_UTF16_BE) or data[:1] == b"\0":
        return "utf-16-be"
    return None


def read_lines(stream: io.BufferedReader) -> Iterator[tuple[int, str | UserError]]:
    """Each line that is not blank, with its number, as soon as it arrives. A bad line yields its error."""
    wide = _utf16_codec(stream.peek(2)[:2])
    # Latin-1 passes bytes through unchanged, so each line can then be tried as UTF-8 and as GBK.
    reader = io.TextIOWrapper(stream, wide or "latin-1", errors="replace")
    try:
        for number, line in enumerate(iter(lambda: reader.readline(SIZE_LIMIT + 1), ""), 1):
            if len(line.removesuffix("\n")) > SIZE_LIMIT:
                yield number, UserError("The line is over the limit of 1 MiB.")
                while line and not line.endswith("\n"):
                    line = reader.readline(SIZE_LIMIT)
                continue
            try:
                text = (line if wide else decode(line.encode("latin-1"))).lstrip("\ufeff").strip()
            except UserError as error:
                yield number, error
                continue
            if text:
                yield number, text
    finally:
        if not stream.closed:
            reader.detach()  # the stream stays the caller's to close


def read_json(text: str) -> Any:
    """The value of a JSON text that is within the limits."""
    if len(text) > SIZE_LIMIT:
        raise UserError("The JSON is over the limit of 1 MiB.")
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth > DEPTH_LIMIT:
            raise UserError(f"The JSON is nested over the limit of {DEPTH_LIMIT} deep.")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise NotationError(f"Not JSON: {error.msg}, at character {error.pos + 1}.") from None
    except ValueError:
        raise NotationError("The JSON holds a number with too many digits.") from None


def read_text(path: Path) -> str:
    """A small text file, with its line ends made `\\n`."""
    try:
        with path.open("rb") as file:
            data = file.read(SIZE_LIMIT + 1)
    except OSError as error:
        raise unreadable(path, error) from None
    if len(data) > SIZE_LIMIT:
        raise UserError(f"{path} is over the limit of 1 MiB.")
    try:
        return re.sub(r"\r\n?", "\n", decode(data))
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def read_toml(path: Path) -> dict[str, Any]:
    """The table in a TOML file. If it is not valid, it is read with plain spaces, quotes and equals signs."""
    text = read_text(path)
    with contextlib.suppress(ValueError, RecursionError):
        return tomllib.loads(text)
    try:
        return tomllib.loads(text.translate(_TYPED_PUNCTUATION))
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from None


def unreadable(path: Path, error: OSError) -> UserError:
    """The error for a file that a user named and that cannot be opened."""
    return UserError(f"Cannot read {path}: {error.strerror or error}. Check the path.")
