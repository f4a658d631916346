"""T5's layers, run over packed tokens.

A batch's tokens lie end to end, as (tokens, width), and are padded for attention alone. On a CPU,
padding would otherwise take over a third of the time.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

HIDDEN = -1e4  # added to the attention score of what must not be seen
ROWS_STEP = 32


class Memory(NamedTuple):
    keys: Tensor  # (rows, heads, length, head width)
    values: Tensor


class Tokens:
    def __init__(self, ids: Tensor, mask: Tensor) -> None:
        self.ids, self.mask = ids, mask  # (rows, length)
        self.places = mask.flatten().nonzero()[:, 0]
        self.rows = self.places // ids.shape[1]  # of each packed token
        self._is_step = ids.shape[1] == 1 and len(self.places) == len(ids)  # nothing to pad

    @classmethod
    def of(cls, texts: Sequence[Sequence[int]], device: torch.device) -> "Tokens":
        ids = pad_sequence([torch.tensor(text) for text in texts], True, -1).to(device)
        return cls(ids.clamp(min=0), ids >= 0)

    @property
    def padding_bias(self) -> Tensor:
        return ~self.mask[:, None, None, :] * HIDDEN

    def pack(self, padded: Tensor) -> Tensor:
        """With filler up to a round count: the CPU's matrix kernels are compiled for each shape."""
        if self._is_step:
            return padded.flatten(0, 1)
        filler = -len(self.places) % ROWS_STEP if self.ids.shape[1] > 1 else 0
        return padded.flatten(0, 1).index_select(0, functional.pad(self.places, (0, filler)))

    def pad(self, packed: Tensor) -> Tensor:
        if self._is_step:
            return packed[:, None]
        blank = packed.new_zeros(self.ids.numel(), *packed.shape[1:])
        blank.index_copy_(0, self.places, packed[: len(self.places)])
        return blank.unflatten(0, self.ids.shape)

    def mean(self, packed: Tensor) -> Tensor:
        """Over each row's tokens: (tokens, width) to (rows, width)."""
        return self.pad(packed).sum(1) / self.mask.sum(1, keepdim=True)


def normalise(layer_norm: Any, x: Tensor) -> Tensor:
    x = x * torch.rsqrt((x * x).mean(-1, keepdim=True) + layer_norm.variance_epsilon)
    return x.to(layer_norm.weight.dtype) * layer_norm.weight


def remember(attention: Any, x: Tensor, tokens: Tokens) -> Memory:
    keys, values = (tokens.pad(project(x)) for project in (attention.k, attention.v))
    return Memory(_heads(attention, keys), _heads(attention, values))


def attend(attention: Any, x: Tensor, tokens: Tokens, memory: Memory, bias: Tensor) -> Tensor:
    """softmax(q k' + bias) v. Where there are n rows to each of the memory's, those n share it."""
    queries = tokens.pad(attention.q(x))
    grouped = _heads(attention, queries.reshape(len(memory.keys), -1, queries.shape[-1]))
    # Written out, as torch's fused kernel is three times slower in bf16 on a CPU.
    mixed = (grouped @ memory.keys.mT + bias.to(grouped.dtype)).softmax(3) @ memory.values
    return attention.o(tokens.pack(mixed.transpose(1, 2).reshape(queries.shape)))


def self_attention(
    layer: Any, x: Tensor, tokens: Tokens, bias: Tensor, past: Memory | None = None
) -> tuple[Tensor, Memory]:
    normed = normalise(layer.layer_norm, x)
    memory = remember(layer.SelfAttention, normed, tokens)
    if past:
        memory = Memory(*(torch.cat(pair, 2) for pair in zip(past, memory, strict=True)))
    return x + attend(layer.SelfAttention, normed, tokens, memory, bias), memory


def cross_attention(layer: Any, x: Tensor, tokens: Tokens, memory: Memory, bias: Tensor) -> Tensor:
    return x + attend(layer.EncDecAttention, normalise(layer.layer_norm, x), tokens, memory, bias)


def feed_forward(layer: Any, x: Tensor) -> Tensor:
    return x + layer.DenseReluDense(normalise(layer.layer_norm, x))


def position_bias(first_layer: Any, length: int) -> Tensor:
    """(1, heads, length, length). T5 keeps it in a stack's first layer, for all of them."""
    return first_layer.SelfAttention.compute_bias(length, length)


def _heads(attention: Any, x: Tensor) -> Tensor:
    return x.unflatten(-1, (attention.n_heads, -1)).transpose(1, 2).contiguous()
