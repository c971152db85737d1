"""spaCy, datasets, bioc, web-anno-tsv, python-docx and LibreOffice read what Postil writes, and write it again."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from conftest import ROOT, Environment, Postil


class Span(NamedTuple):
    text: str
    label: str
    suggested: bool = False


class Document(NamedTuple):
    text: str
    spans: list[Span]
    labels: list[str]


CORPUS = [
    Document(
        "🙂 We left Tromsø for New York. Rain fell & Ada slept.",
        [Span("Ada", "PER"), Span("New York", "LOC", True), Span("Tromsø", "LOC")],
        ["travel"],
    ),
    Document("Nothing happened.", [], []),
]


def write_native(path: Path, documents: list[Document]) -> None:
    with path.open("w", encoding="utf-8") as file:
        for number, (text, spans, labels) in enumerate(documents, start=1):
            placed = [
                {"start": text.index(s.text), "end": text.index(s.text) + len(s.text), "label": s.label}
                | ({"suggested": True, "score": 0.5} if s.suggested else {})
                for s in spans
            ]
            record = {"id": number, "text": text, "spans": placed, "document_labels": [{"label": x} for x in labels]}
            print(json.dumps(record), file=file)


def read_back(postil: Postil, path: Path) -> list[Document]:
    native = path.parent / "read.jsonl"
    postil("convert", path, native, "--force")
    records = [json.loads(line) for line in native.read_text(encoding="utf-8").splitlines()]
    return [
        Document(
            r["text"],
            sorted(Span(r["text"][s["start"] : s["end"]], s["label"], "suggested" in s) for s in r["spans"]),
            [label["label"] for label in r.get("document_labels", [])],
        )
        for r in records
    ]


def exchange(environment: Environment, name: str, source: Path, target: Path) -> list[Document]:
    """Returns the documents as a library sees them, which also writes them to the target."""
    command = [environment("libraries") / "python", ROOT / "interop" / "libraries" / "exchange.py"]
    output = subprocess.check_output([*command, name, source, target], env=os.environ | {"HF_HUB_OFFLINE": "1"})
    return [Document(text, sorted(Span(*span) for span in spans), []) for text, spans in json.loads(output)]


def unmarked(documents: list[Document]) -> list[Document]:
    return [d._replace(spans=[Span(s.text, s.label) for s in d.spans]) for d in documents]


def unlabelled(documents: list[Document]) -> list[Document]:
    return [d._replace(labels=[]) for d in documents]


@pytest.mark.parametrize(
    ("name", "extension", "expected"),
    [
        ("spacy", ".jsonl", CORPUS),
        ("huggingface", ".jsonl", CORPUS),
        ("bioc", ".xml", CORPUS),
        ("biocjson", ".json", CORPUS),
        # These two have their record beside the file, and the libraries write a new file without the marks.
        ("spacytraining", ".json", unmarked(CORPUS)),
        ("webanno", "", unmarked(unlabelled(CORPUS))),
    ],
)
def test_a_library_reads_and_writes(
    postil: Postil, environment: Environment, tmp_path: Path, name: str, extension: str, expected: list[Document]
) -> None:
    ours, theirs = tmp_path / f"ours{extension}", tmp_path / f"theirs{extension}"
    write_native(tmp_path / "in.jsonl", CORPUS)
    postil("convert", "in.jsonl", ours, "--output-format", name)
    assert exchange(environment, name, ours, theirs) == unmarked(unlabelled(CORPUS))
    assert read_back(postil, theirs) == expected


def test_spacy_takes_overlaps_and_any_spacing(postil: Postil, environment: Environment, tmp_path: Path) -> None:
    corpus = [Document(" Oslofjord  is\n\ndeep. ", [Span("Oslo", "LOC", True), Span("Oslofjord", "SEA")], [])]
    write_native(tmp_path / "in.jsonl", corpus)
    postil("convert", "in.jsonl", "ours.jsonl", "--output-format", "spacy")
    assert exchange(environment, "spacy", tmp_path / "ours.jsonl", tmp_path / "theirs.jsonl") == unmarked(corpus)
    assert read_back(postil, tmp_path / "theirs.jsonl") == corpus


def test_python_docx_adds_a_comment(postil: Postil, environment: Environment, tmp_path: Path) -> None:
    write_native(tmp_path / "in.jsonl", CORPUS)
    postil("convert", "in.jsonl", "ours", "--output-format", "docx")
    seen = exchange(environment, "docx", tmp_path / "ours", tmp_path / "theirs")[0]
    assert seen.text == CORPUS[0].text
    assert [s.label for s in seen.spans] == ["LOC", "PER", 'Postil suggests "LOC" (0.5) at 21-29']
    first = read_back(postil, tmp_path / "theirs")[0]
    assert first == CORPUS[0]._replace(spans=[*CORPUS[0].spans, Span("🙂 We left ", "added")])


@pytest.mark.skipif(shutil.which("soffice") is None, reason="needs LibreOffice")
def test_libreoffice_saves_our_docx_and_prints_it(postil: Postil, tmp_path: Path) -> None:
    sentence = "The ship left the harbour of Bergen well before dawn, with a fresh Norwegian wind behind her. "
    text = "\n\n".join(f"Day {day} was fine. {sentence * (3 + day % 4)}Nobody slept." for day in range(40))
    corpus = [Document(text, [Span("Bergen", "LOC", True), Span("dawn", "TIME")], ["travel"])]
    write_native(tmp_path / "in.jsonl", corpus)
    postil("convert", "in.jsonl", "log.docx")
    for kind in ("docx", "pdf"):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", "saved", "log.docx"]
        subprocess.run(command, cwd=tmp_path, check=True)
    assert read_back(postil, tmp_path / "saved" / "log.docx") == corpus
    # Only a paragraph that ends with a full line at the foot of a page is in doubt, and it is cut between sentences.
    printed = read_back(postil, tmp_path / "saved" / "log.pdf")[0].text
    assert printed.replace(".\n\n", ". ") == text.replace(".\n\n", ". ")
    assert printed.count("slept.\n\nDay") == text.count("slept.\n\nDay")
