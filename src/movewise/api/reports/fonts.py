"""Fonts for figures, chosen by the characters that they can draw."""

import contextlib
import functools
import re

from matplotlib import font_manager, ft2font

_OWN = "DejaVu Sans"  # comes with Matplotlib, and has no Chinese
# Among fonts that draw as much, these names tell the Simplified Chinese forms, and a look like the above.
_LIKED = (re.compile(r"\b(SC|CN|GB)\b|YaHei|SimHei|WenQuanYi"), re.compile("Sans|Hei|PingFang"))


@functools.cache
def fonts_for(text: str) -> tuple[list[str], set[str]]:
    """The font families that draw as much of a text as this machine can, and the characters left over."""
    families, missing = [_OWN], set(text) - _drawn(font_manager.findfont(_OWN), set(text)) - {"\n"}
    while missing:
        drawn = {file: _drawn(file, missing) for file in {entry.fname for entry in _installed()}}
        best = max(_installed(), key=lambda entry: (len(drawn[entry.fname]), *_liking(entry)), default=None)
        if not best or not drawn[best.fname]:
            break
        families.append(best.name)
        missing -= drawn[best.fname]
    return families, missing


def _liking(entry: font_manager.FontEntry) -> tuple[object, ...]:
    upright = entry.style == "normal" and entry.weight in (400, "normal", "regular")
    return upright, *(bool(pattern.search(entry.name)) for pattern in _LIKED), -len(entry.name), entry.name


def _drawn(file: str, characters: set[str]) -> set[str]:
    try:
        font = ft2font.FT2Font(file)
    except (OSError, RuntimeError):  # removed since Matplotlib listed it
        return set()
    if 0 != font.get_char_index(ord("中")) == font.get_char_index(ord("文")):
        return set()  # a font of last resort, which has one sign for a whole script
    return {character for character in characters if font.get_char_index(ord(character))}


@functools.cache
def _installed() -> list[font_manager.FontEntry]:
    """Matplotlib lists the fonts only once, so those that were installed later are added here."""
    listed = {entry.fname for entry in font_manager.fontManager.ttflist}
    for file in set(font_manager.findSystemFonts()) - listed:
        with contextlib.suppress(OSError, RuntimeError, ValueError):  # such as a font of bitmaps
            font_manager.fontManager.addfont(file)
    return font_manager.fontManager.ttflist
