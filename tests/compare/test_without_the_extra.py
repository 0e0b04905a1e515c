"""What `compare` does before it needs any library of its extra."""

import subprocess
import sys

import pytest

from triagemap.errors import EncoderError
from triagemap_training.compare.representations.catalogue import parse_representation


def run_without(libraries, *arguments):
    program = (
        f"import sys; sys.modules.update(dict.fromkeys({libraries})); from triagemap_bot.cli.main import main; main()"
    )
    return subprocess.run([sys.executable, "-c", program, *map(str, arguments)], capture_output=True, text=True)


def test_the_message_gives_the_install_command(tmp_path):
    done = run_without(["gensim"], "compare", "map", "history.jsonl", "--out", tmp_path / "out")
    assert done.returncode == 2
    assert "pip install '.[compare]'" in done.stderr
    assert not (tmp_path / "out").exists()


def test_help_imports_no_numeric_library():
    done = run_without(["numpy"], "compare", "tasks", "--help")
    assert "bert-mlm" in done.stdout, done.stderr


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("elmo", "vectors=FILE"),
        ("glove", "glove=FILE"),
        ("glove=missing.txt", "no file missing.txt"),
        ("doc2vec=model.bin", "takes no file"),
        ("bert", "bert-cls"),
    ],
)
def test_no_representation_stands_in_for_another(name, advice):
    with pytest.raises(EncoderError, match=advice):
        parse_representation(name)


def test_a_label_says_whose_weights_these_are():
    assert parse_representation("word2vec").label == "Word2Vec (trained here)"
    assert parse_representation("bert-mean").label == "BERT mean (bert-base-uncased)"
    assert parse_representation("bert-mean=example/other").label == "BERT mean (example/other)"


def test_a_changed_file_is_another_representation(tmp_path):
    file = tmp_path / "glove.txt"
    file.write_text("crash 1 0\n")
    before = parse_representation(f"glove={file}")
    assert parse_representation(f"glove={file}") == before
    file.write_text("crash 0.5 1\n")
    assert parse_representation(f"glove={file}") != before
