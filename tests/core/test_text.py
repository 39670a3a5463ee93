"""Text as people really save it, and the limits on it."""

import contextlib
import functools
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from movewise import UserError
from movewise.core import text
from movewise.core.settings import read_pairs

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gbk"]


def lines(data):
    return [line for _, line in text.read_lines(io.BufferedReader(io.BytesIO(data)))]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_lines_are_the_same_however_they_were_saved(encoding, ending):
    wanted = ['{"hand": "小王 大王"}', '{"beat": "不出"}']
    assert lines(ending.join(["", wanted[0], "", "  ", wanted[1]]).encode(encoding)) == wanted


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_configuration_is_the_same_however_it_was_saved(tmp_path, encoding):
    (path := tmp_path / "a.toml").write_bytes("# 设置\r\n\r\nwidth = 32\r\n".encode(encoding))
    assert text.read_toml(path) == {"width": 32}


@pytest.mark.parametrize("encoding", ENCODINGS[:-1])
@pytest.mark.parametrize(
    "line", ['{"hand": "♠Q", "level": "2"}', '{"hand": "♠5♣3♥T♣5♥6♣6♦6♦7♥2"}', '{"board":["■□■X.#"]}', "{}"]
)
def test_cards_and_boards_are_not_taken_for_another_encoding(line, encoding):
    assert text.decode(line.encode(encoding)) == line
    assert lines(line.encode(encoding)) == [line]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_lines_keep_their_numbers_when_they_arrive_in_pieces(encoding):
    data = '{"beat": "不出"}\r\n\r\n{"hand": "上"}\r{}'.encode(encoding)
    for size in range(2, 8):
        stream = io.BufferedReader(io.BytesIO(data), size)
        stream.read1 = functools.partial(stream.read1, size)
        assert list(text.read_lines(stream)) == [(1, '{"beat": "不出"}'), (3, '{"hand": "上"}'), (4, "{}")]


@pytest.mark.parametrize("bad", [b"\0\0\0\0", b"3\xe2\x99\xa0", b'{"a": "\xe9"}'])
def test_a_bad_first_line_spoils_no_other(bad):
    assert lines(bad + b"\n{}\n[]\n")[1:] == ["{}", "[]"]


def test_a_line_over_the_limit_is_refused_and_the_next_is_read():
    longest, too_long, after = lines(b"\n".join([b"x" * text.SIZE_LIMIT, b"y" * (3 * text.SIZE_LIMIT), b"z"]))
    assert (len(longest), after) == (text.SIZE_LIMIT, "z")
    assert "1 MiB" in str(too_long)


def test_a_configuration_over_the_limit_is_refused(tmp_path):
    (path := tmp_path / "a.toml").write_bytes(b"#" * (text.SIZE_LIMIT + 1))
    with pytest.raises(UserError, match="1 MiB"):
        text.read_toml(path)


def test_nesting_is_limited_but_brackets_in_strings_do_not_count():
    assert text.read_json("[" * 32 + "]" * 32)
    assert text.read_json(json.dumps('\\"' + "[" * 99)) == '\\"' + "[" * 99
    with pytest.raises(UserError, match="32 deep"):
        text.read_json("[" * 33 + "]" * 33)


@given(st.binary(max_size=60) | st.text('[]{}",:\\0-9e.\n', max_size=60).map(str.encode))
def test_any_bytes_give_what_json_gives_or_a_message(data):
    for line in lines(data):
        if isinstance(line, str):
            with contextlib.suppress(UserError):
                assert repr(text.read_json(line)) == repr(json.loads(line))


def test_pairs_may_be_typed_in_full_width():
    assert read_pairs(["Ｗidth＝32", "learning-rate = 1e-3", "url=http://a/?b=c"], "setting") == {
        "width": "32",
        "learning_rate": "1e-3",
        "url": "http://a/?b=c",
    }


def test_toml_may_have_pasted_spaces_and_chinese_punctuation(tmp_path):
    (path := tmp_path / "a.toml").write_text("recipe\xa0＝\u3000“dqn”", "utf-8")
    assert text.read_toml(path) == {"recipe": "dqn"}
    path.write_text('summary = "“a”\xa0＝"', "utf-8")
    assert text.read_toml(path) == {"summary": "“a”\xa0＝"}
