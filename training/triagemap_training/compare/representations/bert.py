"""BERT's first token or mean, as published or further trained by masked language modelling."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import transformers

from triagemap.arrays import Floats
from triagemap.errors import EncoderError
from triagemap.text.encoders import MAX_TOKENS

BATCH = 16
MLM_LEARNING_RATE = 5e-5


class BertEncoder:
    def __init__(self, name: str, first_token: bool = False, training: Sequence[str] = (), steps: int = 0) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        transformers.set_seed(0)
        self._first_token = first_token
        self._device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        kind = transformers.AutoModelForMaskedLM if steps else transformers.AutoModel
        try:
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name)
            model: Any = kind.from_pretrained(name).to(self._device)
        except (OSError, ValueError) as error:
            raise EncoderError(f"Cannot load the model {name!r}. Check its name or folder. {error}") from error
        if steps:
            self._train(model, self._tokens(training), steps)
        self._model = model.base_model.eval()

    def encode(self, texts: Sequence[str]) -> Floats:
        tokens = self._tokens(texts)
        order = np.argsort([len(ids) for ids in tokens], kind="stable")  # Batches of like length need little padding.
        vectors = np.zeros((len(texts), self._model.config.hidden_size), np.float32)
        with torch.inference_mode():
            for start in range(0, len(order), BATCH):
                rows = order[start : start + BATCH]
                batch = self._tokenizer.pad({"input_ids": [tokens[row] for row in rows]}, return_tensors="pt")
                states = self._model(**batch.to(self._device)).last_hidden_state
                pooled = states[:, 0] if self._first_token else (states * batch["attention_mask"][..., None]).sum(1)
                vectors[rows] = torch.nn.functional.normalize(pooled.float()).cpu().numpy()
        return vectors

    def _tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return list(self._tokenizer(list(texts), truncation=True, max_length=MAX_TOKENS)["input_ids"])

    def _train(self, model: Any, tokens: list[list[int]], steps: int) -> None:
        masking = transformers.DataCollatorForLanguageModeling(self._tokenizer)
        optimizer = torch.optim.AdamW(model.train().parameters(), MLM_LEARNING_RATE, fused=True)
        for rows in np.resize(np.random.default_rng(0).permutation(len(tokens)), (steps, BATCH)):
            batch = masking([{"input_ids": tokens[row]} for row in rows])
            if (batch["labels"] >= 0).any():  # With nothing masked, the loss is not a number.
                model(**{name: values.to(self._device) for name, values in batch.items()}).loss.backward()
                optimizer.step()
                optimizer.zero_grad()
