"""Every game and version, declared once. A part is "module" or "module:name", imported when it is used."""

import gymnasium
import pettingzoo

TITLES: dict[str, str] = {}  # of the declared games, by name
PARTS: dict[tuple[str, str], str] = {}  # by the names of the game and the part


def split_version(name: str) -> tuple[str, int]:
    """Version 0 of a game has its plain name. Later ones are NAME-v1, and so on."""
    base, _, version = name.partition("-v")
    return base, int(version or 0)


def env_id(name: str) -> str:
    return "meadowgym/{}-v{}".format(*split_version(name))


def supply(game: str, **parts: str | None) -> None:
    """Say where some of a game's parts are. The layers above `envs` call this for their own."""
    PARTS.update({(game, part): place for part, place in parts.items() if place})


def declare(
    name: str,
    title: str,
    *,
    rules: str,
    options: str | None = None,
    events: str | None = None,
    dealer: str | None = None,
    narration: str | None = None,
    picture: str | None = None,
    invariants: str | None = None,
    positions: str | None = None,
    words: str | None = None,
) -> None:
    """Add a game, whose `rules` are its `Game` class, and give its env id to Gymnasium and PettingZoo."""
    if name in TITLES:
        raise ValueError(f"the game {name} is declared twice")
    TITLES[name] = title
    supply(name, rules=rules, options=options, events=events, invariants=invariants)
    supply(name, dealer=dealer, narration=narration, picture=picture, positions=positions, words=words)
    adapters, arguments = "meadowgym.envs.adapters", {"game": name}
    if hasattr(pettingzoo, "register"):  # from PettingZoo 1.27; `envs.aec` needs no registry
        pettingzoo.register("aec", env_id(name), entry_point=f"{adapters}.aec:MeadowAECEnv", kwargs=arguments)
    gymnasium.register(
        env_id(name),
        entry_point=f"{adapters}.gym_env:MeadowEnv",
        vector_entry_point=f"{adapters}.gym_vector:MeadowVectorEnv",
        kwargs=arguments,
        # The env makes these checks itself, and the wrappers would hide `action_masks`.
        order_enforce=False,
        disable_env_checker=True,
    )


_DANDELIONS, _MEADOWS = "meadowgym.envs.dandelions", "meadowgym.envs.dreadful_meadows"
_MEADOWS_PARTS = {
    "events": f"{_MEADOWS}.events",
    "dealer": f"{_MEADOWS}.dealer",
    "narration": f"{_MEADOWS}.narration",
    "picture": f"{_MEADOWS}.picture",
    "invariants": f"{_MEADOWS}.invariants",
    "positions": f"{_MEADOWS}.positions",
    "words": f"{_MEADOWS}.words",
}

declare(
    "dandelions",
    "Dandelions",
    rules=f"{_DANDELIONS}.game:Dandelions",
    options=f"{_DANDELIONS}:OPTIONS",
    events=f"{_DANDELIONS}.events",
    dealer=f"{_DANDELIONS}.dealer",
    narration=f"{_DANDELIONS}.narration",
    picture=f"{_DANDELIONS}.picture",
    invariants=f"{_DANDELIONS}.invariants",
    positions=f"{_DANDELIONS}.positions",
    words=f"{_DANDELIONS}.words",
)
declare(
    "dreadful_meadows",
    "Dreadful Meadows",
    rules=f"{_MEADOWS}.game:DreadfulMeadows",
    options=f"{_MEADOWS}:TABLE_OPTIONS",
    **_MEADOWS_PARTS,
)
declare(
    "sour_solo",
    "Sour Solo",
    rules=f"{_MEADOWS}.game:SourSolo",
    options=f"{_MEADOWS}:SOLO_OPTIONS",
    **_MEADOWS_PARTS,
)
