import pytest
from support.ankiconnect import AnkiConnectStandIn
from support.sync_user import AnkiApplication, SyncUser


@pytest.fixture(params=["new", "old"])
def server(request, learner, monkeypatch):
    monkeypatch.delenv("ANKICONNECT_API_KEY", raising=False)
    stand_in = AnkiConnectStandIn(learner.col, request.param)
    yield stand_in
    stand_in.stop_server()


@pytest.fixture
def anki(learner, server):
    return AnkiApplication(learner)


@pytest.fixture
def user(author, server):
    return SyncUser(author, server.url)


@pytest.fixture
def synced_notes(user, anki):
    """Two notes that are synced and reviewed once."""
    user.write_file("---\ndeck: Bio\n---\n\nQ: Largest artery?\nA: aorta\n\nQ: Smallest bone?\nA: stapes\n")
    user.run_sync()
    anki.review_cards()
