import sys

import pytest

from modeling_iwrkd.cli.progress import Progress


@pytest.mark.parametrize("is_terminal", [True, False])
def test_only_a_terminal_gets_a_bar(capsys, monkeypatch, is_terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setattr("tqdm.std.time", iter(range(0, 1000, 5)).__next__)
    bar = Progress(0)
    bar.name("file 1 of 2")
    bar.add(1200)
    bar.close()
    assert ("file 1 of 2: 1.20k words" in capsys.readouterr().err) == is_terminal
