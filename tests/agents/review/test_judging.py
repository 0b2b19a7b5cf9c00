import numpy as np
import pytest

from meadowgym import agents, envs
from meadowgym.agents.review import report
from meadowgym.agents.review.accounts import in_hindsight
from meadowgym.agents.review.judging import LOST, review_record
from meadowgym.agents.value.agent import Value
from meadowgym.benchmarks.statistics.intervals import mean_of


def played(game, spec, count):
    """Records of an agent's games against itself, with their last positions."""
    states, agent, actions = envs.States.lanes(game, count, 7, "test"), agents.load(spec), []
    while not states.done.all():
        actions.append(agent.act(envs.View(states)))
        states.step(actions[-1])
    games = zip(states.deals, np.transpose(actions), states.moves, strict=True)
    return [envs.make_record(game, deal, moves[:length]) for deal, moves, length in games], states


def totals(records, adviser):
    adviser = agents.load(adviser) if isinstance(adviser, str) else adviser
    return [review_record(record, adviser)[1] for record in records]


@pytest.mark.parametrize(
    ("name", "options", "count"),
    [("dandelions", {}, 100), ("dandelions", {"players": 3}, 40), ("sour_solo", {"max_rounds": 8}, 30)],
)
def test_luck_averages_zero(name, options, count):
    records, _ = played(envs.game(name, **options), "value", count)
    luck = np.array([found.luck[-1] for found in totals(records, "value")])
    assert not mean_of(luck[:, 0], alpha=0.001).excludes(0) and luck[:, 0].std() > 1
    assert luck.shape[1] == 1 or np.allclose(luck.sum(axis=1), 0)


def test_the_luckier_seat_tends_to_lead():
    records, ends = played(envs.game("dandelions"), "value", 100)
    luck = [found.luck[-1, 0] for found in totals(records, "value")]
    assert np.corrcoef(luck, ends.scores[:, 0] - ends.scores[:, 1])[0, 1] > 0.1


@pytest.mark.parametrize("spec", ["value", "easy", "champion:simulations=8"])
@pytest.mark.parametrize(("name", "options"), [("dandelions", {}), ("dreadful_meadows", {"max_rounds": 3})])
def test_the_advisers_own_games_show_no_mistakes(name, options, spec):
    (found,) = totals(played(envs.game(name, **options), spec, 1)[0], spec)
    assert not found.mistakes.any() and found.luck.any()
    assert found.points_mistakes is None or not found.points_mistakes.any()


@pytest.mark.parametrize(
    ("charges", "falls", "costs"),
    [
        ([5, 0, 2], [3, 0, 2], [3, 0, 2]),
        ([5, 0], [5, -4], [1, 0]),  # the next turn shows that most of it was not lost
        ([5, 0], [1, 3], [4, 0]),  # or that more was
        ([0, 2], [3, 7], [0, 2]),  # no turn costs more than it was charged
        ([5, 0, 0, 0, 0], [5, 0, 0, 0, -4], [5, 0, 0, 0, 0]),  # too long ago
    ],
)
def test_a_turn_costs_what_the_next_turns_show(charges, falls, costs):
    assert in_hindsight(charges, falls).tolist() == costs


@pytest.mark.parametrize("player", ["easy", "greedy"])
def test_mistakes_match_the_points_really_lost_game_by_game(player):
    records, ends = played(envs.game("sour_solo"), player, 6)
    found = totals(records, "value")
    openings = np.nanmax(
        agents.load("value").values(envs.View(envs.States.lanes(ends.game, 6, 7, "test"))), 1
    )
    lost = openings + [each.luck[-1, 0] - each.luck[0, 0] for each in found] - ends.scores[:, 0]
    mistakes = np.array([each.mistakes[-1, 0] for each in found])
    assert 0.8 < mistakes.sum() / lost.sum() < 1.2 and abs(mistakes - lost).mean() < 6
    assert [each.by_seat()[0]["unexplained"] for each in found] == pytest.approx(mistakes - lost, abs=0.01)


def test_the_winner_of_a_one_sided_game_has_the_smaller_mistakes():
    game, seats = envs.game("dreadful_meadows"), [agents.load("value"), agents.load("greedy")]
    states, moves = envs.States.lanes(game, 1, 7, "test"), []
    while not states.done[0]:
        moves.append(seats[states.seats[0]].act(envs.View(states))[0])
        states.step(moves[-1:])
    (found,) = totals([envs.make_record(game, states.deals[0], moves)], "value")
    winner, loser = found.by_seat()
    assert (
        winner["result"] == states.scores[0, 0] - states.scores[0, 1] + found.win_points == -loser["result"]
    )
    assert winner["mistakes"] == 0 and loser["mistakes"] == winner["rivals_mistakes"] > 20
    assert list(report.account(found))[-1] == "Result" and "a win counts" in report.notes(found, "ab")[0]


def test_in_a_game_that_is_already_lost_mistakes_show_in_points():
    adviser, shown = agents.load("hard"), 0
    for record in played(envs.game("dandelions"), "random", 12)[0]:
        judgements, found = review_record(record, adviser)
        assert found.unit == "win share" and found.points_losses.min() >= 0
        for judged, points in zip(judgements, found.points_losses, strict=True):
            assert points == 0 or (judged.value <= LOST and judged.in_points.best != judged.move)
        sizes = [mistake.size for mistake in report.costliest(judgements, found, range(len(judgements)))]
        shown += any("points in a game that was already lost" in size for size in sizes)
    assert shown >= 3


def test_mistakes_put_the_levels_in_order():
    easy, medium, hard = (
        np.mean(
            [found.mistakes[-1] for found in totals(played(envs.game("sour_solo"), level, 5)[0], "value")]
        )
        for level in ("easy", "medium", "hard")
    )
    assert easy > medium > hard


@pytest.mark.parametrize("moves", [0, 9])
def test_a_forfeit_is_no_bad_luck(moves):
    record = played(envs.game("sour_solo"), "random", 1)[0][0]
    record |= {"moves": record["moves"][:moves], "result": {"ended_by": "forfeit"}}
    (found,) = totals([record], "greedy")
    assert found.luck[-1] == (found.luck[-2] if moves else 0)


@pytest.mark.parametrize("moves", [0, 9])
def test_the_account_of_a_forfeited_game_stops_before_the_forfeit(moves):
    record = played(envs.game("sour_solo"), "easy", 1)[0][0]
    record |= {"moves": record["moves"][:moves], "result": {"ended_by": "forfeit"}}
    (found,) = totals([record], "value")
    (seat,) = found.by_seat()
    assert min(seat["expected"], seat["result"]) > 60 and abs(seat["unexplained"]) < 5
    assert "Outlook" in report.account(found) and "forfeited" in report.notes(found, "a")[-1]


class Ranks(Value):
    """Its values only put the moves in order."""

    def values(self, view):
        values = super().values(view)
        return values - np.nanmax(values, axis=1, keepdims=True)

    def value_unit(self, view):
        return "value"


def test_an_adviser_with_a_unit_of_its_own_keeps_its_charges_and_is_held_to_no_result():
    judgements, found = review_record(played(envs.game("dandelions"), "random", 1)[0][0], Ranks())
    assert found.losses.tolist() == pytest.approx([judged.charge for judged in judgements])
    assert found.losses.any() and list(report.account(found)) == ["Luck", "Mistakes"]


class Narrow(Value):
    """Values only its own move."""

    def values(self, view):
        values = super().values(view)
        return np.where(values == np.nanmax(values, axis=1, keepdims=True), values, np.nan)


def test_a_move_that_the_adviser_did_not_weigh_is_valued_by_looking_ahead():
    records, _ = played(envs.game("dandelions"), "random", 6)
    narrow, whole = (
        [judged for record in records for judged in review_record(record, adviser)[0]]
        for adviser in (Narrow(), agents.load("value"))
    )
    assert np.isfinite([judged.value for judged in narrow]).all()
    assert np.corrcoef(*([judged.charge for judged in found] for found in (narrow, whole)))[0, 1] > 0.6


def test_the_review_of_an_unfinished_game_is_the_same_whatever_the_hidden_order():
    record = played(envs.game("sour_solo"), "random", 1)[0][0]
    record = {key: value for key, value in record.items() if key != "result"} | {
        "moves": record["moves"][:12]
    }
    shuffled = record | {key: record[key][:16] + record[key][:15:-1] for key in ("bag", "deck")}
    one, other = (review_record(each, agents.load("value"))[0] for each in (record, shuffled))
    assert one == other and any(judged.luck[0] for judged in one)
