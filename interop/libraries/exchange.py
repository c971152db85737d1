"""Usage: exchange.py LIBRARY IN OUT

Loads IN with a library, prints each document's text and spans as the library sees them, and
lets the library write them to OUT. It runs in the environment that has the libraries.
"""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

# A document's text, and each span's own text with its label.
Seen = tuple[str, list[tuple[str, str]]]


def spacy_docs(source: Path, target: Path) -> Iterator[Seen]:
    import spacy

    vocabulary = spacy.blank("en").vocab
    with target.open("w", encoding="utf-8") as out:
        for line in source.read_text(encoding="utf-8").split("\n")[:-1]:
            doc = spacy.tokens.Doc(vocabulary).from_json(json.loads(line), validate=True)
            print(json.dumps(doc.to_json()), file=out)
            yield doc.text, [(span.text, span.label_) for span in [*doc.ents, *doc.spans.get("sc", [])]]


def spacy_pairs(source: Path, target: Path) -> Iterator[Seen]:
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    docs = []
    for text, annotations in json.loads(source.read_text(encoding="utf-8")):
        doc = spacy.training.Example.from_dict(nlp.make_doc(text), annotations).reference
        docs.append(nlp(doc))
        yield doc.text, [(span.text, span.label_) for span in [*doc.ents, *doc.spans.get("sc", [])]]
    target.write_text(json.dumps([spacy.training.docs_to_json(docs)]), encoding="utf-8")


def chunks(tokens: Iterable[str], tags: Iterable[str]) -> list[tuple[str, str]]:
    found: list[tuple[str, str]] = []
    for token, tag in zip(tokens, tags, strict=True):
        if tag.startswith("B-"):
            found.append((token, tag[2:]))
        elif tag.startswith("I-"):
            found[-1] = (f"{found[-1][0]} {token}", tag[2:])
    return found


def hugging_face(source: Path, target: Path) -> Iterator[Seen]:
    """Writes the tags as numbers, as a data set on the hub has them."""
    import datasets

    data = datasets.Dataset.from_json(str(source), cache_dir=str(target.parent / "cache"))
    for row in data:
        yield row["text"], chunks(row["tokens"], row["ner_tags"])
    names = sorted({tag for tags in data["ner_tags"] for tag in tags})
    data = data.cast_column("ner_tags", datasets.List(datasets.ClassLabel(names=names)))
    data.to_json(target)
    data.info.write_to_directory(str(target.parent))


def bioc_collection(source: Path, target: Path) -> Iterator[Seen]:
    import bioc
    from bioc import biocjson, biocxml

    syntax = biocjson if source.suffix == ".json" else biocxml
    with source.open(encoding="utf-8") as file:
        collection = syntax.load(file)
    bioc.validate(collection)
    for document in collection.documents:
        (passage,) = document.passages
        spans = [(a.total_span, a.infons["type"]) for a in passage.annotations]
        yield passage.text, [(passage.text[at.offset : at.end], label) for at, label in spans]
    with target.open("w", encoding="utf-8") as file:
        syntax.dump(collection, file)


def webanno(source: Path, target: Path) -> Iterator[Seen]:
    from web_anno_tsv import open_web_anno_tsv

    target.mkdir()
    for path in sorted(source.iterdir()):
        with open_web_anno_tsv(str(path)) as reader:
            sentences = list(reader)
        with open_web_anno_tsv(str(target / path.name), "w") as writer:
            for sentence in sentences:
                writer.write(sentence)
        yield " ".join(s.text for s in sentences), [(a.text, a.label) for s in sentences for a in s.annotations]


def word(source: Path, target: Path) -> Iterator[Seen]:
    """Gives each comment's text in the place of a label, since python-docx does not say what it is on."""
    import docx

    target.mkdir()
    for path in sorted(source.iterdir()):
        document = docx.Document(str(path))
        yield "\n\n".join(p.text for p in document.paragraphs), [("", comment.text) for comment in document.comments]
        document.add_comment(document.paragraphs[0].runs[0], text="added", author="Reviewer")
        document.save(str(target / path.name))


LIBRARIES: dict[str, Callable[[Path, Path], Iterator[Seen]]] = {
    "spacy": spacy_docs,
    "spacytraining": spacy_pairs,
    "huggingface": hugging_face,
    "bioc": bioc_collection,
    "biocjson": bioc_collection,
    "webanno": webanno,
    "docx": word,
}

if __name__ == "__main__":
    print(json.dumps(list(LIBRARIES[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3])))))
