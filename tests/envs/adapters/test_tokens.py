"""`envs.Tokens`, and the example network that is built on it."""

import functools
import runpy

import numpy as np
import pytest
import torch
from support import ROOT, TABLES

from meadowgym import agents, envs, training
from meadowgym.envs.compiler.jit import kernel
from meadowgym.envs.dreadful_meadows.rules.legal import decode
from meadowgym.envs.dreadful_meadows.state import CARD, FEED, PLACE, VERB_NAMES

EXAMPLE = ROOT / "examples" / "token_network.py"
every_meadow = pytest.mark.parametrize("players", [1, 2, 3, 4])


@functools.cache
def positions(players):
    """Games at many stages of good play."""
    name, options = next(
        table for table in TABLES if table[0] != "dandelions" and table[1].get("players", 1) == players
    )
    batch, agent, stages = envs.batch(name, 12, threads=1, **options), agents.load("ppo:sample=true"), []
    for move in range(120 * players):
        if move % (10 * players) == 0:
            stages.append(batch.states())
        batch.step(agent.act(batch.view()))
    return stages


def sources(tokens):
    """For each action, the kind, row and output whose number `logits` gives it."""
    named = [(kind, *index) for kind, table in tokens.actions.items() for index in np.ndindex(table.shape)]
    outputs, start = {}, 0
    for kind, table in tokens.actions.items():
        outputs[kind] = np.arange(start, start := start + table.size).reshape(table.shape)
    return [named[number] for number in tokens.logits(outputs)]


@kernel
def decode_all(states, decoded):
    for action in range(len(decoded)):
        decoded[action, 0], decoded[action, 1] = decode(states[0], action)


@every_meadow
def test_each_logit_comes_from_the_token_that_the_engine_decodes(players):
    game = positions(players)[0].game
    tokens, decoded = envs.Tokens(game), np.zeros((game.num_actions, 2), np.int64)
    decode_all(game.template.copy(), decoded)
    for action, ((verb, target), source) in enumerate(zip(decoded, sources(tokens), strict=True)):
        if verb < CARD:
            assert source == ("table", 0, action)
        elif verb in (CARD, PLACE):
            assert source == ("card" if verb == CARD else "cell", target, 0)
        else:
            assert source == ("patch", target, verb - FEED)
        assert tokens.actions[source[0]][source[1:]] == action


@every_meadow
def test_a_legal_move_names_a_present_token_with_the_place_in_its_text(players):
    tokens, verbs = envs.Tokens(positions(players)[0].game), set()
    source = sources(tokens)
    for states in positions(players):
        split = tokens.split(states.observations)
        for game in range(len(states)):
            for text, action in states.legal_moves(game).items():
                (kind, row, _), (verb, _, target) = source[action], text.partition(" ")
                features = dict(zip(tokens.features[kind], split[kind][0][game, row], strict=True))
                assert split[kind][1][game, row]
                if kind == "card":
                    assert target == str(row + 1) and features["own_card_open"] == 1
                elif kind != "table":
                    prefix = "cell" if kind == "cell" else "own_patch"
                    assert target == ",".join(str(round(4 * features[f"{prefix}_{axis}"])) for axis in "xy")
                verbs.add(verb)
    assert verbs >= set(VERB_NAMES[CARD:]) - {"withhold", "harvester"}


@every_meadow
def test_the_tokens_that_are_present_are_those_of_the_state(players):
    states = positions(players)[-2]
    split = envs.Tokens(states.game).split(states.observations)
    for game in range(len(states)):
        state = states._state(game)
        meadows = np.roll(state["meadows"][:players], -state["seat"])
        counts = {"table": 1, "patch": meadows[0]["size"], "cell": meadows[0]["cells"]}
        counts |= {f"rival{rival}_patch": meadows[rival]["size"] for rival in range(1, players)}
        held = int(np.bitwise_or.reduce(meadows["open_cards"]))
        rows = {kind: list(range(count)) for kind, count in counts.items()}
        rows["card"] = [card for card in range(36) if held >> card & 1]
        assert {kind: np.flatnonzero(present[game]).tolist() for kind, (_, present) in split.items()} == rows


@pytest.mark.parametrize("name", envs.GAMES)
def test_the_features_are_the_fields_that_they_name_and_leave_none_out(name):
    tokens, layout = envs.Tokens(name), envs.game(name).layout
    observations = np.random.default_rng(0).integers(layout.low, layout.high, (3, layout.size), endpoint=True)
    found = {
        feature: features[..., index]
        for kind, (features, _) in tokens.split(observations).items()
        for index, feature in enumerate(tokens.features[kind])
    }
    for field, values in zip(layout.fields, layout.split(observations).values(), strict=True):
        columns = values.reshape(3, -1, field.shape[-1] if field.rows else 1).swapaxes(0, 1)
        for index, column in enumerate(columns):
            feature = f"{field.name}[{index}]" if len(columns) > 1 else field.name
            if field.categorical:
                for label in range(field.high + 1):
                    assert np.array_equal(found.pop(f"{feature}={label}"), column == label)
            else:
                np.testing.assert_allclose(found.pop(feature), column * field.scale, rtol=1e-6)
    assert not found


def test_house_rules_keep_the_features():
    house = envs.Tokens("sour_solo", confectioner="plain", sour="plain", sour_set=6)
    assert house.features == envs.Tokens("sour_solo").features


@pytest.mark.parametrize("rows", [0, slice(0), slice(5), np.arange(6).reshape(2, 3)], ids=str)
def test_tensors_give_what_arrays_do_with_any_leading_axes(rows):
    states = positions(2)[5]
    tokens, observations = envs.Tokens(states.game), states.observations[rows]
    arrays, tensors = tokens.split(observations), tokens.split(torch.tensor(observations))
    for kind, (features, present) in arrays.items():
        assert features.dtype == np.float32 and features.shape[:-2] == observations.shape[:-1]
        torch.testing.assert_close(tensors[kind], (torch.tensor(features), torch.tensor(present)))
    outputs = {kind: arrays[kind][0][..., : table.shape[1]] for kind, table in tokens.actions.items()}
    leaves = {kind: torch.tensor(output, requires_grad=True) for kind, output in outputs.items()}
    logits = tokens.logits(leaves)
    assert np.array_equal(logits.detach(), tokens.logits(outputs))
    (logits * torch.arange(states.game.num_actions)).sum().backward()
    for kind, leaf in leaves.items():
        assert np.array_equal(leaf.grad, np.broadcast_to(tokens.actions[kind], leaf.shape))


def test_bad_input_is_refused():
    states = positions(1)[3]
    tokens, observations = envs.Tokens(states.game), states.observations
    with pytest.raises(ValueError, match=r"shape \(\.\.\., 1645\), not \(12, 1644\)"):
        tokens.split(observations[:, 1:])
    with pytest.raises(ValueError, match="split does the scaling"):
        tokens.split(torch.tensor(observations * states.game.layout.scale))
    outputs = {kind: np.zeros((2, *table.shape)) for kind, table in tokens.actions.items()}
    for wrong, message in [
        (outputs | {"rival1_patch": outputs["patch"]}, "dict of table, patch, cell, card, not of"),
        (list(outputs.values()), "not of a list"),
        (outputs | {"patch": outputs["patch"].swapaxes(1, 2)}, r"'patch'\] must have shape \(2, 38, 6\)"),
        (outputs | {"cell": torch.tensor(outputs["cell"])}, "all tensors or all numpy"),
    ]:
        with pytest.raises(ValueError, match=message):
            tokens.logits(wrong)


@pytest.mark.parametrize("players", [1, 3])
def test_the_example_gives_a_game_the_same_outputs_whatever_padding_its_batch_adds(players):
    stages = positions(players)
    network = runpy.run_path(str(EXAMPLE))["Network"](stages[0].game, width=8)
    observations = torch.tensor(np.stack([states.observations[0] for states in stages])).float()
    masks = torch.tensor(np.stack([states.masks[0] for states in stages]))
    logits, values = network(observations, masks)
    for row in range(len(masks)):
        own_logits, own_values = network(observations[[row]], masks[[row]])
        torch.testing.assert_close(own_logits[0, masks[row]], logits[row, masks[row]])
        torch.testing.assert_close(own_values[0], values[row])
    (logits[masks].square().sum() + values.sum()).backward()
    assert all(parameter.grad.isfinite().all() for parameter in network.parameters())
    assert all(layer.weight.grad.any() for layer in network.embed.values())


def test_the_example_trains_and_plays(tmp_path):
    module, settings = f"{EXAMPLE}:Network", {"envs": 8, "rollout": 8, "batch": 32}
    usual = {"algo": "selfplay", "steps": 128, "evaluations": 0, "progress_bar": False, "threads": 1}
    training.train("sour_solo", out=tmp_path, module=module, settings=settings, **usual)
    states = positions(1)[4]
    probabilities, values = agents.load(f"{tmp_path}:module={module}").predict(
        states.observations, states.masks
    )
    assert np.array_equal(probabilities > 0, states.masks) and np.isfinite(values).all()
