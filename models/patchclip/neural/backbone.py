"""Pretrained T5 weights, loaded once in a process and shared by every repository's model."""

import copy
from functools import cache
from typing import Any, NamedTuple

import torch
from torch import nn

from models.encoder import has_bf16, load_pretrained
from models.errors import PatchhoundError
from models.patchclip.neural.tokens import Codec


class Backbone(NamedTuple):
    t5: Any
    codec: Codec


def choose_device(name: str = "auto") -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise PatchhoundError("The device is set to cuda, but torch finds no CUDA device.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def load_backbone(name: str) -> Backbone:
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer  # slow; only once trained

    t5 = load_pretrained(AutoModelForSeq2SeqLM, name, dtype=torch.float32)
    if t5.config.model_type != "t5":
        raise PatchhoundError(f"The backbone {name} is a {t5.config.model_type} model, not a T5.")
    if "gelu" in t5.config.dense_act_fn:
        for module in t5.modules():
            if hasattr(module, "act"):
                module.act = nn.GELU("tanh")  # the same function, in one kernel
    tokenizer = load_pretrained(AutoTokenizer, name).backend_tokenizer
    return Backbone(t5.eval(), Codec(tokenizer, t5.config.eos_token_id))


@cache
def shared_backbone(name: str, device: torch.device) -> Backbone:
    backbone = load_backbone(name)
    dtype = torch.bfloat16 if has_bf16(device) else torch.float32
    backbone.t5.requires_grad_(False).to(device, dtype)
    return backbone


def skeleton(module: nn.Module) -> Any:
    """A copy that can take its own adapters, over the very same weights."""
    return copy.deepcopy(module, {id(weight): weight for weight in module.parameters()})
