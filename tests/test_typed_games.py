"""Games with given hands, as a person writes them down."""

import json
from pathlib import Path

import pytest
from helpers import cli_here, refusal

import movewise
from movewise.arena.moments import played_game
from movewise.arena.records import read_records, record_of

HISTORY = "334455; pass; pass; 6789TJQ; pass; pass; 6; K; 2; R; pass; pass; K; A; pass; pass; 77; pass; AA"
ENDING = "; pass; pass; 22"
OWN = {"game": "doudizhu", "role": "landlord", "hand": "33445566789TJQKAA22R", "history": HISTORY + ENDING}
TOML = "".join(f'{key} = "{value}"\n' for key, value in OWN.items())


def recorded(game, folder, rules=None, games=2):
    movewise.evaluate(game, "net", vs="rule", games=games, rules=rules, record=folder / "a.jsonl")
    return [record.model_dump() for record in read_records(folder / "a.jsonl")]


def without_seed(record):
    return {key: value for key, value in record.items() if key != "seed"}


def judged(game, **options):
    return movewise.review(game, agent="net", **options)


@pytest.mark.parametrize(
    ("game", "rules"),
    [
        ("doudizhu", {"bidding": True}),
        ("doudizhu", {"bidding": False}),
        ("doudizhu", {"auction": "rob", "doubling": True}),
        ("guandan", {}),
        ("guandan", {"long_sequences": True, "rocket": True}),
    ],
)
def test_given_hands_are_reviewed_as_the_seed_is(game, rules, tmp_path):
    for record in recorded(game, tmp_path, rules):
        seeded, typed = judged(record), judged(without_seed(record))
        assert (typed["moves"], typed["winners"]) == (seeded["moves"], seeded["winners"])
        results = [played_game(record_of(each)).returns()[-1] for each in (record, without_seed(record))]
        assert results[0].tolist() == results[1].tolist()


@pytest.mark.parametrize(("game", "rules"), [("doudizhu", {"bidding": False}), ("guandan", {})])
def test_one_hand_gives_that_seat_the_same_review(game, rules, tmp_path):
    record = recorded(game, tmp_path, rules, games=1)[0]
    for seat, hand in enumerate(hands := record["start"]["hands"]):
        known = [hand if other == seat else "?" for other in range(len(hands))]
        assert judged({**without_seed(record), "hands": known})["moves"] == judged(record, seat=seat)["moves"]


def test_a_game_from_one_seat(tmp_path):
    found = judged(OWN)
    assert [row["move"] for row in found["moves"]] == OWN["history"].split("; ")
    assert all((row["loss"] is None) == (row["seat"] != 0) for row in found["moves"])
    assert (found["winners"], found["players"]) == ([0], ["landlord", "down", "up"])
    unfinished = judged({**OWN, "history": HISTORY})
    assert (unfinished["winners"], unfinished["moves"]) == (None, found["moves"][:-3])
    (tmp_path / "a.toml").write_text(TOML, "utf-8")
    assert movewise.replay(tmp_path / "a.toml")["frames"][-1]["state"]["hands"] == ["", "?" * 13, "?" * 16]
    assert "known are: 0." in refusal("review", tmp_path / "a.toml", "--seat", 1)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TOML.replace("\n", "\r\n"),
        TOML.replace('= "', "＝“").replace('"', "”").replace("; ", "；").replace("pass", "不要"),
        json.dumps(OWN),
        json.dumps({**OWN, "history": OWN["history"].split("; ")}, indent=2),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(text, tmp_path):
    (tmp_path / "a.txt").write_bytes(text.encode())
    assert json.loads(cli_here("review", tmp_path / "a.txt", "--agent", "net", "--json").stdout) == judged(
        OWN
    )


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"role": None}, "your own `hand` and `role`"),
        ({"histroy": "3"}, "history"),
        ({"history": ""}, "no plays"),
        ({"history": "334455; 33"}, "does not beat"),
        ({"history": OWN["history"] + "; pass"}, "over"),
        ({"game": "2048"}, "needs its `seed`"),
        ({"hand": None, "role": None, "hands": ["3", "?"]}, "list of 3 hands"),
        ({"hand": None, "role": None, "hands": [OWN["hand"], "3334", "?"]}, "hands together"),
    ],
)
def test_a_wrong_game_is_refused_with_its_cause(change, fault):
    with pytest.raises(movewise.UserError, match=fault):
        judged({**OWN, **change})


GUANDAN = {
    "game": "guandan",
    "level": "2",
    "seat": 0,
    "hand": "S3 S3 H3 H3 C3 C3 D3 D3 S4 S4 H4 H4 C4 C4 D4 D4 S5 S5 H5 H5 C5 C5 D5 D5 SK HK SA",
    "order": "0 1 2 3",
    "history": "上家 进贡 HR；我 还贡 S3；上家 66；我 KK；下家 过；对家 过；上家 AA；我 44444444",
}


def test_a_guandan_deal_with_tribute_from_one_seat():
    rows = judged(GUANDAN)["moves"]
    assert [row["seat"] for row in rows] == [3, 0, 3, 0, 1, 2, 3, 0]
    assert all((row["loss"] is None) == (row["seat"] != 0) for row in rows)
    assert (rows[1]["move"], rows[3]["move"]) == ("back: S3", "Pair K: K K")
    by_hands = {**GUANDAN, "seat": None, "hand": None, "hands": [GUANDAN["hand"], "?", "?", "?"]}
    assert judged(by_hands)["moves"] == rows
    with pytest.raises(movewise.UserError, match="one deal"):
        judged({**GUANDAN, "rules": {"match": True}, "level": None})


def test_a_stored_typed_game_opens():
    assert judged(Path(__file__).parent / "data" / "typed-doudizhu-2.toml") == judged(OWN)
