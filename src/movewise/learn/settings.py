"""The settings of the learners that are not PPO, and those that all learners of a network share."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from movewise.core.errors import UserError
from movewise.core.messages import Phrase
from movewise.core.recipe import RecipeSettings

# A recipe gives these its own defaults, as in `games: Games = 256`.
Games = Annotated[int, Field(ge=1, le=16384, description="Games that each worker plays at once")]
Horizon = Annotated[int, Field(ge=1, le=1024, description="Decisions of each game in a batch")]
Minibatch = Annotated[int, Field(ge=1, le=65536, description="Decisions that each worker puts in a gradient")]
LearningRate = Annotated[float, Field(gt=0, description="Adam's step at the start")]
FinalLearningRate = Annotated[float, Field(ge=0, description="And at the end; it moves linearly")]
SteadyShare = Annotated[
    float, Field(ge=0, lt=1, description="The share of the budget before it starts to move")
]
RisingUpdates = Annotated[
    int, Field(ge=0, description="The first updates, over which the learning rate rises from 0 (a warm-up)")
]
WeightDecay = Annotated[
    float, Field(ge=0, le=10, description="Each update shrinks the weights by this times the learning rate")
]
GradientNorm = Annotated[float, Field(gt=0, description="A longer gradient is shortened to this")]
Temperature = Annotated[
    float,
    Field(gt=0, description="A move that the teacher scores this much lower is taught as 1/e as likely"),
]
Discount = Annotated[float, Field(gt=0, le=1, description="Of a reward, for each decision before it")]
ReplaySize = Annotated[int, Field(ge=1, le=10**7, description="Moves that each worker keeps to learn from")]
ReplayRatio = Annotated[float, Field(gt=0, le=1024, description="Samples learned from, for each move played")]
Precision = Annotated[
    Literal["auto", "bfloat16", "float32"],
    Field(description="auto: the quickest that this network has on this processor"),
]
Optimiser = Annotated[
    Literal["adam", "soap"], Field(description="adam, or soap: slower steps that each teach more")
]

_USUAL_TEACHER = "net"
_TEACHER_OR_RECORDS = Phrase(
    "teacher_or_records", "Set `teacher` or `records`, but not both", "`teacher` 和 `records` 只能设置一个"
)
_PLAYER_NEEDS_RECORDS = Phrase(
    "player_needs_records",
    "`player` needs `records`. To learn from an agent, set `teacher`",
    "`player` 要和 `records` 一起使用。要向智能体学习，请设置 `teacher`",
)


class NetworkSettings(RecipeSettings):
    unstored: ClassVar[Mapping[str, Any]] = {"optimiser": "adam", "rising_updates": 0, "weight_decay": 0.0}
    memory_settings: ClassVar[tuple[str, ...]] = ("games", "minibatch")
    # Measured at the recipe's default sizes: the bytes for one decision that is kept to learn from,
    # and for one that is passing through the network.
    kept_bytes: ClassVar[int] = 350
    passing_bytes: ClassVar[int] = 14_000

    games: Games = 512
    minibatch: Minibatch = 512
    optimiser: Optimiser = "adam"
    learning_rate: LearningRate = 1.5e-3
    final_learning_rate: FinalLearningRate = 0.0
    steady_share: SteadyShare = 0.0
    rising_updates: RisingUpdates = 0
    weight_decay: WeightDecay = 0.0
    gradient_norm: GradientNorm = 1.0
    precision: Precision = "auto"

    def kept_decisions(self) -> int:
        """How many decisions each worker keeps at one time."""
        return self.games

    def passing_size(self) -> int:
        """The bytes for one decision that is passing through the network."""
        return self.passing_bytes

    def memory(self, workers: int) -> int:
        kept = self.kept_decisions()
        # Playing needs no gradient, so it takes about a quarter of the memory that learning does.
        passing = max(min(self.minibatch, kept), self.games // 4)
        return workers * (kept * self.kept_bytes + passing * self.passing_size())


class AnchoredSettings(NetworkSettings):
    """For the learners from rewards, which may start from a model that already plays well."""

    #: The defaults of a new run that starts from an imitation. The usual ones would undo it.
    after_imitation: ClassVar[Mapping[str, Any]] = {}

    anchor: float = Field(0.0, ge=0, description="How firmly it is held near the model of --init, at first")
    final_anchor: float = Field(0.0, ge=0, description="And at the end; it moves linearly")


class DQNSettings(AnchoredSettings):
    memory_settings = ("replay", "demonstrations", "minibatch")

    games: Games = 256
    replay: ReplaySize = 100_000
    warm_up: int = Field(4096, ge=1, le=10**7, description="Moves that it plays before it starts to learn")
    replay_ratio: ReplayRatio = 2
    discount: Discount = 0.9
    epsilon: float = Field(1.0, ge=0, le=1, description="The share of random moves at the start")
    final_epsilon: float = Field(0.05, ge=0, le=1, description="And once it has fallen")
    epsilon_games: int = Field(0, ge=0, description="Games over which it falls; 0: a twentieth of the budget")
    target_period: int = Field(200, ge=1, description="Copy the target network after this many...")
    target_unit: Literal["updates", "games"] = Field("updates", description="...updates or games")
    double: bool = Field(False, description="Double DQN: the network picks, and the target network values")
    loss: Literal["huber", "squared"] = Field("huber", description="huber or squared")
    demonstrations: int = Field(
        0, ge=0, le=10**7, description="Moves of the teacher that each worker keeps in its replay for good"
    )
    margin: float = Field(0.5, ge=0, description="By how much a demonstrated move should lead the others")

    def kept_decisions(self) -> int:
        return self.replay + self.demonstrations


class ImitationSettings(NetworkSettings):
    memory_settings: ClassVar[tuple[str, ...]] = ("games", "horizon", "minibatch")
    kept_bytes = 750

    games: Games = 1024
    horizon: Horizon = 16
    epochs: int = Field(1, ge=1, le=100, description="Passes over each batch")
    temperature: Temperature = 1.0
    handover: float = Field(
        0.05, ge=0, le=1, description="The share of the budget in which play passes from teacher to student"
    )

    def kept_decisions(self) -> int:
        return self.games * self.horizon


class CardImitationSettings(ImitationSettings):
    memory_settings = ("games", "horizon", "minibatch", "replay")

    teacher: str = Field(_USUAL_TEACHER, description="Any agent: a name, a run or a model file")
    records: str = Field("", description="A file of games to learn from, in place of the teacher")
    player: str = Field("", description="Of those games, learn only from the player of this name")
    replay: ReplaySize = 200_000

    def kept_decisions(self) -> int:
        return self.replay if self.records else super().kept_decisions()

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.records and self.teacher != _USUAL_TEACHER:
            raise UserError(_TEACHER_OR_RECORDS())
        if self.player and not self.records:
            raise UserError(_PLAYER_NEEDS_RECORDS())
        return self


class EvolutionSettings(RecipeSettings):
    population: int = Field(24, ge=4, le=10_000, description="Candidates in a generation")
    spread: float = Field(0.3, gt=0, le=100, description="Of the first generation, for weights of length 1")
    least_spread: float = Field(0.08, ge=0, le=1, description="It is never allowed to fall below this")
    trial: int = Field(4_000, ge=100, le=10**7, description="Moves that judge a candidate at the start")
    final_trial: int = Field(100_000, ge=100, le=10**7, description="And at the end; it moves linearly")
    averaging: float = Field(
        0.04,
        gt=0,
        le=1,
        description="How far the saved weights move to each generation's mean; 1: all the way",
    )
