import copy
import functools
import inspect
import random
import re

import gymnasium
import numpy as np
import pytest
from support import every_table

from meadowgym import agents, envs
from meadowgym.envs.words.game import TextGame

PLAIN = {"confectioner": "plain", "sour": "plain"}


def play_out(env, seed=0):
    rng, rewards = random.Random(seed), []
    while not env.done:
        assert len(env.moves) > 1  # forced moves play themselves
        env.play(f"I have thought about it.\nMove: {rng.choice(env.moves)}")
        assert env.error is None
        rewards.append(env.reward)
    return rewards


@every_table
def test_a_game_is_played_from_its_prompts_and_replays_from_its_record(name, options):
    env = envs.text(name, reward="score", **options, **{} if name == "dandelions" else {"max_rounds": 12})
    assert env.reset(seed=3) == f"{env.rules}\n\n{env.prompt}"
    assert re.findall(r"^- `(.+?)`: \w", env.prompt, re.MULTILINE) == env.moves
    rewards = play_out(env)
    assert sum(rewards) == env.get_reward() == env.outcome["scores"][env.seat]
    assert list(envs.replay(env.record))[-1].outcome() == env.outcome
    assert env.record["prompt_version"] == env.prompt_version == 1
    assert "## The result" in env.prompt and "Legal moves" not in env.prompt
    assert env.play("Move: 1") == env.error == "The game is over, so no move can be played."


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("dandelions", {}),
        ("dreadful_meadows", {"players": 3, "cards": "random"}),
        ("sour_solo", {"sour": "nina", "confectioner": "nina", "sour_set": 2, "harvesters": 13}),
    ],
)
def test_no_prompt_and_no_refusal_depends_on_the_hidden_order(name, options):
    def said(position):
        game, lines = TextGame(position), []
        for move in list(position.legal_moves())[:3]:
            for guess in ("card 1", "place 0,1", "end; buy 4"):
                try:
                    game.plan(f"Move: {move}; {guess}")
                except envs.IllegalMoveError as error:
                    lines.append(game.objection(error))
        return game.rules, game.prompt(), lines

    position, greedy = envs.States.lanes(envs.game(name, **options), 1, seed=5), agents.load("greedy")
    for _ in range(50):
        if position.done[0]:
            break
        other = position.copy()
        other.redraw(1)
        other._records["tag"] = position._records["tag"]  # which is public
        assert said(other) == said(position)
        position.step(greedy.act(envs.View(position)))


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("Hello!", "does not clearly end in a move"),
        ("buy 9", "`buy 9` is not a legal move now"),
        ("buy 4; pay 5,5", "`pay 5,5` is not legal after `buy 4`, where you could play .*`pay 0,0`"),
        ("buy 4; pay 0,0; place 0,1; sprite 0,0", "`sprite 0,0` (cannot follow|may not be legal)"),
        ("x" * 300_000, "the limit is 262,144"),
    ],
    ids=range(5),
)
def test_a_bad_reply_changes_nothing_and_gets_the_reason(reply, reason):
    env = envs.text("sour_solo", **PLAIN)
    env.reset(seed=1)
    before = env.prompt, env.record
    answer = env.play(reply)
    assert re.search(reason, env.error) and answer.startswith(f"{env.error} Nothing was played.")
    assert (env.prompt, env.record, env.reward, env.bad_replies) == (*before, 0, 1)


def test_a_dandelions_turn_is_one_move():
    env = envs.text("dandelions")
    env.reset(seed=0)
    assert "a turn is one move" in env.play(", ".join(env.moves[:2]))
    assert "You moved" in env.play(int(env.moves[0])) and env.error is None  # as a tool call may give it


@pytest.mark.parametrize("reply", ["buy 4; pay 0,0; place 0,1", "buy 4; pay 0,0; place 0,1; end"])
def test_a_whole_turn_may_name_an_end_that_comes_by_itself(reply):
    env = envs.text("sour_solo", cards="blank", **PLAIN)
    env.reset(seed=1)
    prompt = env.play(reply)
    assert env.record["moves"] == ["buy 4", "pay 0,0", "place 0,1"]
    assert "You placed a" in prompt and "Sour Plain turned up" in prompt and "round 2" in prompt


def only_card_1_takes_gummy():
    return [[vp, int(card == 0), int(card > 0), 0, 0, 0] for card, vp in enumerate([3, 6, 9] * 12)]


@pytest.mark.parametrize("reply", ["feed 1,0; card 1; sprite 0,0", "feed 1,0; sprite 0,0"])
def test_a_forced_move_may_be_named_or_left_out(reply):
    env = envs.text("sour_solo", cards=only_card_1_takes_gummy(), **PLAIN)
    next(seed for seed in range(200) if "feed 1,0" in env.reset(seed))
    env.play(reply)
    assert env.record["moves"] == ["feed 1,0", "card 1", "sprite 0,0"]


def test_moves_that_a_draw_rules_out_are_dropped_and_the_next_prompt_says_so():
    env, outcomes = envs.text("sour_solo", **PLAIN), set()
    for seed in range(3):
        for card in range(1, 37):
            env.reset(seed)
            for reply in ("sprite 0,0", "end"):
                env.play(reply)
            prompt = env.play(f"retrieve 0,0; feed 1,0; card {card}")
            outcomes.add("refused" if env.error else "cut" if "ruled out the rest" in prompt else "played")
            assert (f"card {card}" in env.record["moves"]) == (not env.error and "ruled out" not in prompt)
    assert outcomes == {"refused", "cut", "played"}


def test_the_prompt_is_from_the_movers_side_and_tells_all_since_its_last_turn():
    env = envs.text("dandelions", players=3, seat="all")
    env.reset(seed=0)
    for _ in range(4):
        prompt = env.play(env.moves[0])
    assert env.seat == 1 and re.findall(r"^- (You|Seat \d) moved", prompt, re.MULTILINE) == [
        "You",
        "Seat 2",
        "Seat 0",
    ]
    play_out(env)
    assert sum(env.returns) == pytest.approx(0)
    with pytest.raises(ValueError, match="read `returns`"):
        env.get_reward()


def test_it_fits_trl_whose_tools_are_the_public_methods():
    env = functools.partial(envs.text, "sour_solo", tool=True)()
    public = [name for name, _ in inspect.getmembers(type(env), inspect.isfunction) if name[0] != "_"]
    assert public == ["get_reward", "play", "reset"] and "Args:\n    reply: " in inspect.getdoc(env.play)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.play("end")
    row = {"prompt": [{"role": "user", "content": "Play."}], "seed": 7, "sour": "leaf", "confectioner": None}
    first = env.reset(**row)
    assert "Call `play` with" in first and "Move:" not in first + env.play("no idea")
    assert "Sour Leaf holds" in first and env.reset(**row) == first
    assert env.reset() != first and env.game.options["sour"] is None
    assert env.reset(deal=env.record["deal"]) == f"{env.rules}\n\n{env.prompt}"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"split": "test"}, "split is set when the env is made"),
        ({"opponent": "greedy"}, "opponent is set when"),
        ({"game": "sour_solo"}, "game is set when"),
        ({"confectioner": "jack"}, "dandelions has no option 'confectioner'"),
        ({"deal": {"split": "test"}}, "deal must have the keys"),
    ],
)
def test_a_column_that_looks_like_a_setting_is_not_passed_over(row, cause):
    env = envs.text("dandelions")
    env.reset(seed=0, game="dandelions", split="train", notes="mine")
    with pytest.raises(ValueError, match=cause):
        env.reset(**row)


def test_a_copy_plays_on_by_itself_and_a_function_can_be_the_opponent():
    env = envs.text(
        "dandelions", opponent=lambda messages: re.search("^- `(.+?)`:", messages[1]["content"], re.M)[1]
    )
    env.reset(seed=0)
    twin = copy.deepcopy(env)
    play_out(twin)
    assert not env.done and play_out(env) and env.record == twin.record


def test_an_adviser_charges_each_move():
    adviser = agents.load("greedy")
    env = envs.text("dandelions", adviser=adviser, penalty=0.5, seat=0)
    env.reset(seed=2)
    position = next(envs.replay(env.record))
    values = {move: adviser.values(envs.View(position))[0, a] for move, a in position.legal_moves().items()}
    assert len(set(values.values())) > 1
    for move, value in values.items():
        env.reset(seed=2)
        env.play(move)
        assert env.reward == pytest.approx(-0.5 * (max(values.values()) - value))
    assert env.reward + sum(play_out(env)) == pytest.approx(env.get_reward())


@pytest.mark.parametrize("name", ["dandelions", "sour_solo"])
def test_each_further_move_pays_better_than_stopping_even_if_it_is_random(name):
    env, rng, rewards = envs.text(name, adviser="greedy"), random.Random(0), []
    for seed in range(8):
        env.reset(seed)
        rewards.append([])
        for _ in range(4):
            rewards[-1].append(env.get_reward())
            env.play(rng.choice(env.moves)), env.play(rng.choice(env.moves))
        play_out(env, seed)
        rewards[-1].append(env.get_reward())
    assert (np.diff(np.mean(rewards, axis=0)) > 0).all()


def test_a_game_that_is_not_over_counts_as_forfeited():
    env = envs.text("dandelions")
    env.reset(seed=0)
    assert env.get_reward() == -1 and not env.done


def test_a_game_can_begin_at_a_position():
    batch = envs.batch("dandelions", 1, seed=4)
    for _ in range(7):
        batch.step(batch.random_actions())
    env = envs.text("dandelions")
    assert "round 4 of 11" in env.reset(seed=0, position=batch.states().position()) and env.seat == 1
    play_out(env)
    assert list(envs.replay(env.record))[-1].outcome() == env.outcome


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"adviser": "random"}, "gives no values"),
        ({"adviser": "clairvoyant"}, "sees the future"),
        ({"penalty": 2}, "needs an adviser"),
        ({"seat": 2}, "seat must be"),
        ({"seat": "all", "opponent": "greedy"}, "no seat is left"),
        ({"oponent": "greedy"}, "has no option 'oponent'"),
    ],
)
def test_wrong_arguments_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        envs.text("dandelions", **options)


def test_a_large_seed_deals_the_same_game_as_in_the_other_envs():
    text, aec = envs.text("sour_solo"), envs.aec("sour_solo")
    text.reset(seed=2**127)
    aec.reset(seed=2**127)
    assert text.record["deal"] == aec.record()["deal"]
