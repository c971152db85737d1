"""Writes what transformers computes, for agreement_test.go.

usage: reference.py JOB.json FOLDER

For model number N of the job, FOLDER/N.tokens has, for each text to cut, the number
of its tokens and then the id, start and end of each, as uint32. FOLDER/N.states has
the hidden states of each text to encode, by layer and token, and FOLDER/N.scores a
cross-encoder's logit for each pair, both as float32.
"""

import json
import sys
from pathlib import Path

import numpy as np
import torch
import transformers


def write(model: str, job: dict[str, list], prefix: Path) -> None:
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    with prefix.with_suffix(".tokens").open("wb") as out:
        for at in range(0, len(job["Cut"]), 200):
            cut = tokenizer(job["Cut"][at : at + 200], add_special_tokens=False, return_offsets_mapping=True)
            for ids, offsets in zip(cut["input_ids"], cut["offset_mapping"], strict=True):
                np.uint32(len(ids)).tofile(out)
                np.column_stack([ids, np.reshape(offsets, (-1, 2))]).astype(np.uint32).tofile(out)
    encoder = transformers.AutoModel.from_pretrained(model, dtype=torch.float32)
    with prefix.with_suffix(".states").open("wb") as out:
        for text in job["Encode"]:
            states = encoder(**tokenizer(text, return_tensors="pt"), output_hidden_states=True).hidden_states
            torch.cat(states).numpy().tofile(out)
    if "ForSequenceClassification" in str(encoder.config.architectures):
        classifier = transformers.AutoModelForSequenceClassification.from_pretrained(model)
        logits = [classifier(**tokenizer(p["First"], p["Second"], return_tensors="pt")).logits for p in job["Pairs"]]
        torch.cat(logits).numpy().tofile(prefix.with_suffix(".scores"))


def main() -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.set_grad_enabled(False)
    job = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    for number, model in enumerate(job["Models"]):
        write(model, job, Path(sys.argv[2]) / str(number))


if __name__ == "__main__":
    main()
