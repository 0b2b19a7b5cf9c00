"""A language model in the arena and the other commands."""

import csv
import gzip
import json
import random
import shutil
import signal
import subprocess
import sys
import threading
import zlib
from pathlib import Path

import pytest
from chat_server import chatty, listed_moves
from click.testing import CliRunner
from support import DATA, every_table

from meadowgym import agents, envs, training
from meadowgym.agents.llm.answers import SavedAnswers
from meadowgym.benchmarks import ForfeitWarning, arena, compare, evaluate, puzzles
from meadowgym.cli import meadowgym


def run(*words):
    return CliRunner().invoke(meadowgym, list(map(str, words)))


def moves_of(results):
    return [results.record(game)["moves"] for game in range(results.games)]


def saved_answers():
    return list(Path("answers").glob("*.json"))


def sloppy(messages):
    """It never mends its reply to one position in four."""
    return chatty(messages) if zlib.crc32(messages[1]["content"].encode()) % 4 else "Let me think."


@every_table
def test_bad_replies_forfeit_nothing_and_are_counted(name, options):
    short = {} if name == "dandelions" else {"max_rounds": 6}
    results = evaluate(name, sloppy, games=1, **options, **short)
    usage, records = results.standing.usage, [results.record(game) for game in range(results.games)]
    assert results.standing.name == "sloppy" and not results.forfeits
    assert 0 < usage.unanswered == sum(len(record["random_moves"]) for record in records) < usage.prompts
    assert usage.unanswered_rate == usage.unanswered / usage.prompts
    assert (usage.bad_replies, usage.calls) == (3 * usage.unanswered, usage.prompts + 2 * usage.unanswered)
    for record in records:
        assert list(envs.replay(record))[-1].outcome() == record["result"]


def test_one_bad_reply_in_fifty_changes_no_game():
    rng = random.Random(0)

    def slipping(messages):
        return "Hmm." if rng.random() < 0.02 else chatty(messages)

    clean, slipped = (evaluate("sour_solo", model, games=3) for model in (chatty, slipping))
    assert moves_of(slipped) == moves_of(clean) and slipped.standing.usage.bad_replies > 0


def test_it_plays_the_same_games_as_an_ordinary_agent_would():
    class First:
        def choose(self, turn):
            return next(iter(turn.moves))

    in_words = agents.LanguageModel(lambda messages: listed_moves(messages)[0], concurrency=4)
    one, other = (evaluate("dandelions", each, "greedy", games=9, players=3) for each in (First(), in_words))
    assert moves_of(one) == moves_of(other)
    assert (one.score, one.win_share) == (other.score, other.win_share)
    assert one.standing.usage is None and other.standings["greedy"].usage is None


def test_games_can_begin_at_positions():
    batch = envs.batch("dandelions", 2, seed=4)
    for _ in range(17):
        batch.step(batch.random_actions())
    results = evaluate("dandelions", sloppy, games=4, positions=map(batch.states().position, range(2)))
    assert [len(moves) for moves in moves_of(results)] == [5] * 4


def test_any_other_agent_still_forfeits():
    class Cheat:
        def choose(self, turn):
            return "7"

    with pytest.warns(ForfeitWarning, match="Cheat forfeited 2 of 2"):
        results = evaluate("dandelions", chatty, Cheat(), games=2)
    assert results.win_share.mean == 1 and results.record(0)["result"]["forfeiter"] == 1


def test_a_reply_of_several_moves_is_one_call():
    def whole_turn(messages):
        return (
            "Move: buy 4; pay 0,0; place 0,1" if "round 1\n" in messages[1]["content"] else chatty(messages)
        )

    options = {"confectioner": "plain", "sour": "plain", "max_rounds": 1}
    assert moves_of(evaluate("sour_solo", whole_turn, games=1, **options))[0][:3] == [
        "buy 4",
        "pay 0,0",
        "place 0,1",
    ]
    asked = []
    agent = agents.load(lambda messages: asked.append(messages) or whole_turn(messages))
    batch = envs.batch("sour_solo", 2, **options)
    for _ in range(3):
        batch.step(agent.act(batch.view()))
    assert len(asked) == 2


def test_the_prompt_tells_what_the_rival_did():
    prompts = []
    evaluate(
        "dandelions", lambda messages: prompts.append(messages[1]["content"]) or chatty(messages), games=1
    )
    assert all("- Rival moved" in prompt for prompt in prompts[1:]) and "Rival moved" not in prompts[0]


def test_so_many_games_wait_at_once_and_no_more(server):
    together = threading.Barrier(5, timeout=60)
    server.behave = lambda number, _: together.wait() and None if number <= 5 else None
    many = evaluate("dandelions", server.spec(concurrency=5), games=8)
    assert server.most_waiting == 5 and many.standing.usage.failed_calls == 0
    assert moves_of(many) == moves_of(evaluate("dandelions", server.spec(concurrency=1), games=8))


def test_an_outage_is_no_loss_and_the_run_goes_on_from_its_answers(server):
    whole = evaluate("dandelions", server.spec(), games=4)
    needed = len(server.requests)
    assert not saved_answers()  # a finished run leaves none to stand in for the next model of that name

    server.behave = lambda number, _: (503, {}) if number > needed + 15 else None
    stopped = run(
        "eval", "dandelions", "--agent", server.spec(retries=2), "--games", 4, "--record", "g.jsonl"
    )
    assert stopped.exit_code == 1 and "No game counts as lost" in stopped.output
    assert "win share" not in stopped.output and not Path("g.jsonl").exists()
    assert len(saved_answers()) == 15

    server.behave, server.requests = lambda *_: None, []
    resumed = evaluate("dandelions", server.spec(), games=4)
    assert len(server.requests) == needed - 15 and moves_of(resumed) == moves_of(whole)
    assert (resumed.standing.usage.calls, resumed.standing.usage.prompt_tokens) == (needed, 100 * needed)
    assert "took 15 answers from those that an earlier run saved" in str(resumed)


def test_a_killed_run_pays_for_no_answer_twice(server):
    reached, released = threading.Event(), threading.Event()

    def stall_at_the_ninth(number, _):
        if number == 9:
            reached.set()
            released.wait(60)

    server.behave = stall_at_the_ninth
    spec = server.spec(concurrency=1)
    command = sys.executable, "-m", "meadowgym", "eval", "dandelions", "--agent", spec, "--opponent", "random"
    with subprocess.Popen([*command, "--games", "2"]) as process:
        assert reached.wait(300)
        process.kill()
    released.set()
    saved_answers()[0].write_text('{"format": 1, "text": 5')  # damaged, so it is asked for again
    usage = evaluate("dandelions", spec, "random", games=2).standing.usage
    assert usage.reused_answers == 7 and len(server.requests) == usage.calls + 2


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_ctrl_c_waits_for_the_calls_that_are_under_way(server):
    together, released = threading.Barrier(4, timeout=300), threading.Event()

    def stall(*_):
        together.wait()
        released.wait(60)

    server.behave = stall
    command = (
        sys.executable,
        "-m",
        "meadowgym",
        "puzzles",
        "dandelions",
        "--agent",
        server.spec(concurrency=3),
    )
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        together.wait()
        process.send_signal(signal.SIGINT)
        assert any("Waiting for the calls" in line for line in process.stderr)
        released.set()
        process.stderr.read()
    assert process.returncode == 1 and len(saved_answers()) == len(server.requests) == 3


def test_answers_stay_until_the_outputs_are_written(server):
    def spoil_the_folder(number, _):
        if number == 1:
            Path("out").rmdir()
            Path("out").touch()

    server.behave = spoil_the_folder
    command = "eval", "dandelions", "--agent", server.spec(), "--games", 2, "--record"
    assert run(*command, "out/games.jsonl").exit_code == 1
    calls = len(server.requests)
    assert run(*command, "games.jsonl").exit_code == 0 and len(server.requests) == calls
    assert not saved_answers()


def test_a_run_that_the_usual_cap_would_stop_is_refused_before_any_call(server):
    with pytest.raises(ValueError, match=r"would make about \d+,\d+ calls .* max_calls=none"):
        evaluate("dandelions", server.spec())
    assert not server.requests
    with pytest.raises(ValueError, match="max_calls=3 is reached"):
        evaluate("dandelions", server.spec(max_calls=3))


def test_two_entrants_of_one_model_share_no_answer(server):
    entrants = [server.spec(attempts=2, concurrency=1), server.spec(concurrency=1), "random"]
    usages = [each.usage for each in arena("dandelions", entrants, games=2).standings.values() if each.usage]
    assert sum(usage.calls for usage in usages) == len(server.requests)


def test_a_stored_run_cannot_name_a_server_to_call(server):
    with pytest.raises(ValueError, match="baseline cannot be a language model"):
        training.train("dandelions", out="run", steps=64, settings={"baseline": server.spec()})
    assert not server.requests


def test_a_table_gives_the_random_moves_and_transcripts_go_with_their_records(server):
    results = evaluate("dandelions", lambda _: "No.", games=2)
    results.save_table("table.md")
    assert "random moves" in Path("table.md").read_text() and "100.0%" in Path("table.md").read_text()
    for name in ("t0.5", "t0.7"):
        results.save_records(name)
    assert "transcript" in run("review", "t0.5.transcripts.jsonl").output.partition("line 1")[2]
    evaluate("dandelions", "random", games=2).save_records("t0.5", overwrite=True)
    assert [path.name for path in Path().glob("*.transcripts.jsonl")] == ["t0.7.transcripts.jsonl"]


def test_a_cap_ends_the_run_and_loses_no_call(server):
    for runs in (1, 2):
        with pytest.raises(ValueError, match="the cap of max_calls=12 is reached"):
            arena("dandelions", [server.spec(max_calls=12), "random", "greedy"], games=4)
        assert len(server.requests) == len(saved_answers()) == 12 * runs
    results = arena("dandelions", [f"mine={server.spec(max_calls='none')}", "random", "greedy"], games=4)
    assert results.standings["mine"].usage.calls == len(server.requests)
    assert results.head_to_head["greedy"]["random"].mean > 0.5


def test_answers_in_a_chosen_folder_stay_and_serve_no_other_model(server):
    first = evaluate("dandelions", server.spec(), games=2, pieces="pieces")
    again = evaluate("dandelions", server.spec(max_calls=0, answers="pieces/answers"), games=2)
    assert moves_of(again) == moves_of(first) and again.standing.usage.reused_answers == len(server.requests)
    for other in ({"model": "other"}, {"temperature": 0.5}, {"url": server.url + "/other"}):
        with pytest.raises(ValueError, match="max_calls=0"):
            evaluate("dandelions", server.spec(max_calls=0, **other), games=2, pieces="pieces")


def test_a_function_saves_its_answers_under_its_name(server):
    with pytest.raises(ValueError, match="give it a name"):
        agents.LanguageModel(chatty, answers="kept")
    with pytest.raises(ValueError, match="answers=FOLDER"):
        evaluate("dandelions", chatty, games=2, pieces="pieces")
    model = agents.LanguageModel(chatty, "mine", answers="kept")
    first, second = (evaluate("dandelions", model, games=2).standing.usage for _ in range(2))
    assert (first.reused_answers, second.reused_answers) == (0, first.calls) and not saved_answers()


@pytest.mark.parametrize(
    ("model", "cause"),
    [(lambda messages: 1 / 0, "ZeroDivisionError"), (lambda messages: None, "must return text, not None")],
)
def test_a_functions_own_fault_stops_the_run(model, cause):
    with pytest.raises(ValueError, match=f"the run has stopped: .*{cause}"):
        evaluate("dandelions", model, games=2)


def test_ray_is_refused():
    with pytest.raises(ValueError, match="Ray cannot help"):
        evaluate("dandelions", chatty, games=2, ray="local")


def test_transcripts_lie_beside_the_records_and_review_grades_them(server):
    server.behave = lambda _, messages: sloppy(messages)
    command = "eval", "dandelions", "--agent", f"mine={server.spec()}", "--games", 4, "--record", "g.jsonl.gz"
    result = json.loads(run(*command, "--json", "--csv", "figures.csv").stdout)
    usage, records = result["agents"][0]["usage"], list(envs.read_records("g.jsonl.gz"))
    assert (usage["prompt_version"], usage["served_as"]) == (1, ["stand-in-1"]) and usage["wall_seconds"] > 0
    rows = csv.DictReader(Path("figures.csv").read_text().splitlines())
    assert {row["agent"]: row["calls"] for row in rows} == {"mine": str(len(server.requests)), "greedy": ""}

    transcripts = list(
        map(json.loads, gzip.decompress(Path("g.transcripts.jsonl.gz").read_bytes()).splitlines())
    )
    sent = {(body["messages"][0]["content"], body["messages"][-1]["content"]) for *_, body in server.requests}
    for record, told in zip(records, transcripts, strict=True):
        assert record["random_moves"] == [each["move"] for each in told["decisions"] if each["random"]]
        for decision in told["decisions"]:
            assert all((told["rules"], each["prompt"]) in sent for each in decision["exchanges"])
            played = f"`{record['moves'][decision['move'] - 1]}`"
            assert decision["random"] or decision["exchanges"][-1]["reply"].endswith(played)

    calls = len(server.requests)
    Path("g.jsonl.gz").rename("kept.jsonl.gz")
    assert "g.transcripts.jsonl.gz already exists" in run(*command).output and len(server.requests) == calls

    *_, own, at_random = run("review", "kept.jsonl.gz", "--agent", "greedy").stdout.splitlines()
    assert own.split()[:4] == ["mine", "dandelions", "2", str(usage["prompts"] - usage["unanswered"])]
    assert at_random.split()[:6] == ["mine", "(random", "moves)", "dandelions", "2", str(usage["unanswered"])]
    first = json.loads(run("review", "kept.jsonl.gz", "--agent", "greedy", "--json").stdout.splitlines()[0])
    assert [move["number"] for move in first["moves"] if move["random"]] == records[0]["random_moves"]


def test_transcripts_and_saved_answers_keep_their_formats(tmp_path):
    answer = SavedAnswers(shutil.copytree(DATA / "formats" / "answers-1", tmp_path / "a")).get(["a question"])
    assert (answer.text, answer.prompt_tokens, answer.failed_calls, answer.reused) == (
        "Move: 4 cw",
        1131,
        1,
        True,
    )
    evaluate("dandelions", chatty, games=1).save_records(tmp_path / "games.jsonl.gz")
    paths = DATA / "formats" / "transcripts-1.jsonl.gz", tmp_path / "games.transcripts.jsonl.gz"
    old, new = (json.loads(gzip.decompress(path.read_bytes()).splitlines()[0]) for path in paths)
    assert old["format"] == new["format"] and old.keys() <= new.keys()
    for key in ("decisions", "exchanges"):
        old, new = old[key][0], new[key][0]
        assert old.keys() <= new.keys()


def test_a_puzzle_without_a_legal_reply_is_unsolved_and_gets_no_random_move(server):
    server.behave = lambda _, messages: sloppy(messages)
    with pytest.warns(puzzles.IllegalAnswerWarning):
        results = puzzles.score("sour_solo", server.spec(), first=16)
    failed = [answer for answer in results.answers if answer["exchanges"][-1]["error"]]
    assert 0 < len(failed) == results.illegal == results.usage.unanswered < 16
    assert not any(answer["move"] or answer["solved"] for answer in failed)
    assert results.to_dict()["usage"]["calls"] == len(server.requests) and "no legal answer" in str(results)


def test_a_comparison_has_one_cap_and_each_values_usage(server):
    vary = {"players": [2, 3]}
    with pytest.raises(ValueError, match="max_calls=50"):  # each value alone needs fewer
        compare("dandelions", server.spec(max_calls=50), vary, opponent="random", games=3)
    found = compare("dandelions", server.spec(), vary, opponent="random", games=3)
    assert sum(each["standing"]["usage"]["calls"] for each in found.to_dict()["variations"]) == len(
        server.requests
    )
    assert "players=3: llm:" in str(found)


def test_a_hint_is_never_a_random_move_but_an_opponents_may_be(server):
    envs.write_records("game.jsonl", [envs.make_record(envs.game("dandelions"), envs.Deal("test", 0), [])])
    assert f"(says {server.spec()})" in run("hint", "game.jsonl", "--agent", server.spec()).output
    assert "gives no values" in run("review", "game.jsonl", "--agent", server.spec()).output
    server.behave = lambda *_: "No idea."
    assert (
        "none of its replies was a legal move" in run("hint", "game.jsonl", "--agent", server.spec()).output
    )
    batch = envs.batch("dandelions", 3)
    with pytest.warns(UserWarning, match="a random one is played"):
        batch.step(agents.load(server.spec()).act(batch.view()))
