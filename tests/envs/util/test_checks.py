from meadowgym.envs.util import checks


def test_a_containers_limit_counts_as_the_machines_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(checks, "_CONTAINER_LIMITS", [tmp_path / "missing", limit := tmp_path / "memory.max"])
    limit.write_text("max\n")
    assert checks.machine_memory.__wrapped__() > 2**20
    limit.write_text(f"{2**20}\n")
    assert checks.machine_memory.__wrapped__() == 2**20
