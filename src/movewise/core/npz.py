"""Writing NumPy's .npz files row by row, so that they may be far larger than the memory."""

import contextlib
import gzip
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from movewise.core.arrays import Array
from movewise.core.files import new_file

_QUICKEST = 1  # compression. Most features are 0, so it still saves nine tenths of the disk


@dataclass
class _Spool:
    file: IO[bytes]
    stream: gzip.GzipFile
    layout: Array  # no rows, but their type and shape
    rows: int = 0


class NpzWriter:
    """An .npz holds one array after another, each after its length. So rows wait in a file for each array."""

    def __init__(self, folder: Path, stack: contextlib.ExitStack) -> None:
        self._folder, self._stack = folder, stack
        self._spools: dict[str, _Spool] = {}

    def append(self, **arrays: Array) -> None:
        """Add rows to the arrays of these names."""
        for name, rows in arrays.items():
            if name not in self._spools:
                file = self._stack.enter_context(tempfile.TemporaryFile(dir=self._folder))  # noqa: SIM115
                stream = self._stack.enter_context(gzip.GzipFile("", "wb", _QUICKEST, file))
                self._spools[name] = _Spool(file, stream, rows[:0].copy())
            spool = self._spools[name]
            assert (rows.dtype, rows.shape[1:]) == (spool.layout.dtype, spool.layout.shape[1:])
            spool.stream.write(rows.tobytes())
            spool.rows += len(rows)

    def shapes(self) -> dict[str, list[int]]:
        return {name: [spool.rows, *spool.layout.shape[1:]] for name, spool in self._spools.items()}

    def finish(self, output: IO[bytes]) -> None:
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=_QUICKEST) as archive:
            for name, shape in self.shapes().items():
                spool = self._spools[name]
                spool.stream.close()
                spool.file.seek(0)
                header = np.lib.format.header_data_from_array_1_0(spool.layout) | {"shape": tuple(shape)}
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array_header_1_0(member, header)
                    shutil.copyfileobj(gzip.GzipFile("", "rb", fileobj=spool.file), member)


@contextlib.contextmanager
def new_npz(path: Path) -> Iterator[NpzWriter]:
    """A new file, which appears only once it is whole."""
    with new_file(path) as output, contextlib.ExitStack() as stack:
        writer = NpzWriter(path.parent, stack)
        yield writer
        writer.finish(output)
