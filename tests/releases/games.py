"""Seeded games through every interface, as digests of all that they return."""

from releases.comparing import demand_kept
from releases.playing import INTERFACES
from support import DATA

from meadowgym import envs

OWN_DECK = [[3 * (1 + card // 12), *((card + kind) % 3 for kind in range(4)), card % 2] for card in range(36)]
POSITIONS = {each["game"]: dict(each) for each in envs.read_positions(DATA / "formats" / "positions-1.jsonc")}
_STEPS = {"dandelions": 80, "dreadful_meadows": 450, "sour_solo": 250}  # enough for games to end
_OPTIONS = {
    "dandelions": {
        "default": {},
        "3": {"players": 3},
        "score": {"track": [3, 3, 3, 3, 3], "reward": "score"},
        "3-score": {"players": 3, "track": [1, 1, 2, 9, 20], "reward": "score"},
    },
    "dreadful_meadows": {
        "default": {},
        "3": {"players": 3},
        "4": {"players": 4},
        "score": {"confectioners": ["igor", "nina"], "cards": "cheap", "reward": "score"},
        "3-own-deck": {"confectioners": ["luna", None, "leaf"], "cards": OWN_DECK, "reward": "score"},
        "4-truncated": {"players": 4, "cards": "dear", "max_rounds": 4},
        "house-rules": {"confectioners": ["plain", "jack"], "cards": "random", "harvesters": 3},
    },
    "sour_solo": {
        "default": {},
        "jack": {"confectioner": "igor", "sour": "jack", "cards": "cheap", "reward": "win", "target": 5},
        "nina": {"confectioner": "jack", "sour": "nina", "sour_nina_harvesters": "yours"},
        "igor": {"confectioner": "leaf", "sour": "igor", "cards": "dear", "max_rounds": 9},
        "luna": {"confectioner": "nina", "sour": "luna", "cards": "blank"},
        "leaf": {"confectioner": "luna", "sour": "leaf", "sour_leaf_penalty": 3},
        "random-decks": {"cards": "random"},
        "house-rules": {"sour": "plain", "harvesters": 9, "sour_set": 3, "awards": [5, 10, 15]},
    },
}


def table(game, options, **more):
    return {"game": game, "env": f"meadowgym/{game}-v0", "options": options, "seed": 7} | more


def _cases():
    for game, variants in _OPTIONS.items():
        steps = _STEPS[game]
        plays = [{"interface": "game", "steps": 5}, {"interface": "view", "steps": 2}]
        plays += [{"interface": name, "steps": 2 * steps} for name in ("batch", "aec")]  # a step is one move
        plays += [{"interface": name, "steps": steps} for name in ("single", "vector", "sb3")]
        for name, options in variants.items():
            yield f"{game}-{name}", table(game, options, plays=plays)

        last_seat = {"seat": 0 if game == "sour_solo" else 1, "split": "test"}
        arguments = [
            ("states", {}),
            ("batch", {"autoreset": False, "copy": False, "split": "validation"}),
            ("aec", {"split": "test"}),
            ("single", last_seat),
            ("vector", {"autoreset_mode": "SameStep"}),
            ("vector", {"autoreset_mode": "Disabled"} | last_seat),
            ("sb3", last_seat),
            ("vector", {"observation": "float32", "infos": "numeric"}),
        ]
        plays = [{"interface": name, "steps": steps, "arguments": given} for name, given in arguments]
        yield f"{game}-arguments", table(game, {}, plays=plays, seed=2**40 + 1)

        plays = [{"interface": name, "steps": 12} for name in ("single", "vector", "sb3")]
        yield f"{game}-forfeit", table(game, {}, plays=plays, forfeit_step=5)

        plays = [{"interface": name, "steps": 30} for name in ("single", "vector", "sb3", "tokens", "text")]
        plays += [{"interface": "vector", "steps": 30, "arguments": {"observation": "raw"}}]
        yield f"{game}-default-forms", table(game, {}, plays=plays, defaults=True)

        plays = [{"interface": name, "steps": steps} for name in ("batch", "aec", "single", "vector", "sb3")]
        plays += [{"interface": "text", "steps": 30}]
        yield f"{game}-position", table(game, {}, plays=plays, defaults=True, position=POSITIONS[game])


CASES = dict(_cases())


def _digests(case, play):
    kind = INTERFACES[play["interface"]]
    interface = kind(kind.make(case, **case["options"], **play.get("arguments", {})), case)
    interface.start()
    return interface.play(range(play["steps"]))


def freeze(case):
    return {
        f"{number} {play['interface']}": _digests(case, play) for number, play in enumerate(case["plays"])
    }


def check(case, stored):
    demand_kept(stored, freeze(case))
