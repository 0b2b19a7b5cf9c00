import pytest
from chat_server import ChatServer

from meadowgym.agents.llm import calls


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setattr(calls, "FIRST_WAIT", 0.001)
    monkeypatch.setenv("MEADOWGYM_ANSWERS_DIR", str(tmp_path / "answers"))
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.chdir(tmp_path)
    with ChatServer() as running:
        yield running
