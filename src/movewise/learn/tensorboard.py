"""A copy of a run's metrics for TensorBoard, if that is installed."""

import importlib.util
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from movewise.core.files import appending


class Events:
    """Appends to a new file. Where a resumed run goes over lost steps, TensorBoard drops the old."""

    def __init__(self, folder: Path, steps: int) -> None:
        self.path = folder / f"events.out.tfevents.{time.time_ns()}.movewise"
        self.enabled = importlib.util.find_spec("tensorboard") is not None
        if self.enabled:
            folder.mkdir(exist_ok=True)
            self._write(file_version="brain.Event:2")
            self._write(step=steps + 1, session_log={"status": "START"})

    def add(self, row: Mapping[str, Any]) -> None:
        if self.enabled:
            numbers = {**row, "strength": row["strength"]["mean"]} if "strength" in row else row
            values = [{"tag": tag, "simple_value": value} for tag, value in numbers.items() if tag != "steps"]
            self._write(step=row["steps"], summary={"value": values})

    def _write(self, **fields: Any) -> None:
        from tensorboard.compat.proto.event_pb2 import Event
        from tensorboard.summary.writer.record_writer import RecordWriter

        with appending(self.path) as file:
            RecordWriter(file).write(Event(wall_time=time.time(), **fields).SerializeToString())
