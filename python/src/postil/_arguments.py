"""Turns corpora and keyword arguments into the files and flags of a command line."""

import csv
import json
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, Union

from postil._process import PostilError, output_of

if TYPE_CHECKING:
    import pandas

Path: TypeAlias = str | os.PathLike[str]
Corpus: TypeAlias = Union[Path, Iterable[Mapping[str, object] | str], "pandas.DataFrame"]
Setting: TypeAlias = bool | int | float | Path | Sequence["Setting"] | Mapping[str, "Setting"]


class Running(TypedDict, total=False):
    """Options of every command."""

    settings: Mapping[str, Setting]
    threads: int


class Configuring(Running, total=False):
    config: Path


class Reading(TypedDict, total=False):
    """Options that say how a corpus is read."""

    input_format: str
    encoding: str
    label_from: str
    text_column: str
    label_column: str
    label_config: Path


class Learning(Configuring, Reading, total=False):
    labels: Corpus
    reviewed: Corpus
    sources: Sequence[Corpus]
    map: Corpus
    documents: Path
    encoder: Path


class Annotating(Reading, total=False):
    given: bool
    fresh: bool
    explain: bool


class Transferring(Learning, Annotating, total=False):
    pass


class Evaluating(Running, Reading, total=False):
    source: Corpus
    per_label: str


class Encoding(Configuring, Reading, total=False):
    encoder: Path


_CORPUS_OPTIONS = ("source", "target", "reviewed")
_TABLE_OPTIONS = ("labels", "map")


class CommandLine:
    """Builds arguments. Data that is in memory goes into a private folder, for the length of one call."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def corpus(self, name: str, data: Corpus, *, table: bool = False) -> str:
        """Returns the path of a corpus. `name` is what errors call it, if it has no path yet."""
        if isinstance(data, str | os.PathLike):
            path = os.fspath(data)
            return os.path.join(".", path) if path.startswith("-") else path
        if isinstance(data, Mapping):
            raise TypeError(f"{name} is a mapping: pass a list of documents, or one split of a data set")
        rows = [{"text": row} if isinstance(row, str) else row for row in _rows(data)]
        # Rows with offsets of their own are spans, as in a spreadsheet.
        table = table or any("start" in row and "spans" not in row for row in rows[:1])
        path = os.path.join(self.folder, name + (".csv" if table else ".jsonl"))
        with open(path, "w", encoding="utf-8", newline="") as file:
            if table:
                writer = csv.DictWriter(file, list({key: None for row in rows for key in row}))
                writer.writeheader()
                writer.writerows({key: _cell(value) for key, value in row.items()} for row in rows)
            else:
                encode = json.JSONEncoder(default=_plain).encode
                file.writelines(encode(row) + "\n" for row in rows)
        return path

    def flags(self, options: Mapping[str, Any]) -> list[str]:
        """Returns the flag of each option that is set."""
        flags = []
        for name, value in options.items():
            if value is None:
                continue
            if name == "settings":
                flags += [f"--set={key}={_toml(setting)}" for key, setting in value.items()]
            elif name == "sources":
                flags += [f"--source={self.corpus(f'sources[{i}]', corpus)}" for i, corpus in enumerate(value)]
            elif name in _CORPUS_OPTIONS + _TABLE_OPTIONS:
                flags.append(f"--{name}={self.corpus(name, value, table=name in _TABLE_OPTIONS)}")
            else:
                flags.append(
                    f"--{name.replace('_', '-')}={os.fspath(value) if isinstance(value, os.PathLike) else value}"
                )
        return flags

    def run(self, arguments: Sequence[str]) -> list[bytes]:
        """Runs a command to its end, and returns the lines that it printed."""
        environment = dict(os.environ)
        if os.listdir(self.folder) and not environment.get("POSTIL_VECTORS"):
            # A text can be recovered from its vectors, so those of data in memory last no longer than its file.
            environment["POSTIL_VECTORS"] = self.folder
        return output_of(arguments, environment)


@contextmanager
def command_line() -> Iterator[CommandLine]:
    with tempfile.TemporaryDirectory(prefix="postil-") as folder:
        try:
            yield CommandLine(folder)
        except PostilError as error:
            raise PostilError(str(error).replace(folder + os.sep, "")) from None


def _rows(data: Any) -> Iterable[Any]:  # noqa: ANN401
    """Returns the rows of a frame or a data set as dicts. Neither library is imported unless the caller has."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame):
        frame = data.reset_index() if data.index.name == "id" and "id" not in data else data
        cells = frame.astype(object).where(frame.notna(), None)
        return ({key: cell for key, cell in row.items() if cell is not None} for row in cells.to_dict("records"))
    if "datasets" in sys.modules and getattr(data, "features", None):
        return (_named(row, data.features) for row in data)
    return data  # type: ignore[no-any-return]


def _named(value: Any, feature: Any) -> Any:  # noqa: ANN401
    """Replaces a data set's class numbers by their names. A negative number means no label."""
    if isinstance(value, dict) and isinstance(feature, Mapping):
        return {key: _named(inner, feature.get(key)) for key, inner in value.items() if inner is not None}
    if isinstance(value, list):
        element = feature[0] if isinstance(feature, list) else getattr(feature, "feature", None)
        return [_named(inner, element) for inner in value]
    if isinstance(value, int) and hasattr(feature, "names"):
        return feature.names[value] if value >= 0 else None
    return value


def _plain(value: object) -> object:
    """Converts what `json` does not know: NumPy's arrays and numbers, mappings, and dates."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return dict(value) if isinstance(value, Mapping) else str(value)


def _cell(value: object) -> object:
    """Joins a list of synonyms, and restores the whole numbers that pandas makes floats in a column with gaps."""
    if isinstance(value, list | tuple):
        return "|".join(map(str, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _toml(value: Setting) -> str:
    if isinstance(value, str | os.PathLike):
        return json.dumps(os.fspath(value), ensure_ascii=False)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, Sequence):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, default=_plain)
