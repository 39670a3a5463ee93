"""A model file: tensors in the safetensors format, with a JSON header that says how to play them."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import BaseModel, ValidationError

from movewise.core.arrays import Array
from movewise.core.errors import UserError
from movewise.core.files import replacing
from movewise.core.messages import Message, Phrase
from movewise.core.text import read_json

FORMAT = 1

_BAD_TENSOR = Phrase(
    "bad_tensor",
    "The model's tensor {name} is missing or has the wrong shape, type or values.",
    "模型缺少张量 {name}，或者它的形状、类型或数值不对。",
)
_NOT_A_MODEL = Phrase(
    "not_a_model",
    "{path} is not a model. In a run, the models are named model-*.",
    "{path} 不是模型。训练目录里的模型文件名是 model-*。",
)
_FOREIGN_MODEL = Phrase(
    "foreign_model",
    "{path} was not made by Movewise. Give a run or a model that `train` wrote.",
    "{path} 不是 Movewise 生成的。请使用 `train` 生成的训练目录或模型。",
)
_UNREADABLE_MODEL = Phrase(
    "unreadable_model", "Cannot read the model {path}: {cause}.", "无法读取模型 {path}：{cause}。"
)
_DAMAGED_MODEL = Phrase(
    "damaged_model",
    "{path} is damaged, or is not a Movewise model. Copy it again, or train one.",
    "{path} 已损坏，或者不是 Movewise 的模型。请重新复制，或重新训练。",
)
_WRONG_CHECKSUM = Phrase(
    "wrong_checksum",
    "{path} is damaged: its checksum is wrong. Copy it again, or train a new one.",
    "{path} 已损坏：校验和不对。请重新复制，或重新训练。",
)
_INFINITE_WEIGHTS = Phrase(
    "infinite_weights",
    "{path} is damaged: it holds numbers that are not finite.",
    "{path} 已损坏：其中有无穷大或无效的数。",
)
_NO_FORMAT = Phrase(
    "no_format",
    "{what} is damaged, or was not written by Movewise: it has no format version.",
    "{what} 已损坏，或者不是 Movewise 写的：没有格式版本号。",
)
_NEWER_FORMAT = Phrase(
    "newer_format",
    "{what} has format {format}, from a newer Movewise. Upgrade to open it.",
    "{what} 的格式版本是 {format}，来自更新的 Movewise。请升级后再打开。",
)


@dataclass(frozen=True)
class Model:
    """What a learner has learned."""

    game: str
    rules_version: int
    kind: str  # names the loader that makes an agent of it
    features_version: int
    config: Mapping[str, Any]  # the sizes and choices that the loader needs
    tensors: Mapping[str, Array]
    card: Mapping[str, Any] = field(default_factory=dict)  # how it was made; for people to read

    def tensor(
        self,
        name: str,
        shape: tuple[int | None, ...],
        dtype: type[np.generic],
        between: tuple[float, float] | None = None,
    ) -> Array:
        """A tensor, checked before a kernel sees it. `None` admits any size; `np.floating` any float."""
        found = self.tensors.get(name)
        if (
            found is None
            or not np.issubdtype(found.dtype, dtype)
            or found.ndim != len(shape)
            or any(size not in (None, actual) for size, actual in zip(shape, found.shape, strict=True))
            or (between and not (between[0] <= float(found.min()) <= float(found.max()) <= between[1]))
        ):
            raise UserError(_BAD_TENSOR(name=repr(name)))
        return found


class _Header(BaseModel):
    game: str
    rules_version: int
    kind: str
    features_version: int
    config: dict[str, Any]
    card: dict[str, Any]


def save_model(model: Model, path: Path) -> None:
    """Write a model file."""
    write_tensors(path, model.tensors, {name: getattr(model, name) for name in _Header.model_fields})


def load_model(path: Path) -> Model:
    """Read a model file. No code in it is ever run."""
    tensors, header = read_tensors(path)
    try:
        return Model(tensors=tensors, **_Header.model_validate(header).model_dump())
    except ValidationError:
        raise UserError(_NOT_A_MODEL(path=str(path))) from None


def write_tensors(path: Path, tensors: Mapping[str, Array], header: Mapping[str, Any]) -> None:
    """Write tensors and JSON values with a checksum over both."""
    arrays = {name: np.require(tensor, requirements="C") for name, tensor in tensors.items()}
    text = json.dumps({"format": FORMAT, **header})
    with replacing(path) as file:
        file.write(safetensors.numpy.save(arrays, {"movewise": text, "crc32": _checksum(arrays, text)}))


def read_tensors(path: Path) -> tuple[dict[str, Array], dict[str, Any]]:
    """What `write_tensors` wrote, or one message on why this file is not that."""
    try:
        with safetensors.safe_open(path, "numpy") as file:  # type: ignore[no-untyped-call,unused-ignore]
            metadata = file.metadata() or {}
            if "movewise" not in metadata:
                raise UserError(_FOREIGN_MODEL(path=str(path)))
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 - not a dict
    except OSError as error:
        raise UserError(_UNREADABLE_MODEL(path=str(path), cause=str(error))) from None
    except (safetensors.SafetensorError, TypeError, AttributeError):
        raise UserError(_DAMAGED_MODEL(path=str(path))) from None
    if metadata.get("crc32") != _checksum(tensors, metadata["movewise"]):
        raise UserError(_WRONG_CHECKSUM(path=str(path)))
    header = read_json(metadata["movewise"])
    check_format(header, FORMAT, str(path))
    if not all_finite(tensors):
        raise UserError(_INFINITE_WEIGHTS(path=str(path)))
    return tensors, header


def check_format(stored: object, newest: int, what: str | Message) -> None:
    """Refuse stored JSON that is not ours, or that a later release wrote."""
    if not isinstance(stored, dict) or type(stored.get("format")) is not int or stored["format"] < 1:
        raise UserError(_NO_FORMAT(what=what))
    if stored["format"] > newest:
        raise UserError(_NEWER_FORMAT(what=what, format=stored["format"]))


def all_finite(tensors: Mapping[str, Array]) -> bool:
    """Whether no tensor holds a NaN or an infinity."""
    return all(np.isfinite(tensor).all() for tensor in tensors.values() if tensor.dtype.kind == "f")


def _checksum(tensors: Mapping[str, Array], header: str) -> str:
    checksum = zlib.crc32(header.encode())
    for name, tensor in sorted(tensors.items()):
        checksum = zlib.crc32(json.dumps([name, tensor.dtype.name, tensor.shape]).encode(), checksum)
        checksum = zlib.crc32(tensor.reshape(-1).view(np.uint8).data, checksum)
    return f"{checksum:08x}"
