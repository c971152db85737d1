"""One function for each command."""

import json
from typing import Any, Unpack

from postil._arguments import (
    CommandLine,
    Corpus,
    Encoding,
    Evaluating,
    Learning,
    Path,
    Running,
    Transferring,
    command_line,
)
from postil._documents import Documents, Embedding, parse
from postil._model import Model, Scratch


def transfer(source: Corpus, target: Corpus, **options: Unpack[Transferring]) -> Documents:
    """Learns the annotations of `source`, and returns `target` with suggestions."""
    with command_line() as line:
        corpora = [line.corpus("source", source), line.corpus("target", target)]
        return parse(line.run(["transfer", *corpora, "--output-format=jsonl", *line.flags(options)]))


def train(
    source: Corpus,
    target: Corpus | None = None,
    *,
    output: Path | None = None,
    force: bool = False,
    **options: Unpack[Learning],
) -> Model:
    """Learns the annotations of `source`, adapted to `target` if there is one.

    Without `output`, the model lives in a temporary file until it is collected.
    """
    scratch = Scratch()
    path = output or scratch.path
    with command_line() as line:
        flags = line.flags({"target": target, "output": path, "force": force, **options})
        line.run(["train", line.corpus("source", source), *flags])
    running: Running = {"threads": options["threads"]} if "threads" in options else {}
    model = Model(path, **running)
    model._scratch = scratch
    return model


def evaluate(gold: Corpus, predicted: Corpus, **options: Unpack[Evaluating]) -> dict[str, Any]:
    """Scores predictions against gold, as `postil eval --json` does. Documents are matched by id."""
    with command_line() as line:
        corpora = [line.corpus("gold", gold), line.corpus("predicted", predicted)]
        return _table(line, ["eval", *corpora, *line.flags(options)])


def embed(corpus: Corpus, **options: Unpack[Encoding]) -> list[Embedding]:
    """Returns the encoder's vector of each document."""
    with command_line() as line:
        lines = line.run(["embed", line.corpus("corpus", corpus), "--output=-", *line.flags(options)])
        return [json.loads(record) for record in lines]


def run(config: Path, *, output: Path | None = None, force: bool = False, **options: Unpack[Running]) -> dict[str, Any]:
    """Runs an experiment into the folder `output`, and returns what its metrics.json holds."""
    with command_line() as line:
        flags = line.flags({"output": output, "force": force, **options})
        return _table(line, ["run", line.corpus("config", config), *flags])


def _table(line: CommandLine, arguments: list[str]) -> dict[str, Any]:
    table: dict[str, Any] = json.loads(b"".join(line.run([*arguments, "--json"])))
    return table
