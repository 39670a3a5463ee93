"""A network's workers as Ray actors. Each runs one machine's learner, with an all-reduce to average.

The driver alone decides when to save and to stop, and holds the run's directory.
"""

import contextlib
import dataclasses
import logging
import time
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any

import ray
import torch.distributed
from ray.exceptions import RayError, RayTaskError
from torch import Tensor

from movewise.core.agent import Agent
from movewise.core.arrays import Array
from movewise.core.errors import MovewiseError, TrainingError
from movewise.core.model import Model
from movewise.core.recipe import Learner, Member, Setup, Work
from movewise.interop.cluster.session import explained

_DISTRIBUTED: Any = torch.distributed  # its classes are written in C++ and have no types
PLACE_SECONDS = 120.0  # for the first actor to start
BUILD_SECONDS = 600.0  # which includes compiling
STEP_SECONDS = 120.0
RESCUE_SECONDS = 10.0
MOST_RESTARTS = 3  # in a row


class _Actor:
    def host(self) -> tuple[str, int]:
        """Open a meeting place for the team. Only the first actor's is used."""
        self.address = ray.util.get_node_ip_address()
        self.store = _DISTRIBUTED.TCPStore(self.address, 0, is_master=True, wait_for_workers=False)
        return self.address, self.store.port

    def join(
        self, build: Callable[[Setup[Any]], Learner], setup: Setup[Any], rank: int, meeting: tuple[str, int]
    ) -> None:
        gloo = _DISTRIBUTED.ProcessGroupGloo
        options = gloo._Options()  # the public way cannot name the address to listen on
        options._timeout, options._threads = timedelta(seconds=STEP_SECONDS), 1
        options._devices = [gloo.create_device(hostname=self.address)]
        group = gloo(_DISTRIBUTED.TCPStore(*meeting, timeout=options._timeout), rank, setup.workers, options)

        def average(vector: Tensor) -> None:
            group.allreduce([vector]).wait()
            vector /= setup.workers

        self.learner = build(dataclasses.replace(setup, member=Member(rank, setup.workers, average)))

    def warm_up(self) -> None:
        self.learner.warm_up()

    def advance(self, progress: float, limit: int) -> Work:
        return self.learner.advance(progress, limit)

    def snapshot(self) -> tuple[Model, Mapping[str, Array]]:
        return self.learner.model(), self.learner.state()


class ClusterLearner(Learner):
    """When an actor or its node dies, a new team starts from a survivor's weights, or else the last saved."""

    def __init__(
        self, build: Callable[[Setup[Any]], Learner], setup: Setup[Any], load: Callable[[Model], Agent]
    ) -> None:
        self.build, self.setup, self.load = build, setup, load
        self.actors: list[Any] = []
        self.fresh = True  # whether `setup` holds the team's present weights
        with contextlib.closing(build(dataclasses.replace(setup, workers=1))) as first:
            self.setup = dataclasses.replace(
                setup, model=first.model(), state=first.state(), new_weights=setup.model is None
            )

    def warm_up(self) -> None:
        self._surely(lambda: None)

    def advance(self, progress: float, limit: int) -> Work:
        def together() -> list[Work]:
            self.fresh = False
            return ray.get(
                [actor.advance.remote(progress, limit) for actor in self.actors], timeout=STEP_SECONDS
            )

        work = Work.total(self._surely(together))
        self.setup = dataclasses.replace(
            self.setup, steps=self.setup.steps + work.steps, games=self.setup.games + work.games
        )
        return Work(work.steps, work.games, {**work.metrics, "workers": len(self.actors)})

    def agent(self) -> Agent:
        return self.load(self.model())

    def model(self) -> Model:
        self._fetch(STEP_SECONDS)
        assert self.setup.model
        return self.setup.model

    def state(self) -> Mapping[str, Array]:
        self._fetch(STEP_SECONDS)
        return self.setup.state or {}

    def close(self) -> None:
        while self.actors:
            ray.kill(self.actors.pop())

    def _fetch(self, seconds: float) -> None:
        """Bring `setup` up to date from any actor that answers. All hold the same weights."""
        for actor in self.actors:
            if not self.fresh:
                with contextlib.suppress(RayError):
                    model, state = ray.get(actor.snapshot.remote(), timeout=seconds)
                    self.setup, self.fresh = dataclasses.replace(self.setup, model=model, state=state), True

    def _surely(self, work: Callable[[], Any]) -> Any:
        for _ in range(MOST_RESTARTS + 1):
            try:
                if not self.actors:
                    self._start_team()
                return work()
            except RayError as error:
                fault = explained(error)
                if isinstance(error, RayTaskError) and isinstance(error.cause, MovewiseError):
                    raise fault from None
                logging.getLogger("movewise").warning("Lost a worker. Starting the team again.")
                self._fetch(RESCUE_SECONDS)
                self.close()
        raise TrainingError(f"{fault} The run keeps its last checkpoint: continue it with --resume.")

    def _start_team(self) -> None:
        count = min(self.setup.workers, max(1, int(ray.cluster_resources().get("CPU", 0))))
        self.actors = [ray.remote(num_cpus=1)(_Actor).remote() for _ in range(count)]
        meetings = {actor.host.remote(): actor for actor in self.actors}
        start = time.monotonic()
        ray.wait(list(meetings), timeout=PLACE_SECONDS)
        # A dead node is still counted for a while. So go on without an actor that is far behind the first.
        grace = RESCUE_SECONDS + time.monotonic() - start
        ready, late = ray.wait(list(meetings), num_returns=count, timeout=grace)
        for meeting in late:
            ray.kill(meetings[meeting])
        self.actors = [meetings[meeting] for meeting in ready]
        place = ray.get(ready or late, timeout=RESCUE_SECONDS)[0]
        setup = dataclasses.replace(self.setup, workers=len(self.actors))
        ray.get(
            [actor.join.remote(self.build, setup, i, place) for i, actor in enumerate(self.actors)],
            timeout=BUILD_SECONDS,
        )
        ray.get([actor.warm_up.remote() for actor in self.actors], timeout=BUILD_SECONDS)
        self.fresh = True
