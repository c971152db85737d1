"""A spaCy component: `nlp.add_pipe("postil", config={"model": "reviews.model"})`."""

import os
import shutil
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Self

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup
from spacy.util import filter_spans

from postil._arguments import Path
from postil._documents import Document
from postil._model import Model

_MODEL_FILE = "postil.model"


class Component:
    """Puts suggestions into `doc.spans[spans_key]`, with their scores in its `attrs["scores"]`, as spancat does.

    Labels of whole documents go into `doc.cats`. With `ents`, spans also join `doc.ents` where they overlap none.
    """

    def __init__(self, model: Path, spans_key: str, ents: bool) -> None:
        self.path, self.spans_key, self.ents = model, spans_key, ents
        self._model: Model | None = None  # It is loaded late, since from_disk may bring another.

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        self._model = self._model or Model(self.path)
        remaining = iter(docs)
        while batch := list(islice(remaining, batch_size)):
            annotated = self._model.annotate(doc.text for doc in batch)
            for doc, document in zip(batch, annotated, strict=True):
                self._annotate(doc, document)
                yield doc

    def _annotate(self, doc: Doc, document: Document) -> None:
        group = SpanGroup(doc, name=self.spans_key, attrs={"scores": []})
        for suggestion in document["spans"]:
            span = doc.char_span(suggestion["start"], suggestion["end"], suggestion["label"], alignment_mode="expand")
            if span is not None:
                group.append(span)
                group.attrs["scores"].append(suggestion.get("score", 1.0))
        doc.spans[self.spans_key] = group
        doc.cats.update({label["label"]: label.get("score", 1.0) for label in document.get("document_labels", [])})
        if self.ents:
            free = [span for span in group if not any(token.ent_type for token in span)]
            doc.set_ents(filter_spans(free), default="unmodified")

    def to_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> None:
        os.makedirs(path, exist_ok=True)
        copy = os.path.join(path, _MODEL_FILE)
        if not (os.path.exists(copy) and os.path.samefile(self.path, copy)):
            shutil.copyfile(self.path, copy)

    def from_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> Self:
        self.path, self._model = os.path.abspath(os.path.join(path, _MODEL_FILE)), None
        return self


@Language.factory("postil", default_config={"spans_key": "postil", "ents": False}, assigns=["doc.spans"])
def make_component(nlp: Language, name: str, model: str, spans_key: str, ents: bool) -> Component:
    return Component(model, spans_key, ents)
