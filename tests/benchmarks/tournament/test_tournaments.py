import csv
import sys

import numpy as np
import pytest
from support import every_table

from meadowgym import envs
from meadowgym.agents.weights.choice import SHIPPED
from meadowgym.benchmarks import ForfeitWarning, arena, evaluate
from meadowgym.envs.records.format import last_position


class First:
    def act(self, view):
        return view.masks.argmax(axis=1)


class Faulty:
    """Plays as `First`, but for the games whose tag is a multiple of 4."""

    def __init__(self, fault):
        self.fault, self.spoiled = fault, set()

    def act(self, view):
        actions, chosen = First().act(view), view.tags % 4 == 0
        self.spoiled |= set(view.tags[chosen])
        return self.fault(view, actions, chosen) if chosen.any() else actions


def records(results):
    return [results.record(game) for game in range(results.games)]


@every_table
def test_an_agent_against_itself_gets_a_fair_share(name, options):
    results = evaluate(name, "random", "random", games=600, threads=1, **options)
    one, other = results.standings.values()
    assert (one.name, other.name) == ("random", "random #2")
    assert one.seed != other.seed
    assert not results.differences[0].score.excludes(0)
    assert not results.ratings["random"].excludes(0)
    if (players := results.game.players) > 1:
        assert not one.win_share.excludes(1 / players)
        assert one.win_share.mean + (players - 1) * other.win_share.mean == pytest.approx(1)


def test_intervals_from_real_games_cover_a_known_truth():
    runs = [
        evaluate("dandelions", "random", "random", games=200, seed=seed, threads=1) for seed in range(150)
    ]
    assert 136 <= sum(not run.win_share.excludes(0.5) for run in runs) <= 149
    assert 136 <= sum(not run.differences[0].score.excludes(0) for run in runs) <= 149


def test_every_agent_meets_the_same_deals_in_every_seat():
    results = arena("dandelions", ["random", "greedy", First()], games=11, seed=5, players=3)
    assert results.games == 3 * 12
    for name in results.standings:
        alone = [game for game in records(results) if game["agents"].count(name) == 1]
        met = sorted((*game["deal"].values(), game["agents"].index(name)) for game in alone)
        assert met == sorted(2 * [("test", 5, lane, 0, seat) for lane in range(2) for seat in range(3)])
    assert max(results.ratings, key=results.ratings.get) == "greedy"


def test_the_figures_are_those_of_the_records():
    results = evaluate("dreadful_meadows", "greedy", "random", games=12, players=3)
    games = [(last_position(game).outcome(), game["agents"].index("greedy")) for game in records(results)]
    scores = np.array([outcome["scores"][seat] for outcome, seat in games])
    shares = [(seat in outcome["winners"]) / len(outcome["winners"]) for outcome, seat in games]
    assert results.win_share.mean == pytest.approx(np.mean(shares))
    by_deal = scores.reshape(4, 3).mean(axis=1)
    reach = 3.182 * by_deal.std(ddof=1) / 2  # four deals, not twelve games
    assert results.score == pytest.approx(scores.mean() + np.array([0, -reach, reach]), abs=0.01)


def test_sour_solo_reports_awards_and_paired_differences():
    results = arena("sour_solo", ["greedy", "random"], games=60)
    scores = np.reshape([game["result"]["scores"] for game in records(results)], (2, 60))
    rates = {award: rate.mean for award, rate in results.standings["greedy"].awards.items()}
    assert rates == {
        "bronze": np.mean(scores[0] >= 40),
        "silver": np.mean(scores[0] >= 50),
        "gold": np.mean(scores[0] >= 60),
    }
    assert results.differences[0].score.mean == pytest.approx(np.mean(scores[0] - scores[1]))
    assert evaluate("sour_solo", "greedy", games=60).score == results.standings["greedy"].score


def test_a_truncated_game_is_counted_and_shared():
    results = evaluate("dreadful_meadows", "greedy", "random", games=8, max_rounds=2)
    assert (results.standing.truncations, results.win_share.mean) == (8, 0.5)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (lambda view, actions, chosen: 1 / 0, r"ZeroDivisionError.*test_tournaments\.py, line"),
        (lambda view, actions, chosen: sys.exit(3), "SystemExit"),
        (lambda view, actions, chosen: np.empty(2**60, np.int8), "MemoryError"),
        (lambda view, actions, chosen: view.sample(0).step(view.masks.argmin(axis=1)), "IllegalMoveError"),
        (lambda view, actions, chosen: actions + 0.5, "integer"),
        (lambda view, actions, chosen: np.append(actions, 0), "shape"),
        (lambda view, actions, chosen: None, "integer"),
    ],
)
def test_a_failure_that_is_no_move_has_no_result(fault, reason):
    with pytest.raises(ValueError, match=f"Faulty failed to give a move.*{reason}"):
        evaluate("dandelions", Faulty(fault), "random", games=40)


def test_illegal_text_forfeits_and_is_not_asked_for_again():
    class Once:
        asked = 0

        def choose(self, turn):
            self.asked += 1
            return "fly" if self.asked == 2 else next(iter(turn.moves))

    with pytest.warns(ForfeitWarning, match="Once forfeited 1 of 8 games.*the move 'fly' is not legal"):
        evaluate("dandelions", Once(), "random", games=8)


@pytest.mark.filterwarnings("ignore::meadowgym.benchmarks.ForfeitWarning")
@pytest.mark.parametrize(("name", "players"), [("dandelions", 3), ("dreadful_meadows", 4)])
def test_an_agent_that_always_forfeits_wins_nothing_through_its_other_seats(name, players, tmp_path):
    class Broken:
        def act(self, view):
            return view.masks.argmin(axis=1)

    results = arena(name, ["random", Broken()], games=24, players=players)
    broken = results.standings["Broken"]
    assert (broken.win_share.mean, broken.score.mean) == (0, results.game.forfeit_score)
    assert broken.forfeits == results.games
    results.save_scores(tmp_path / "scores.csv")
    seats = csv.DictReader((tmp_path / "scores.csv").read_text().splitlines())
    assert {(seat["agent"], seat["forfeited"]) for seat in seats} == {("Broken", "True"), ("random", "False")}
    assert results.head_to_head["random"]["Broken"].mean == 1


def test_agents_that_lose_every_deal_do_not_move_the_lead_between_two_others():
    pair = ["value", "medium"]
    alone, crowded = (arena("sour_solo", pair + more, games=60) for more in ([], ["random"] * 4))
    assert all(crowded.head_to_head[name]["random"].mean == 1 for name in pair)
    assert crowded.lead(*pair).mean == pytest.approx(alone.lead(*pair).mean, abs=5)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (lambda view, actions, chosen: np.where(chosen, view.masks.argmin(axis=1), actions), "is not legal"),
        (lambda view, actions, chosen: np.where(chosen, 10**6, actions), "is outside"),
    ],
)
def test_an_illegal_move_forfeits_that_game_alone(fault, reason):
    faulty = Faulty(fault)
    with pytest.warns(ForfeitWarning, match=f"Faulty forfeited .* of 40 games.*{reason}"):
        results = evaluate("dandelions", faulty, "random", games=40)
    lost = {forfeit.game for forfeit in results.forfeits}
    assert 0 < len(lost) == 2 * len(faulty.spoiled) == results.standing.forfeits < 40
    assert {forfeit.agent for forfeit in results.forfeits} == {"Faulty"}
    assert results.standings["random"].forfeits == 0
    sound = records(evaluate("dandelions", First(), "random", games=40))
    for number, game in enumerate(records(results)):
        outcome = last_position(game).outcome()
        if number in lost:
            assert game["agents"][outcome["forfeiter"]] == "Faulty"
            assert outcome["winners"] == [game["agents"].index("random")]
        else:
            assert game["moves"] == sound[number]["moves"]


def test_only_a_clairvoyant_agent_sees_the_future_and_it_is_stamped():
    class Watcher(First):
        def act(self, view):
            self.saw = view.clairvoyant
            return super().act(view)

    seer, blind = Watcher(), Watcher()
    seer.clairvoyant = True
    results = evaluate("dandelions", seer, blind, games=2)
    assert (seer.saw, blind.saw) == (True, False)
    assert results.to_dict()["clairvoyant"]
    assert results.record(0)["clairvoyant"]
    assert str(results).count("sees the future") == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"agent": "gredy"}, "no agent 'gredy'; give one of random, greedy"),
        ({"agent": SHIPPED / "v0/value-sour_solo.npz"}, "cannot play meadowgym/dandelions"),
        ({"games": 0}, "games must be"),
        ({"split": "dev"}, "train, validation, test"),
        ({"colour": "red"}, "no option 'colour'"),
    ],
)
def test_a_mistake_is_an_error_before_any_game(arguments, message):
    with pytest.raises(ValueError, match=message):
        evaluate("dandelions", **{"agent": "random"} | arguments)


@pytest.mark.parametrize("specs", ["random", ["random"]])
def test_an_arena_needs_several_agents(specs):
    with pytest.raises(ValueError, match="two or more agents"):
        arena("dandelions", specs)


def test_results_carry_a_deck_that_has_no_name():
    deck = envs.game("sour_solo").deck[::-1]
    results = evaluate("sour_solo", "random", games=1, cards=deck)
    assert results.to_dict()["options"]["cards"] == deck
    assert "cards=custom" in str(results)


@pytest.mark.parametrize(("agent", "players", "saved"), [("value", 2, 3), ("value", 3, 1), ("random", 2, 6)])
def test_a_game_that_an_agent_repeats_against_itself_is_saved_once(agent, players, saved, tmp_path):
    arena("dandelions", [agent, agent], games=6, players=players).save_records(tmp_path / "games")
    moves = [tuple(game["moves"]) for game in envs.read_records(tmp_path / "games")]
    assert len(moves) == len(set(moves)) == saved
