"""Playing deals at a table whose chairs hold our agents and outside bots."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from movewise.arena.play import Played
from movewise.core.agent import Agent, choose
from movewise.core.arrays import States
from movewise.core.errors import UserError
from movewise.core.randomness import draw_many, game_keys, stream_key
from movewise.games.guandan.rules import Guandan
from movewise.interop.contest.lobby import Guest
from movewise.interop.contest.messages import EVERYONE, Message, Narrator, game_over, game_result


def check_rules(game: Guandan) -> None:
    """Refuse the house rules that a bot would have to be told of."""
    if game.rules.house:
        raise UserError(
            "The contest's protocol cannot tell a bot of house rules. "
            "The rules that `serve` takes are level, match, demotion and pass_ace."
        )


class Table:
    """Chairs 0 and 2 are the side that is measured. The deals are those of `eval` with the same seed."""

    def __init__(self, game: Guandan, chairs: Sequence[Agent | Guest], seed: int) -> None:
        self.game, self.chairs, self.seed = game, chairs, seed

    def play(self, deals: int) -> Iterator[Played]:
        """Each deal, once it has been played from both sides."""
        wins = [0] * 4
        for deal in range(deals):
            games, decisions = [], 0
            for side in range(2):
                states, moves = self._play_game(deal, side)
                games.append(states)
                decisions += moves
                team = (int(states["score"]["winner"][0]) + side) % 2
                wins[team] = wins[team + 2] = wins[team] + 1
                self._tell([(EVERYONE, game_over(2 * deal + side + 1, 2 * deals))])
            both = np.concatenate(games, dtype=games[0].dtype)
            yield Played(range(deal, deal + 1), both, self.game.lineups(), decisions, [])
        self._tell([(EVERYONE, game_result(wins))])

    def _play_game(self, deal: int, side: int) -> tuple[States, int]:
        states = self.game.reset(game_keys(self.seed, "report", deal, 1))
        agent_key = draw_many(stream_key(self.seed, "report", "agents"), 2 * deal + side, 1)[0]
        narrator, ply = Narrator(self.game, states, -side), 0
        self._tell(narrator.beginning())
        while not states["status"][0]:
            player = self.chairs[narrator.chair(states["seat"][0])]
            if isinstance(player, Guest):
                question, moves = narrator.question()
                move = moves[player.ask(question)]
            else:
                move = int(choose(player, self.game.turn(states, keys=draw_many(agent_key, ply, 1)))[0])
            self._tell(narrator.play(move))
            ply += 1
        return states, ply

    def _tell(self, messages: Iterable[tuple[int, Message]]) -> None:
        for address, message in messages:
            for chair, player in enumerate(self.chairs):
                if isinstance(player, Guest) and address in (chair, EVERYONE):
                    player.tell(message)
