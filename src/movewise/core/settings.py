"""Typed options: a game's rules, an agent's options and a recipe's settings are all `Settings`."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from movewise.core.errors import UserError, kind_of_name, quote, unknown
from movewise.core.messages import Phrase
from movewise.core.text import plain
from movewise.core.validation import reason_for

_SETTINGS_CLASH = Phrase(
    "settings_clash", "These {kind}s do not go together: {reason}.", "这些{kind}不能同时使用：{reason}。"
)
_BAD_SETTING = Phrase(
    "bad_setting", "Bad {kind} {key}={value}: {reason}.", "{kind} `{key}` 不能是 {value}：{reason}。"
)
_NOT_KEY_VALUE = Phrase(
    "not_key_value",
    "Write each {kind} as KEY=VALUE, not {text}.",
    "每个{kind}都要写成“名称=值”，不能写成 {text}。",
)


class Settings(BaseModel):
    """Frozen, checked values. Give each field a default, its limits and a one-line description."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def read(cls, values: Mapping[str, Any], kind: str) -> Self:
        """Settings from what a user gave, as text or typed. `kind` is their name in a message."""
        for key in values:
            if key not in cls.model_fields:
                raise unknown(kind, str(key), cls.model_fields)
        try:
            return cls(**{key: cls._tidy(key, value) for key, value in values.items()})
        except ValidationError as error:
            fault = error.errors()[0]
            reason = reason_for(fault)
            if not fault["loc"]:
                raise UserError(_SETTINGS_CLASH(kind=kind_of_name(kind), reason=reason)) from None
            key = str(fault["loc"][0])
            raise UserError(
                _BAD_SETTING(kind=kind_of_name(kind), key=key, value=quote(values.get(key)), reason=reason)
            ) from None

    @classmethod
    def among(cls, config: Mapping[str, Any]) -> Self:
        """These fields out of a model's config, which must have them all: defaults may change."""
        return cls.read({name: config.get(name) for name in cls.model_fields}, "model size")

    @classmethod
    def _tidy(cls, key: str, value: Any) -> Any:
        """Numbers and choices may be typed in any width and case. Free text, such as a path, is kept."""
        if not isinstance(value, str) or key in cls.free_text():
            return value
        return plain(value).lower()

    @classmethod
    def free_text(cls) -> set[str]:
        """The fields that hold any text."""
        return {name for name, field in cls.model_fields.items() if field.annotation in (str, str | None)}

    @classmethod
    def describe(cls) -> list[dict[str, Any]]:
        """Each field's name, default and description."""
        return [
            {"name": name, "default": field.default, "help": field.description or ""}
            for name, field in cls.model_fields.items()
        ]


def read_pairs(pairs: Iterable[str], kind: str) -> dict[str, str]:
    """A mapping from texts of the form KEY=VALUE. Of two values for a key, the later counts."""
    values = {}
    for pair in pairs:
        key, equals, value = pair.replace("＝", "=").partition("=")
        if not equals or not key.strip():
            raise UserError(_NOT_KEY_VALUE(kind=kind_of_name(kind), text=quote(pair)))
        values[plain(key).lower().replace("-", "_")] = value.strip()
    return values
