"""`meadowgym bench`: what it counts and how it reports. No test here judges a speed."""

import json

import pytest
from click.testing import CliRunner
from PIL import Image
from support import DATA

from meadowgym import envs
from meadowgym.benchmarks.throughput import ours, peers, processes, report, scaling, sections, timing
from meadowgym.benchmarks.throughput.ours import DANDELIONS, SOUR_SOLO, TABLES
from meadowgym.benchmarks.throughput.plot import save_plot
from meadowgym.benchmarks.throughput.timing import Effort, Lap, Workload
from meadowgym.cli import meadowgym
from meadowgym.cli.commands import bench

SLIGHT = Effort(rounds=2, seconds=0, most_games=8)
SAMPLE = json.loads((DATA / "formats" / "bench-1.json").read_text())
TITLES = [table.title for table in TABLES]


@pytest.fixture
def without_peers(monkeypatch):
    monkeypatch.setattr(peers, "installed", lambda peer: peer == "MaskablePPO")
    monkeypatch.setattr(report, "QUICK", SLIGHT)


def run(*words):
    return CliRunner().invoke(meadowgym, ["bench", *map(str, words)], catch_exceptions=False)


def scripted(name, rates, log):
    """A workload whose laps take a second each, at these rates."""
    laps = iter(rates)
    return Workload(name, "steps/s", lambda: log.append(name) or Lap(next(laps), 1))


def test_rivals_are_warmed_then_sampled_in_turn_and_compared_round_by_round():
    log = []
    peer, mine = scripted("peer", [1, 10, 30, 20], log), scripted("mine", [1, 90, 1000, 100], log)
    first, second = (figure.plain() for figure in timing.contest(peer, [mine], Effort(3, 0.5, 8)))
    assert log == ["peer", "mine"] * 4
    assert (first["samples"], first["ratio"]) == ([10, 30, 20], None)
    assert [second[key] for key in ("median", "low", "high", "baseline", "ratio")] == [
        100,
        90,
        1000,
        "peer",
        9,
    ]


def test_a_sample_takes_laps_until_its_time_is_up():
    (figure,) = timing.interleave([scripted("mine", [0, 10, 20, 60], [])], Effort(1, 2.5, 8))
    assert figure.samples == [30]


def test_the_best_batch_size_is_found_within_the_limit():
    rates = {2: 5, 4: 9, 8: 7}
    best = timing.at_best_size(lambda size: scripted(size, [rates[size]] * 3, []), (2, 4, 16, 32), SLIGHT)
    assert best.name == 4


@pytest.fixture
def batch_steps(monkeypatch):
    """The result of every batch step."""
    results, step = [], envs.Batch.step
    monkeypatch.setattr(envs.Batch, "step", lambda *args: results.append(step(*args)) or results[-1])
    return results


def test_a_batched_lap_is_a_whole_game_and_counts_each_step_once(batch_steps):
    assert (
        ours.batched(DANDELIONS, 5, threads=1, mode=", copy=True").lap().amount
        == 5 * len(batch_steps)
        == 5 * 22
    )
    assert batch_steps[-1].terminated.all()


def test_skilled_play_is_replayed_move_for_move(batch_steps):
    workload = ours.skilled(SOUR_SOLO, "greedy", 8, threads=1)
    rehearsed = len(batch_steps)
    assert workload.lap().amount == 8 * rehearsed
    assert batch_steps[-1].scores.tolist() == batch_steps[rehearsed - 1].scores.tolist()
    assert workload.details["mean_score"] > 20


def test_the_aec_loop_counts_moves_only():
    assert ours.aec(DANDELIONS).lap().amount == 10 * 22


def test_memory_grows_in_proportion():
    figures = list(scaling.by_batch_size(SOUR_SOLO, 1, SLIGHT._replace(most_games=512)))
    assert [figure.details["batch"] for figure in figures] == [1, 8, 64, 512]
    game = SOUR_SOLO.game()
    arrays = 2 * game.template.itemsize + game.layout.size + game.num_actions
    assert arrays < figures[-1].details["bytes_a_game"] < 1.05 * arrays


def test_a_quick_run_without_peers_measures_us_and_says_what_is_missing(without_peers, tmp_path):
    measured = json.loads(run("--quick", "--json", "--plot", tmp_path / "speed.png").stdout)
    assert list(measured["sections"]) == ["batched", "playouts", "search", "aec"]
    assert measured.keys() == SAMPLE.keys()
    for name, section in measured["sections"].items():
        known = [figure for figure in SAMPLE["sections"][name]["figures"] if figure["baseline"]]
        for figure, sample in zip(section["figures"][: len(known)], known, strict=True):
            assert (figure.keys(), figure["details"].keys()) == (sample.keys(), sample["details"].keys())
            assert (figure["name"], figure["ratio"]) == (sample["name"], None)
            assert 0 < figure["low"] <= figure["median"] <= figure["high"]
    assert "Not installed, so not measured: OpenSpiel, PettingZoo classic, Pgx." in report.text(measured)
    assert Image.open(tmp_path / "speed.png").width > 1000


def test_sections_can_be_picked(without_peers):
    printed = run("threads", "--quick").stdout
    assert printed.count("2 threads") == len(TABLES)
    assert "Batched" not in printed


def test_ppo_reports_the_envs_share(without_peers, monkeypatch):
    monkeypatch.setattr(sections, "TABLES", [DANDELIONS])
    free, rate, share = sections.SECTIONS["ppo"].measure(SLIGHT._replace(rounds=1))
    assert (free.details, share.unit, len(share.samples)) == (rate.details, "%", 1)
    assert 0 < share.median < 100


@pytest.mark.skipif(not peers.installed("PettingZoo classic"), reason="it comes with the bench extra")
@pytest.mark.parametrize(("opponent", "discs"), [(False, 1), (True, 2)])
def test_the_ppo_peers_step_is_a_move_and_any_reply(opponent, discs):
    from meadowgym.benchmarks.throughput.learning import _ConnectFour

    env = _ConnectFour(opponent)
    env.reset(seed=0)
    assert env.step(3)[0].sum() == discs


def test_startup_times_a_new_process_for_each_sample(without_peers, monkeypatch):
    seconds = iter(range(100))
    monkeypatch.setattr(processes, "seconds_to_run", lambda code, variables: next(seconds))
    figures = sections.SECTIONS["startup"].measure(SLIGHT)
    assert {figure.name: figure.samples for figure in figures} == dict(
        zip(TITLES, ([3, 6], [4, 7], [5, 8]), strict=True)
    )


def test_the_first_step_compiles_only_the_game_in_use(tmp_path):
    assert processes.seconds_to_run(processes.ours(DANDELIONS), {"MEADOWGYM_CACHE_DIR": str(tmp_path)}) > 0
    entries = " ".join(path.name for path in tmp_path.iterdir())
    assert entries.count("step_rows") == 1
    assert "dandelions" in entries
    assert "meadows" not in entries


def test_a_failed_process_is_not_a_figure():
    with pytest.raises(ChildProcessError, match="status 1: KeyError: 3"):
        processes.seconds_to_run("{}[3]", {})


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["batch"], "a section must be one of batched, playouts,"),
        (["--plot", "speed.gif"], "file type must be one of .png"),
        (["--plot", DATA / "formats" / "bench-1.json" / "speed.png"], "bench-1.json"),
    ],
)
def test_bad_input_is_refused_before_any_work(words, message, monkeypatch):
    monkeypatch.setattr(report, "FULL", None)  # so that a failure here cannot start the whole benchmark
    result = run(*words)
    assert result.exit_code == 1
    assert message in result.stderr
    assert "measuring" not in result.stderr


def test_the_help_names_every_section():
    assert all(name in bench.command.help for name in sections.SECTIONS)


def test_a_full_report_is_written_and_drawn(tmp_path):
    text = report.text(SAMPLE)
    assert SAMPLE["sections"].keys() <= sections.SECTIONS.keys()
    for section in SAMPLE["sections"].values():
        assert all(figure["name"] in text for figure in section["figures"])
    assert "No peer has these games" in text
    save_plot(SAMPLE, tmp_path / "speed.svg")
    assert "Pgx connect four" in (tmp_path / "speed.svg").read_text()


@pytest.mark.parametrize(
    ("value", "unit", "written"),
    [
        (41_349_000, "steps/s", "41.3M"),
        (999_900, "steps/s", "1.00M"),
        (160_000, "steps/s", "160k"),
        (0.5, "s", "0.50"),
    ],
)
def test_amounts_have_three_digits(value, unit, written):
    assert report.amount(value, unit) == written


@pytest.mark.parametrize(
    ("peer", "make", "least", "most"),
    [
        ("Pgx", lambda: peers.pgx_batched(4), 4 * 21, 4 * 21),
        ("OpenSpiel", peers.open_spiel_rollouts, 20_000, 23_000),  # random connect four takes 21.3 moves
        ("OpenSpiel", peers.open_spiel_search, ours.SEARCH_BUDGET, ours.SEARCH_BUDGET),
        ("PettingZoo classic", peers.pettingzoo_aec, 200, 242),
    ],
    ids=["pgx", "rollouts", "search", "aec"],
)
def test_an_installed_peer_does_the_work_that_is_counted(peer, make, least, most):
    if not peers.installed(peer):
        pytest.skip(f"{peer} comes with the bench extra")
    assert least <= make().lap().amount <= most
