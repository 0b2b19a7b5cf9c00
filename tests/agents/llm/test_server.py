"""The agent `llm` and its server: what is sent, what is tried again, and where the key may go."""

import copy
import pickle
import threading
import traceback

import pytest
from chat_server import chatty, completion
from click.testing import CliRunner

from meadowgym import agents, envs
from meadowgym.agents.llm import calls
from meadowgym.benchmarks import evaluate
from meadowgym.cli import meadowgym

KEY = "sk-a-secret-of-some-length"


def view(game="dandelions", games=1):
    return envs.batch(game, games, seed=1).view()


def test_it_sends_only_what_was_given(server):
    agents.load(server.spec(model="007")).act(view())
    agents.load(server.spec(temperature=0, max_tokens=50, reasoning_effort="none")).act(view())
    (path, _, plain), (_, _, tuned) = server.requests
    assert path == "/v1/chat/completions"
    assert [message["role"] for message in plain.pop("messages")] == ["system", "user"]
    assert plain == {"model": "007"}
    assert (tuned["temperature"], tuned["max_tokens"], tuned["reasoning_effort"]) == (0, 50, "none")


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("llm", "needs a model and its server"),
        ("llm:model=m", "needs a model and its server"),
        ("llm:model=m,url=127.0.0.1:8000", "must be the server's address"),
        ("llm:model=m,url=http://127.0.0.1:port/v1", "must be the server's address"),
        ("llm:model=m,url=URL/chat/completions", "must stop before /chat/completions"),
        (f"llm:model=m,url=http://me:{KEY}@127.0.0.1/v1", "may hold no password"),
        (f"llm:model=m,url=URL?key={KEY}", "may hold no password"),
        (f"llm:model=m,url=URL,api_key={KEY}", "no option 'api_key'"),
        (f"llm:model=m,url=URL,key_env={KEY}", "an environment variable that is set"),
        ("llm:model=m,url=URL,concurrency=0", "concurrency must be"),
        ("llm:model=m,url=URL,temperature=hot", "temperature must be"),
    ],
)
def test_a_wrong_spec_is_refused_before_any_call(server, monkeypatch, spec, cause):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)  # there is no default address
    with pytest.raises(ValueError, match=cause) as refused:
        evaluate("dandelions", spec.replace("URL", server.url), games=2)
    assert KEY not in str(refused.value) and not server.requests


def test_openais_key_goes_to_no_stranger(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", "org-mine")
    monkeypatch.setenv("THEIR_KEY", "their-own-key\n")
    agents.load(server.spec()).act(view())
    monkeypatch.setattr("meadowgym.agents.llm.server._HOSTS_FOR_USUAL_KEY", ())  # loopback is now a stranger
    agents.load(server.spec()).act(view())
    agents.load(server.spec(key_env="THEIR_KEY")).act(view())
    sent = [headers["Authorization"] for _, headers, _ in server.requests]
    assert sent == [f"Bearer {KEY}", "Bearer none", "Bearer their-own-key"]
    assert not any("org-mine" in str(headers) for _, headers, _ in server.requests)


def test_the_key_is_written_nowhere_even_if_the_server_repeats_it(server, monkeypatch, tmp_path, caplog):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.behave = lambda number, messages: (
        (503, {"error": {"message": f"{KEY} is busy"}}) if number == 1 else f"{KEY}\n{chatty(messages)}"
    )
    outputs = "--record", "games.jsonl", "--csv", "figures.csv", "--pieces", "pieces", "--json"
    result = CliRunner().invoke(
        meadowgym, ["eval", "dandelions", "--agent", server.spec(), "--games", "2", *outputs]
    )
    written = [path.read_text() for path in tmp_path.rglob("*") if path.is_file()]
    assert result.exit_code == 0 and len(written) > 10 and "[key] is busy" in caplog.text
    assert KEY not in "".join([result.output, caplog.text, *written])

    agent = agents.load(server.spec())
    agent.act(view())
    assert KEY.encode() not in pickle.dumps(agent) and copy.deepcopy(agent).act(view()) == agent.act(view())
    server.behave = lambda *_: (401, {"error": {"message": f"Incorrect API key provided: {KEY}"}})
    with pytest.raises(ValueError, match=r"status 401: 'Incorrect API key provided: \[key\]'") as refused:
        agent.act(view())
    assert KEY not in "".join(traceback.format_exception(refused.value))


@pytest.mark.parametrize(
    "failure",
    [
        (429, {"error": {"message": "slow down"}}),
        (429, {}, ("Retry-After", "Wed, 21 Oct 2015 07:28:00 GMT")),
        (429, {}, ("Retry-After", "nan")),
        (500, b"<html>Bad gateway</html>"),
        (200, b'{"choices": [{"mess'),
        (200, {"error": {"message": "the provider is down"}}),
        (200, {"choices": []}),
        (200, [1]),
        completion("Move: 1", "error"),
    ],
)
def test_a_failed_call_is_tried_again_and_is_no_bad_reply(server, failure):
    server.behave = lambda number, _: failure if number <= 2 else None
    usage = evaluate("dandelions", server.spec(concurrency=1), games=1).standing.usage
    assert (usage.failed_calls, usage.bad_replies, usage.calls) == (2, 0, len(server.requests))


def test_a_stalled_call_is_given_up(server):
    released = threading.Event()
    server.behave = lambda number, _: released.wait(60) and None if number == 1 else None
    try:
        agents.load(server.spec(timeout=0.3, retries=20)).act(view())
    finally:
        released.set()
    assert len(server.requests) >= 2


def test_the_waits_double_and_heed_the_server(server, monkeypatch):
    waits = []
    monkeypatch.setattr(calls, "FIRST_WAIT", 1)
    monkeypatch.setattr(calls, "_pause", waits.append)
    asked = {4: "30", 5: "86400"}
    server.behave = lambda number, _: (503, {}, ("Retry-After", asked.get(number, "0")))
    with pytest.raises(ValueError, match=r"status 503.*tried 6 times"):
        agents.load(server.spec(retries=5)).act(view())
    assert all(low <= wait <= 1.25 * low for wait, low in zip(waits, (1, 2, 4), strict=False))
    assert waits[3:] == [30, calls.LONGEST_WAIT]


@pytest.mark.parametrize(
    ("status", "hint"), [(400, "too long"), (401, "No key was sent"), (404, "must end in /v1")]
)
def test_a_call_that_can_never_work_stops_at_once(server, status, hint):
    server.behave = lambda *_: (status, {"error": {"message": "too long"}})
    with pytest.raises(ValueError, match=hint):
        evaluate("dandelions", server.spec(concurrency=1), games=2)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (completion(None, refusal="I cannot help with that."), "is empty"),
        (completion(None, "content_filter"), "is empty"),
        (completion("Move: 1", "length"), "was cut off"),
        (completion("I would rather not \ud83d"), "does not clearly end in a move"),
        (completion("so " * 100_000), "the limit is 262,144"),
    ],
)
def test_a_refusal_is_a_bad_reply_and_is_answered_with_the_reason(server, answer, reason):
    server.behave = lambda number, _: answer if number == 1 else None
    results = evaluate("dandelions", server.spec(concurrency=1), games=1)
    usage, (*_, said, objection) = results.standing.usage, server.requests[1][2]["messages"]
    assert (usage.bad_replies, usage.unanswered, usage.failed_calls) == (1, 0, 0)
    assert reason in objection["content"] and 0 < len(said["content"]) <= 2000
    results.save_records("games.jsonl")


def test_content_in_parts_is_read_and_missing_counts_are_not_zero(server):
    def in_parts(_, messages):
        return 200, {"choices": [{"message": {"content": [{"type": "text", "text": chatty(messages)}]}}]}

    server.behave = in_parts
    results = evaluate("dandelions", server.spec(), games=1)
    assert (results.standing.usage.bad_replies, results.standing.usage.prompt_tokens) == (0, None)
    assert "not given" in str(results)
