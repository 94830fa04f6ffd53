import os
import shutil
import threading
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from toy import as_conllu, toy_rows, without_trees

from modeling_iwrkd import load_parser
from modeling_iwrkd.editor.server import Server
from modeling_iwrkd.editor.session import Session, Setup
from modeling_iwrkd.editor.store import Store
from modeling_iwrkd.editor.word_list import WordList
from modeling_iwrkd.formats.conllu.reader import read_conllu

WORDS_ALONE = as_conllu(row | {"upos": [None] * len(row["words"])} for row in without_trees(toy_rows(3)))


class Desk:
    """An editor without its server. It makes the calls that the page would."""

    def __init__(self, path, session):
        self.path, self.session, self.calls = path, session, session.calls()

    def call(self, name, tab="one", **given):
        return self.calls[name](tab, **given)

    def shown(self, place=0):
        return self.call("sentence", place=place)["sentence"]

    def change(self, action, word=1, value=None, *, place=0, seen=None, **given):
        seen = seen or self.shown(place)
        return self.call(
            "change", key=seen["key"], guesses=seen["guesses"], action=action, word=word, value=value, **given
        )

    def saved(self, place=0):
        return read_conllu(self.path)[place]


@pytest.fixture
def desk(tmp_path, trained, parser, monkeypatch):
    """Opens an editor on a file with this content: by default, sentences that have only their words."""
    loaded = {str(trained): parser}
    monkeypatch.setattr(
        "modeling_iwrkd.editor.session.load_parser", lambda name, backend: loaded.get(name) or load_parser(name)
    )

    with ExitStack() as stack:

        def opened(content=WORDS_ALONE, *, name="trees.conllu", lexicon=None, **setup):
            path = tmp_path / name
            if content is not None:
                path.write_bytes(content.encode() if isinstance(content, str) else content)
            words = WordList(lexicon and str(lexicon), tmp_path / "trees-words.tsv")
            return Desk(
                path, stack.enter_context(Session(Store(path), words, Setup(**{"model": str(trained)} | setup)))
            )

        yield opened


@pytest.fixture
def serve():
    """Serves a desk on a free port."""
    with ExitStack() as stack:

        def started(desk):
            server = stack.enter_context(Server())
            thread = threading.Thread(target=server.run, args=(desk.calls,))
            thread.start()
            stop = lambda: (server.stop(), thread.join())  # noqa: E731
            stack.callback(stop)
            return SimpleNamespace(address=server.address, stop=stop)

        yield started


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session, since Playwright keeps an event loop running in this thread."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None and not os.environ.get("CI"):
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        assert chromium, "chromium is not on PATH"
        yield (opened := playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"]))
        opened.close()


@pytest.fixture
def visit(browser, serve):
    """Opens a desk's page in a new tab. No test may see an error in a script, or a request to anywhere else."""
    context, faults, servers = browser.new_context(viewport={"width": 1024, "height": 768}), [], {}
    context.on("weberror", lambda error: faults.append(error.error))

    def visited(desk):
        server = servers[desk] = servers.get(desk) or serve(desk)
        page = context.new_page()
        page.on("request", lambda request: request.url.startswith(server.address) or faults.append(request.url))
        page.goto(server.address)
        page.wait_for_selector(".word")
        page.stop_server = server.stop
        return page

    yield visited
    context.close()
    assert faults == []
