"""Unit vectors for short texts, from a pretrained transformers encoder.

torch and transformers take seconds to import, so they are imported where they are used.
"""

import os
import threading
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from models.errors import PatchhoundError

if TYPE_CHECKING:
    import torch

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
BATCH = 32
RETRY_SECONDS = 3600  # a download that fails can take a minute to, so answers seldom wait for one

# torch compiles a bf16 kernel for each shape of matrix, and keeps it in two caches. Every text has
# its own length, so at their usual size those would grow to gigabytes.
for _cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_cache, "192")

_loading = threading.Lock()  # `from_pretrained` changes torch's global defaults while it runs
_failed_at: dict[str, float] = {}


class NotDownloaded(PatchhoundError):
    def __init__(self, name: str, cause: str = "it is not on disk") -> None:
        super().__init__(
            f"The pretrained model {name} did not load: {cause}."
            " Run `patchhound download` where Hugging Face can be reached."
        )


def has_bf16(device: "torch.device") -> bool:
    """Without hardware for it, bf16 is slower than fp32."""
    import torch

    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def is_downloaded(name: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    files = "model.safetensors", "pytorch_model.bin"
    return Path(name).is_dir() or any(
        isinstance(try_to_load_from_cache(name, file), str) for file in files
    )


def load_pretrained(loader: Any, name: str, **options: Any) -> Any:
    """`loader.from_pretrained`, asking the network only for what is not on disk yet."""
    with _loading:
        from transformers.utils import logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        with suppress(OSError, ValueError):
            return loader.from_pretrained(name, local_files_only=True, **options)
        if time.time() < _failed_at.get(name, 0) + RETRY_SECONDS:
            raise NotDownloaded(name)
        try:
            return loader.from_pretrained(name, **options)
        except (OSError, ValueError) as error:
            _failed_at[name] = time.time()
            raise NotDownloaded(name, str(error).partition("\n")[0].rstrip(".")) from None


def load_vocabulary(name: str = DEFAULT_ENCODER) -> Collection[str]:
    """The tokenizer's tokens. Once it is on disk, transformers is not needed for them."""
    from huggingface_hub import try_to_load_from_cache
    from tokenizers import Tokenizer

    if isinstance(file := try_to_load_from_cache(name, "tokenizer.json"), str):
        return Tokenizer.from_file(file).get_vocab()
    from transformers import AutoTokenizer

    return load_pretrained(AutoTokenizer, name).get_vocab()


class Encoder:
    def __init__(self, name: str) -> None:
        import torch
        from transformers import AutoModel, AutoTokenizer

        dtype = torch.bfloat16 if has_bf16(torch.device("cpu")) else torch.float32
        self._model = load_pretrained(AutoModel, name, dtype=dtype).eval()
        self._tokenizer = load_pretrained(AutoTokenizer, name)
        self._lock = threading.Lock()  # a tokenizer keeps its truncation setting between calls

    def embed(self, texts: Sequence[str], tokens: int = 128) -> np.ndarray:
        """The mean of the last layer over each text's first `tokens` tokens: (texts, width)."""
        import torch

        vectors = torch.zeros(len(texts), self._model.config.hidden_size)
        by_length = sorted(range(len(texts)), key=lambda n: len(texts[n]))
        for start in range(0, len(texts), BATCH):
            rows = by_length[start : start + BATCH]
            with self._lock:
                batch = self._tokenizer(
                    [texts[row] for row in rows],
                    padding=True,
                    pad_to_multiple_of=8,  # each new shape costs a kernel to build and to keep
                    truncation=True,
                    max_length=tokens,
                    return_tensors="pt",
                )
            with torch.inference_mode():
                states = self._model(**batch).last_hidden_state.float()
            vectors[rows] = (states * batch["attention_mask"].unsqueeze(-1)).sum(1)
        return torch.nn.functional.normalize(vectors).numpy()


@cache
def load_encoder(name: str = DEFAULT_ENCODER) -> Encoder:
    """One copy in memory, however many repositories use it."""
    return Encoder(name)
