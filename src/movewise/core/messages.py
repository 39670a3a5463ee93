"""Sentences for users that a program can also read: each has a code, its values, and two languages."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

Language = Literal["en", "zh"]


@dataclass(frozen=True)
class Phrase:
    """A sentence with `{named}` gaps, in English and in Simplified Chinese. Calling it fills the gaps."""

    code: str  # programs rely on it, so it stays when the words change
    en: str
    zh: str

    def __call__(self, /, **values: Any) -> "Message":
        return Message(self, values)


@dataclass(frozen=True)
class Message:
    """A phrase with its values. A value is a JSON value, or another message, such as the name of a field."""

    phrase: Phrase
    values: Mapping[str, Any]

    def text(self, language: Language = "en") -> str:
        words = {
            name: value.text(language) if isinstance(value, Message) else value
            for name, value in self.values.items()
        }
        return (self.phrase.zh if language == "zh" else self.phrase.en).format_map(words)

    def __str__(self) -> str:
        return self.text()

    def to_json(self) -> dict[str, Any]:
        values = {
            name: value.to_json() if isinstance(value, Message) else value
            for name, value in self.values.items()
        }
        texts = {"en": self.text("en"), "zh": self.text("zh")}
        return {"code": self.phrase.code, "values": values, "text": texts}
