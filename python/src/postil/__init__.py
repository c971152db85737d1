"""Postil learns the annotations of one corpus, and suggests them on another.

Each function runs the command of the same name. A corpus is a path, an iterable of
dicts or of texts, a pandas frame, or a Hugging Face data set.
"""

from postil._commands import embed, evaluate, run, train, transfer
from postil._documents import Document, Documents, Embedding, Span
from postil._model import Model
from postil._process import PostilError

__all__ = [
    "Document",
    "Documents",
    "Embedding",
    "Model",
    "PostilError",
    "Span",
    "embed",
    "evaluate",
    "run",
    "train",
    "transfer",
]
