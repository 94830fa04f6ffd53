import gzip
import signal
import subprocess
import sys

import pytest
from support import COMMAND, arcs_of, assert_valid_trees, run_process, word_rows
from toy import as_conllu, toy_rows

from modeling_iwrkd.formats.inputs import read_input

posix_only = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and signals")


def limited(name, value):
    import resource

    return lambda: resource.setrlimit(getattr(resource, name), (value, value))


def one_sentence(size):
    return "".join(f"{number}\tword{number % 9}\t_\tNOUN" + "\t_" * 6 + "\n" for number in range(1, size + 1)) + "\n"


@posix_only
@pytest.mark.parametrize("model", ["trained", "bundled"])
@pytest.mark.slow
def test_a_sentence_of_1000_words_parses_among_short_ones_in_4_gb(request, model, tmp_path):
    folder = request.getfixturevalue(model)
    (tmp_path / "in.conllu").write_text(as_conllu(toy_rows(40)) + one_sentence(1000) + as_conllu(toy_rows(40)))
    command = [*COMMAND, "parse", tmp_path / "in.conllu", *(["--model", folder] if model == "trained" else [])]
    done = run_process(command, preexec_fn=limited("RLIMIT_AS", 4 * 10**9), text=True)
    assert done.returncode == 0, done.stderr
    assert len(arcs_of(done.stdout)) == 81 and len(arcs_of(done.stdout)[40]) == 1000
    assert_valid_trees(done.stdout)


@posix_only
@pytest.mark.parametrize("format", ["auto", "conllu", "tokens", "text"])
@pytest.mark.slow
def test_a_line_of_100_mb_is_refused_without_being_held(tmp_path, format):
    path = tmp_path / "bomb.gz"
    path.write_bytes(gzip.compress(b"\n") + gzip.compress(b"a" * 10**6) * 100)
    command = [*COMMAND, "parse", path, "--format", format]
    done = run_process(
        command, preexec_fn=limited("RLIMIT_DATA", 150 * 10**6), text=True, env={"OPENBLAS_NUM_THREADS": "1"}
    )
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith(f"{path}:2: the line is longer than the limit of 5,000,000")


@pytest.mark.parametrize(
    ("name", "content"), [("in.conllu", one_sentence(2001)), ("in.tok", "a " * 2001)], ids=["conllu", "tokens"]
)
def test_a_sentence_past_the_limit_is_refused_at_its_line(iwrkd, trained, tmp_path, name, content):
    (tmp_path / name).write_text("\n\n" + content)
    done = iwrkd("parse", tmp_path / name, "--model", trained)
    assert done.status == 1
    assert done.err.splitlines()[-1].startswith(f"{tmp_path / name}:3: ") and "limit of 2,000" in done.err


def test_raw_text_without_punctuation_is_split(tmp_path):
    words = [f"word{number}" for number in range(30_000)]
    (tmp_path / "in.txt").write_text(" ".join(words[:20_000]) + "\n" + "\n".join(words[20_000:]))
    sentences = list(read_input(tmp_path / "in.txt"))
    assert [word for sentence in sentences for word in sentence.words] == words
    assert max(len(sentence.words) for sentence in sentences) == 200
    assert sentences[-1].lines[0] == 10_001 - len(sentences[-1].words) + 1


def test_the_output_may_be_the_input(iwrkd, trained, toy, tmp_path):
    path = tmp_path / "in.conllu.gz"
    path.write_bytes(gzip.compress(toy.target.read_bytes()))
    path.chmod(0o640)
    expected = iwrkd("parse", path, "--model", trained).out
    assert iwrkd("parse", path, "--model", trained, "--output", path).status == 0
    assert gzip.decompress(path.read_bytes()).decode() == expected
    assert path.stat().st_mode & 0o777 == 0o640


def test_a_fault_late_in_the_input_leaves_the_output_as_it_was(iwrkd, trained, tmp_path):
    (tmp_path / "in.conllu").write_text(as_conllu(toy_rows(3000)) + "1\tbroken\n")
    (tmp_path / "out.conllu").write_text("earlier work")
    done = iwrkd("parse", tmp_path / "in.conllu", "--model", trained, "--output", tmp_path / "out.conllu", "--force")
    assert done.status == 1 and "in.conllu:" in done.err
    assert (tmp_path / "out.conllu").read_text() == "earlier work"
    assert len(list(tmp_path.iterdir())) == 2


@posix_only
def test_a_full_disk_leaves_the_output_as_it_was(trained, toy, tmp_path):
    (output := tmp_path / "out.conllu").write_text("earlier work")
    command = [*COMMAND, "parse", toy.train, "--model", trained, "--output", output, "--force"]
    done = run_process(command, preexec_fn=limited("RLIMIT_FSIZE", 20_000), text=True)
    assert done.returncode == 1
    assert done.stderr == f"{output}: cannot be written, and is left as it was: File too large\n"
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier work"]


@posix_only
@pytest.mark.parametrize("size", [40_000, 150_000], ids=["weights", "optimizer"])
@pytest.mark.slow
def test_training_on_a_full_disk_stops_in_one_line_and_resumes(iwrkd, toy, tmp_path, size):
    arguments = [
        "train",
        *toy.arguments,
        "--set",
        "lstm_size=32",
        "--set",
        "max_steps=2",
        "--output",
        tmp_path,
        "--resume",
    ]
    done = run_process([*COMMAND, *arguments], preexec_fn=limited("RLIMIT_FSIZE", size), text=True)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert done.stderr.splitlines()[-1].startswith(str(tmp_path))
    assert not (tmp_path / "config.json").exists()
    assert iwrkd(*arguments).status == 0


@posix_only
@pytest.mark.parametrize(("sent", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGHUP", 129), ("SIGKILL", -9)])
@pytest.mark.slow
def test_an_interrupted_run_leaves_the_output_as_it_was(trained, tmp_path, sent, status):
    (output := tmp_path / "out.conllu").write_text("earlier work")
    command = [*COMMAND, "parse", "--model", str(trained), "--output", str(output), "--force"]

    def as_from_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=as_from_a_terminal) as run:
        run.stdin.write(as_conllu(toy_rows(10_000)).encode())  # returns only once most of it has been parsed
        run.send_signal(getattr(signal, sent))
        errors = run.stderr.read()
    assert run.returncode == status
    assert b"Traceback" not in errors
    assert output.read_text() == "earlier work"
    assert sent == "SIGKILL" or list(tmp_path.iterdir()) == [output]


@posix_only
def test_a_closed_pipe_ends_quietly(trained, tmp_path):
    (tmp_path / "in.conllu").write_text(as_conllu(toy_rows(3000)))
    command = [*COMMAND, "parse", str(tmp_path / "in.conllu"), "--model", str(trained)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        assert run.stdout.readline() == b"# sent_id = 1\n"
        run.stdout.close()
        assert run.stderr.read() == b""
    assert run.returncode == 0


def test_standard_input_may_be_compressed_and_output_is_utf8_in_any_locale(trained):
    text = gzip.compress("Kedi sütü içti.".encode("utf-16"))
    done = run_process([*COMMAND, "parse", "--model", trained], input=text, env={"PYTHONIOENCODING": "ascii"})
    assert [cells[1] for cells in word_rows(done.stdout.decode())[0]] == ["Kedi", "sütü", "içti", "."]


@posix_only
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1"])
def test_standard_output_by_name_adds_to_what_the_shell_opened(tmp_path, name):
    (log := tmp_path / "log").write_text("earlier\n")
    code = f"from modeling_iwrkd.formats.outputs import *\nwith opened_output({name!r}) as out: out.write(b'new')"
    with log.open("ab") as appended:
        subprocess.run([sys.executable, "-c", code], stdout=appended, check=True)
    assert log.read_text() == "earlier\nnew"


def test_a_language_that_is_none_is_refused_before_any_input_is_read(iwrkd):
    done = iwrkd("parse", "--language", "Notalanguage")
    assert done.status == 1 and "'Notalanguage' is not a language" in done.err
