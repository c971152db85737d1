"""Tests of the installed wheel, against the command that it holds."""

import json
import logging
import multiprocessing
import os
import pickle
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import datasets
import pandas
import pytest
import spacy

import postil

CHECKOUT = Path(__file__).parents[2]
SOURCE = CHECKOUT / "examples/transfer/source.jsonl"
TARGET = CHECKOUT / "examples/transfer/target.jsonl"


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def command(*arguments):
    return subprocess.run([sys.executable, "-m", "postil", *arguments], check=True, capture_output=True).stdout


def spans(documents):
    return [document["spans"] for document in documents]


@pytest.fixture(scope="module")
def expected():
    return [json.loads(line) for line in command("transfer", SOURCE, TARGET, "--fresh").splitlines()]


@pytest.fixture(scope="module")
def model():
    with postil.train(SOURCE, TARGET) as trained:
        yield trained


def span_rows(path):
    return pandas.DataFrame([{"id": d["id"], "text": d["text"], **s} for d in read(path) for s in d["spans"] or [{}]])


@pytest.mark.parametrize(
    "form",
    [str, read, lambda p: iter(read(p)), lambda p: pandas.DataFrame(read(p)), span_rows]
    + [lambda p: datasets.Dataset.from_list(read(p)), lambda p: datasets.Dataset.from_list(read(p)).to_pandas()],
)
def test_every_form_of_corpus_gives_the_commands_result(form, expected):
    documents = postil.transfer(form(SOURCE), form(TARGET), fresh=True)
    assert any(spans(documents)) and spans(documents) == spans(expected)
    assert [d["id"] for d in documents] == [d["id"] for d in expected]


def test_class_numbers_get_their_names(expected):
    source = datasets.Dataset.from_list(read(SOURCE))
    features = source.features.copy()
    names = sorted({span["label"] for document in source for span in document["spans"]})
    features["spans"].feature["label"] = datasets.ClassLabel(names=names)
    numbered = datasets.Dataset.from_list(read(SOURCE), features=features)
    assert isinstance(numbered[0]["spans"][0]["label"], int)
    assert spans(postil.transfer(numbered, TARGET, fresh=True)) == spans(expected)


def test_a_table_of_labels_gives_names():
    documents = postil.transfer(SOURCE, TARGET, fresh=True, labels=pandas.read_csv(SOURCE.with_name("labels.csv")))
    assert documents == postil.transfer(SOURCE, TARGET, fresh=True, labels=SOURCE.with_name("labels.csv"))
    assert all("name" in span for document in documents for span in document["spans"])


def test_one_process_serves_threads_and_survives_errors(model, expected):
    process = model._process
    with pytest.raises(postil.PostilError, match=r"^target\.jsonl:2: "):
        model.annotate([{"text": "Fine."}, {"text": "Short", "spans": [{"start": 0, "end": 99, "label": "A"}]}])
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda d: model.annotate([d["text"]])[0], expected))
    assert spans(answers) == spans(expected)
    assert model._process is process


def test_an_error_after_much_output_is_raised(model):
    with pytest.raises(postil.PostilError, match=r"^target\.jsonl:2001: "):
        model.annotate(["The cabin was spotless. " * 9] * 2000 + [{"text": 5}])


def test_offsets_index_pythons_strings(model):
    document = model.annotate(["🙂 Grüße.\r\n\r\nThe staff were friendly and helpful."])[0]
    span = document["spans"][-1]
    assert document["text"][span["start"] : span["end"]] == "The staff were friendly and helpful."


def test_a_model_is_saved_pickled_forked_and_closed(model, expected, tmp_path):
    model.save(tmp_path / "saved")
    with pytest.raises(FileExistsError):
        model.save(tmp_path / "saved")
    strict = postil.Model(tmp_path / "saved", settings={"suggest.threshold": 0.999})
    assert sum(map(len, spans(strict.annotate(TARGET, fresh=True)))) < sum(map(len, spans(expected)))
    strict.close()
    assert not strict._process.running()
    assert pickle.loads(pickle.dumps(model)).annotate(TARGET, fresh=True) == expected
    child = multiprocessing.get_context("fork").Process(target=lambda: model.annotate(TARGET))
    child.start()
    child.join()
    assert child.exitcode == 0 and model.annotate(TARGET, fresh=True) == expected


def test_errors_are_the_commands(tmp_path):
    with pytest.raises(postil.PostilError, match="missing.model"):
        postil.Model(tmp_path / "missing.model")
    with pytest.raises(postil.PostilError, match='nearest known one is "suggest.threshold"'):
        postil.transfer(SOURCE, TARGET, settings={"suggest.treshold": 0.5})
    with pytest.raises(postil.PostilError, match='no built-in adapter "mine"'):
        postil.transfer(SOURCE, TARGET, settings={"adapter": [{"use": "mine", "params": {"on": True}}]})
    with pytest.raises(TypeError, match="list of documents"):
        postil.transfer(SOURCE, {"text": "One document."})


def test_the_log_goes_to_logging(caplog):
    with caplog.at_level(logging.INFO, "postil"):
        postil.transfer(SOURCE, TARGET)
    assert any(message.startswith("annotated: documents=25") for message in caplog.messages)


def test_evaluate_and_run(expected, tmp_path):
    predicted = tmp_path / "predicted.jsonl"
    predicted.write_text("\n".join(map(json.dumps, expected)))
    scores = postil.evaluate(read(TARGET), expected, source=read(SOURCE))
    assert scores == json.loads(command("eval", TARGET, predicted, "--source", SOURCE, "--json"))
    results = postil.run(CHECKOUT / "configs/quickstart.toml", output=tmp_path / "run")
    assert results == json.loads((tmp_path / "run/metrics.json").read_text())


def test_embed_gives_the_commands_vectors():
    written = command("embed", TARGET, "-o", "-", "--encoder", "sentence-transformers/all-MiniLM-L6-v2")
    vectors = postil.embed(read(TARGET), encoder="sentence-transformers/all-MiniLM-L6-v2")
    assert vectors == [json.loads(line) for line in written.splitlines()] and len(vectors[0]["embedding"]) == 384


def test_only_a_files_vectors_reach_the_users_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", os.environ.get("HF_HOME") or os.path.expanduser("~/.cache/huggingface"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    postil.embed(["A private note."])
    assert (tmp_path / "postil/encoders").exists() and not (tmp_path / "postil/vectors").exists()
    postil.embed(TARGET)
    assert (tmp_path / "postil/vectors").exists()


def test_a_frame_has_a_row_for_each_span(expected):
    frame = postil.Documents(expected).to_pandas()
    first = expected[0]["spans"][0]
    assert len(frame) == sum(map(len, spans(expected))) and frame["suggested"].all()
    assert frame["quote"][0] == expected[0]["text"][first["start"] : first["end"]]
    assert postil.Documents().to_pandas().empty


def test_a_notebook_gets_text_as_text():
    overlapping = [{"start": 0, "end": 5, "label": "<i>"}, {"start": 3, "end": 9, "label": "B", "score": 0.5}]
    documents = postil.Documents([{"id": "<u>", "text": "<script>a & b", "spans": overlapping}] * 30)
    page = documents[:1]._repr_html_()
    assert set(re.findall(r"<(\w+)", page)) == {"div", "b", "p", "mark", "small"}
    assert re.sub("<[^>]*>", "", page) == "&lt;u&gt; &lt;scri&lt;i&gt;pt&gt;aB 0.50 &amp; b"
    assert "10 more" in documents._repr_html_()


def test_the_spacy_component_travels_with_its_pipeline(model, expected, tmp_path):
    model.save(tmp_path / "saved")
    nlp = spacy.blank("en")
    nlp.add_pipe("postil", config={"model": str(tmp_path / "saved"), "ents": True})
    nlp.to_disk(tmp_path / "pipeline")
    os.remove(tmp_path / "saved")
    nlp = spacy.load(tmp_path / "pipeline")
    for doc, document in zip(nlp.pipe(d["text"] for d in expected), expected, strict=True):
        group = doc.spans["postil"]
        found = [(s.start_char, s.end_char, s.label_, p) for s, p in zip(group, group.attrs["scores"], strict=True)]
        assert found == [(s["start"], s["end"], s["label"], s["score"]) for s in document["spans"]]
        assert bool(doc.ents) == bool(found)
    assert not nlp("").spans["postil"]


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    shutil.copytree(CHECKOUT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"(?ms)^```python\n(.*?)^```", (CHECKOUT / "docs/guides/python.md").read_text())
    assert blocks
    exec("\n".join(blocks), {})  # noqa: S102
