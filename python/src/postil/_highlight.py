"""Draws documents as HTML, for notebooks."""

import zlib
from collections.abc import Sequence
from html import escape
from itertools import pairwise

from postil._documents import Document, Label, Span

# A notebook keeps all that it shows, so a long list is cut.
SHOWN = 20


def highlight(documents: Sequence[Document]) -> str:
    parts = [_document(document) for document in documents[:SHOWN]]
    if len(documents) > SHOWN:
        parts.append(f"<p>… and {len(documents) - SHOWN} more. A slice shows them, such as [{SHOWN}:].</p>")
    # The classes keep MathJax from reading a text between dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _colour(label: Label) -> str:
    return f"hsla({zlib.crc32(label['label'].encode()) % 360}, 80%, 55%, 0.3)"


def _tag(label: Label) -> str:
    text = label.get("name", label["label"]) + (f" {label['score']:.2f}" if "score" in label else "")
    return f'<small style="background:{_colour(label)}; font-weight:600; padding:0 .3em">{escape(text)}</small>'


def _document(document: Document) -> str:
    """Cuts the text at every offset, so that overlapping spans need no nesting."""
    text = document["text"]
    starting: dict[int, list[Span]] = {}
    for span in document.get("spans", []):
        starting.setdefault(span["start"], []).append(span)
    cuts = sorted({0, len(text), *starting, *(span["end"] for span in document.get("spans", []))})
    covering: list[Span] = []
    pieces = []
    for start, end in pairwise(cuts):
        covering += starting.get(start, [])
        piece = escape(text[start:end])
        if covering:
            piece = f'<mark style="background:{_colour(covering[-1])}; color:inherit; padding:0">{piece}</mark>'
        pieces += [piece, *(_tag(span) for span in covering if span["end"] == end)]
        covering = [span for span in covering if span["end"] > end]
    labels = " ".join(map(_tag, document.get("document_labels", [])))
    heading = f"<div><b>{escape(str(document.get('id', '')))}</b> {labels}</div>"
    return f'{heading}<p dir="auto" style="white-space:pre-wrap; line-height:1.7">{"".join(pieces)}</p>'
