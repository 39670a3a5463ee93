"""The errors that Movewise raises on purpose. Each message names the cause and, where it can, the cure."""

import difflib
from collections.abc import Iterable
from typing import Any

from movewise.core.messages import Message, Phrase

_UNKNOWN = Phrase(
    "unknown", "Unknown {kind} {name}.{hint}{choices}", "无法识别的{kind}：{name}。{hint}{choices}"
)
_NEAREST = Phrase("nearest_name", " Did you mean {name}?", "是不是想写 {name}？")
_CHOICES = Phrase("choices", " Choose from: {names}.", "可选的有：{names}。")
_NO_CHOICES = Phrase("no_choices", " There are none to choose from.", "目前没有可选的。")
# The kinds of name in Chinese, by their last word in English.
_KINDS = {
    "agent": "智能体",
    "feature": "特征",
    "game": "游戏",
    "key": "键",
    "move": "走法",
    "option": "选项",
    "position": "局面字段",
    "recipe": "训练方案",
    "role": "身份",
    "rule": "规则",
    "run": "训练",
    "setting": "设置",
    "size": "模型尺寸",
}


class MovewiseError(Exception):
    """Something went wrong that one message can explain. The command exits with 1."""

    def __init__(self, message: str | Message) -> None:
        super().__init__(str(message))
        #: The code, values and translation, where the error was raised with them.
        self.message = message if isinstance(message, Message) else None

    @property
    def told(self) -> str | Message:
        """What to put into another error, so that a translation is not lost."""
        return self.message or str(self)


class UserError(MovewiseError, ValueError):
    """A mistake in what was asked for. The command exits with 2."""


class NotationError(UserError):
    """Text that does not spell cards, a board or a move."""


class IllegalError(UserError):
    """A well-spelled move or position that the rules do not allow."""


class TrainingError(MovewiseError):
    """Training cannot go on. The run keeps its last good checkpoint."""


class AgentError(MovewiseError):
    """An agent cannot go on, as when a hosted bot has died."""

    #: From `evaluate`: the `Evaluation` of the games that were finished before, if there were any.
    finished: Any = None


class RuleViolationError(MovewiseError):
    """The referee disagrees with the game's kernels."""


def quote(value: object) -> str:
    """A user's value for a message: on one line, free of control characters, and never very long."""
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def kind_of_name(kind: str | Message) -> Message:
    """What a name stands for, such as "ppo setting", in both languages."""
    if isinstance(kind, Message):
        return kind
    return Phrase("kind_of_name", "{en}", "{zh}")(en=kind, zh=_KINDS.get(kind.rpartition(" ")[2], "名称"))


def unknown(kind: str | Message, name: str, known: Iterable[str]) -> UserError:
    """The error for a name that is not among the known ones, with the nearest of them."""
    names = list(known)
    nearest = difflib.get_close_matches(name.lower()[:100], names, n=1, cutoff=0.5)
    hint = _NEAREST(name=repr(nearest[0])) if nearest else ""
    choices = _CHOICES(names=", ".join(names)) if names else _NO_CHOICES()
    return UserError(_UNKNOWN(kind=kind_of_name(kind), name=quote(name), hint=hint, choices=choices))
