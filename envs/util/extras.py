"""One clear line when an optional dependency is missing."""

from importlib.util import find_spec

_MODULES = {
    "plots": ("matplotlib", "PIL"),
    "train": ("torch", "stable_baselines3", "sb3_contrib", "tensorboard", "matplotlib"),
    "web": ("fastapi", "uvicorn"),
    "llm": ("openai",),
    "ray": ("ray",),
    "openspiel": ("pyspiel",),
    "bench": ("pgx", "pyspiel", "pygame", "sb3_contrib"),
}


class MissingExtraError(ImportError):
    pass


def require(extra: str, *only: str) -> None:
    """Demand all the modules of an extra, or `only` some of them."""
    for module in only or _MODULES[extra]:
        if find_spec(module) is None:
            raise MissingExtraError(
                f"this needs the {extra} extra ({module} is missing): "
                f'run pip install ".[{extra}]" in a clone of MeadowGym'
            )
