"""Serve the text env through OpenEnv, and play a game of Dandelions as its client.

Needs openenv. Run: python examples/integrations/openenv_game.py
"""

import contextlib
import functools
import math
import socket
import threading

import uvicorn
from openenv.core import Action, Environment, GenericEnvClient, Observation, State, create_app

from meadowgym import envs

# With an adviser, a weak move is charged for at once, so rewards do not wait for the game's end.
text_env = functools.partial(envs.text, "dandelions", opponent="greedy", adviser="value")


class Reply(Action):
    text: str


class Prompt(Observation):
    text: str
    moves: list[str]
    error: str | None = None  # why the last reply was refused


class TextGame(Environment):
    """It never tells the seed, the deal or the record, from which a player could work out the rolls."""

    SUPPORTS_CONCURRENT_SESSIONS = True  # each client gets an instance, and they share nothing

    def __init__(self):
        super().__init__()
        self._env, self._state = text_env(), State()

    def _observation(self, text):
        env = self._env
        return Prompt(text=text, moves=env.moves, error=env.error, reward=env.reward, done=env.done)

    def reset(self, seed=None, episode_id=None):
        self._state = State(episode_id=episode_id)
        return self._observation(self._env.reset(seed))

    def step(self, action):
        text = self._env.play(action.text)
        self._state.step_count += 1
        return self._observation(text)

    @property
    def state(self):
        return self._state


@contextlib.contextmanager
def served():
    """The address of a server on a free port of this machine."""
    app = create_app(TextGame, Reply, Prompt, max_concurrent_envs=8)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def main(seed=7, max_replies=50):
    replies, total = [], 0.0
    # The first game compiles the rules and the agents, which may take minutes.
    with (
        served() as url,
        GenericEnvClient(url, connect_timeout_s=600, message_timeout_s=600).sync() as client,
    ):
        result = client.reset(seed=seed)
        while not result.done and len(replies) < max_replies:
            # A model would answer result.observation["text"]. The third reply here is a bad one.
            replies.append("I pass." if len(replies) == 2 else result.observation["moves"][0])
            result = client.step({"text": replies[-1]})
            total += result.reward
            print(f"{replies[-1]:8} {result.reward:+.3f}  {result.observation['error'] or ''}")
        print(result.observation["text"], client.state(), sep="\n")

    local = text_env()
    local.reset(seed)
    for reply in replies:
        local.play(reply)
    print(f"The rewards add up to {total:.3f}. Without OpenEnv, the return is {local.get_reward():.3f}.")
    if not (result.done and local.bad_replies == 1 and math.isclose(total, local.get_reward(), abs_tol=1e-6)):
        raise SystemExit("The game must end, with one reply refused and the same return as without OpenEnv.")


if __name__ == "__main__":
    main()
