"""The documents that Postil returns, in the shape of its native format."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NotRequired, SupportsIndex, TypedDict, overload

if TYPE_CHECKING:
    import pandas


class Label(TypedDict):
    label: str
    name: NotRequired[str]
    score: NotRequired[float]
    suggested: NotRequired[bool]


class Span(Label):
    """A label on `text[start:end]`."""

    start: int
    end: int
    alternatives: NotRequired[list[Label]]
    explanation: NotRequired[dict[str, Any]]


class Document(TypedDict):
    """A text with its annotations. Other keys of the input are kept too."""

    id: str
    text: str
    spans: list[Span]
    document_labels: NotRequired[list[Label]]
    rejected: NotRequired[list[dict[str, Any]]]
    checked: NotRequired[bool]


class Embedding(TypedDict):
    id: str
    embedding: list[float]


class Documents(list[Document]):
    """A list of documents, which a notebook shows with their spans highlighted."""

    @overload
    def __getitem__(self, index: SupportsIndex) -> Document: ...
    @overload
    def __getitem__(self, index: slice) -> "Documents": ...
    def __getitem__(self, index: SupportsIndex | slice) -> "Document | Documents":
        if isinstance(index, slice):
            return Documents(super().__getitem__(index))
        return super().__getitem__(index)

    def to_pandas(self) -> "pandas.DataFrame":
        """Returns a row for each span, and one without offsets for each label of a whole document."""
        import pandas

        rows: list[dict[str, object]] = []
        for document in self:
            rows += [{"id": document["id"], **label} for label in document.get("document_labels", [])]
            for span in document.get("spans", []):
                rows.append({"id": document["id"], "quote": document["text"][span["start"] : span["end"]], **span})
        frame = pandas.DataFrame(rows, columns=["id", "start", "end", "quote", "label", "name", "score", "suggested"])
        frame["suggested"] = frame["suggested"].eq(True)
        return frame.astype({"start": "Int64", "end": "Int64"})

    def _repr_html_(self) -> str:
        from postil._highlight import highlight

        return highlight(self)


def parse(lines: Iterable[bytes]) -> Documents:
    return Documents(map(json.loads, lines))
