"""A recipe's features with those of an idea after them. Nothing here imports PyTorch."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from movewise.core.arrays import Array, States
from movewise.core.game import Game
from movewise.core.messages import Phrase
from movewise.core.turn import Turn
from movewise.core.usercode import call, fault
from movewise.learn.features import FeatureTable
from movewise.learn.ideas.idea import Idea, checked, defined, read_only
from movewise.learn.observation import Observation
from movewise.learn.ppo.encoder import PolicyEncoder

_NOT_BY_NAME = Phrase(
    "plugin_features_not_by_name",
    'It must return the same names each time, each with its array, as in {{"name": array}}.',
    '它每次都必须返回同一组名称，每个名称对应一个数组，例如 {{"name": array}}。',
)
_MEANING = "Added by a plugin"


class _Added:
    """The features that one method of an idea adds to one kind of row."""

    def __init__(self, method: Callable[..., Any], usual: FeatureTable, turn: Turn, rows: Array) -> None:
        """The names and the widths are those that the method gives for this example."""
        self.method, self.spans = method, {name: usual.span(name) for name in usual.names}
        self.widths = {
            name: checked(method, each, len(rows)).shape[1] for name, each in self._ask(turn, rows).items()
        }
        try:
            self.table = usual.joined(*((name, width, _MEANING) for name, width in self.widths.items()))
        except (TypeError, ValueError) as error:
            raise fault(method, str(error)) from None

    def after(self, rows: Array, turn: Turn) -> Array:
        """The usual rows of a turn, with the added columns after them."""
        answer = self._ask(turn, rows)
        if answer.keys() != self.widths.keys():
            raise fault(self.method, _NOT_BY_NAME())
        added = [checked(self.method, answer[name], len(rows), width) for name, width in self.widths.items()]
        joined = np.concatenate([rows, *added], axis=1)
        return joined.astype(np.float32) if joined.dtype == np.float64 else joined

    def _ask(self, turn: Turn, rows: Array) -> Mapping[str, Any]:
        usual = read_only(rows)
        answer = call(self.method, turn, {name: usual[:, span] for name, span in self.spans.items()})
        if not isinstance(answer, Mapping):
            raise fault(self.method, _NOT_BY_NAME())
        return answer


class IdeaEncoder(PolicyEncoder):
    """An idea's features come from a copy of the turn alone, so they can hold nothing that is hidden."""

    def __init__(self, usual: PolicyEncoder, idea: Idea, example: Turn, sees_played_only: bool) -> None:
        """DQN `sees_played_only`: it learns from turns that list no move but the one that was played."""
        self.usual, self.game, self.sees_played_only = usual, idea.game, sees_played_only
        self.version, self.goals, self.win_goal = usual.version, usual.goals, usual.win_goal
        seen, tables, methods = usual.observe(example), usual.tables, defined(type(idea))
        self.by_decision = self.by_move = None
        if "features" in methods:
            self.by_decision = _Added(idea.features, tables.decision, self._copy(example), seen.decisions)
            tables = tables._replace(decision=self.by_decision.table)
        if "move_features" in methods:
            self.by_move = _Added(idea.move_features, tables.move, self._copy(example), seen.moves)
            tables = tables._replace(move=self.by_move.table)
        self.tables = tables

    def observe(self, turn: Turn) -> Observation:
        if self.sees_played_only and len(turn.moves) == len(turn):
            whole = _with_all_moves(self.game, turn)  # a feature may compare a move with the others
            if len(played := np.flatnonzero(whole.moves == turn.moves[whole.owners])) == len(turn):
                seen = self._observe(whole)
                return replace(seen, moves=seen.moves[played], offsets=turn.offsets)
        return self._observe(turn)

    def hidden(self, states: States) -> Array:
        return self.usual.hidden(states)

    def _observe(self, turn: Turn) -> Observation:
        seen = self.usual.observe(turn)
        if self.by_decision:
            seen = replace(seen, decisions=self.by_decision.after(seen.decisions, self._copy(turn)))
        if self.by_move:
            seen = replace(seen, moves=self.by_move.after(seen.moves, self._copy(turn)))
        return seen

    def _copy(self, turn: Turn) -> Turn:
        """It shares no memory with a state, and has no keys: in DQN those come from the deals' stream."""
        views, keys = np.zeros(len(turn), turn.views.dtype), np.zeros(len(turn), np.uint64)
        _copy_fields(turn.views, views)
        return Turn(views, turn.moves.copy(), turn.offsets.copy(), keys, self.game)


def _copy_fields(source: Array, target: Array) -> None:
    """The bytes between a record's fields hold whatever lay in that memory before, so they are not copied."""
    if source.dtype.names is None:
        target[...] = source
    for name in source.dtype.names or ():
        _copy_fields(source[name], target[name])


def _with_all_moves(game: Game[Any], turn: Turn) -> Turn:
    return Turn(turn.views, *game.legal(turn.views), turn.keys)
