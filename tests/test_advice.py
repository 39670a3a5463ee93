"""The answer of `advise` in the card games: its chances, its proofs, and the table that people read."""

import pytest
from helpers import cli_here

import movewise

PUZZLE = {"hand": "3344A2", "others": ["559KK"]}  # only a low single card wins
OPENING = {"hand": "3455667789TJQKAA2", "beat": "44"}


def advise(position, agent="net", game="doudizhu"):
    return movewise.advise(game, position, agent=agent)


def printed(*arguments):
    done = cli_here("advise", "doudizhu", "--agent", "net", *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@pytest.mark.parametrize("agent", ["net", "net-points", "best"])
def test_a_win_that_no_hidden_card_can_stop_comes_first(agent):
    answer = advise({"hand": "678888"}, agent)
    first, *others = answer["moves"]
    assert (answer["win_chance"], first["move"], first["proved"]) == (1, "678888", "win")
    assert all(0 < move["win_chance"] < 1 and "proved" not in move for move in others)


def test_a_guandan_hand_that_goes_out_at_once_is_a_proved_win():
    answer = advise({"hand": "S3 H3", "level": "2"}, game="guandan")
    assert (answer["win_chance"], answer["moves"][0]["proved"]) == (1, "win")


def test_open_hands_are_solved_with_a_line_to_the_end():
    answer = advise(PUZZLE)
    assert {move["move"] for move in answer["moves"][:2]} == {"3", "4"}
    assert [move["win_chance"] for move in answer["moves"]] == [1, 1, 0, 0, 0, 0]
    first = answer["moves"][0]
    plays = zip(first["line"], first["line_seats"], strict=True)
    own = "".join(move for move, seat in plays if seat == first["line_seats"][0] and move != "pass")
    assert sorted(own) == sorted(PUZZLE["hand"])
    assert "not_proved" not in answer


def test_an_agent_without_chances_of_its_own_keeps_its_order_and_says_whose_they_are():
    answer = advise(PUZZLE, "novice")
    scores = [move["score"] for move in answer["moves"]]
    assert scores == sorted(scores, reverse=True)
    assert (answer["chance_among"], answer["win_chance"], answer["moves"][0]["proved"]) == ("net", 1, "loss")


def test_a_forced_pass_without_a_history_is_no_certainty():
    answer = advise({"hand": "2", "beat": "3334"}, "best")
    assert 0.3 < answer["win_chance"] == answer["moves"][0]["win_chance"] < 0.95


def test_a_player_who_waits_gets_a_chance_and_no_moves():
    answer = advise({"hand": OPENING["hand"], "role": "up", "history": "33"})
    assert answer["moves"] == []
    assert 0.01 < answer["win_chance"] < 0.99


def test_the_table_leads_with_the_chance_in_per_cent_and_falls_from_the_agents_choice():
    answer, lines = advise(OPENING), printed("--hand", OPENING["hand"], "--beat", "44")
    assert lines[0] == f"Chance to win: {answer['win_chance']:.0%}, among players as strong as this agent."
    assert lines[2].split()[:2] == ["chance", "move"]
    rows = [line.split() for line in lines[4 : 4 + len(answer["moves"])]]
    chances = [int(row[0].removesuffix("%")) for row in rows]
    assert chances == sorted(chances, reverse=True)
    assert rows[0][1] == answer["moves"][0]["move"]
    assert not any("e-" in cell for row in rows for cell in row)


def test_the_table_names_a_proof_and_gives_its_line():
    lines = printed("--hand", PUZZLE["hand"], "--others", PUZZLE["others"][0])
    assert lines[0] == "Chance to win: 100%, a proved win."
    assert any(line.startswith("A line of play") for line in lines)


def test_best_leads_its_high_card_against_two_last_cards():
    assert advise({"hand": "B3", "role": "landlord", "left": [1, 1]}, "best")["moves"][0]["move"] == "B"


def test_best_does_not_bomb_its_partners_bomb_far_from_the_end():
    hand = "S3 H4 C5 D6 S8 C8 S9 H9 C9 D9 S9 SJ HJ CJ DJ SK HK CK DK DA"
    position = {"hand": hand, "level": "2", "beat": "7777", "by": "partner", "left": [3, 12, 2]}
    first, second, *_ = advise(position, "best", "guandan")["moves"]
    assert first["move"] == "pass"
    assert first["score"] - second["score"] > 9.9


def test_best_plays_for_levels_after_its_partner_is_out():
    """Every move wins the deal. Only the pair first, and then the single, goes out second."""
    position = {"hand": "S3 S4 H4", "level": "2", "others": ["S5", "none", "S6"], "out": "partner"}
    moves = advise(position, "best", "guandan")["moves"]
    assert {move["proved"] for move in moves} == {"win"}
    assert moves[0]["move"] == "Pair 4: S4 H4"
    assert moves[0]["score"] - moves[1]["score"] > 9.9


def test_among_sure_wins_a_search_for_points_takes_the_bomb_that_doubles_them():
    position = {"hand": "3BR", "role": "landlord", "others": ["45", "67"]}
    assert advise(position, "net-points:nodes=2000")["moves"][0]["move"] == "BR"
