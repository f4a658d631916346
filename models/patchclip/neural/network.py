"""Patch-CLIP's network: one T5, run in three modes.

    apart     the encoder reads a patch, or a description, into a unit vector
    matching  a description attends to itself both ways, and to the patch: matched or not
    writing   a description attends to its own past, and to the patch: the next token

Matching and writing share the decoder's embeddings, cross-attention and feed-forward layers, and
each has its own self-attention. Both are told which tokens, and which pairs of tokens, the patch
holds: minutes of training on a CPU are too few to learn copying from attention alone.
"""

import copy
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.encoder import has_bf16
from models.patchclip.neural import layers
from models.patchclip.neural.backbone import load_backbone, shared_backbone, skeleton
from models.patchclip.neural.layers import HIDDEN, Memory, Tokens
from models.patchclip.neural.recipe import Recipe

VECTOR_WIDTH = 256
CPU = torch.device("cpu")


class Patches(NamedTuple):
    tokens: Tokens
    vectors: Tensor  # (patches, VECTOR_WIDTH)
    memories: list[Memory]  # for each layer's cross-attention
    firsts: Tensor  # (patches, length, 2): a token's first occurrence, and its first after the same


class Vocabulary(NamedTuple):
    ids: Tensor  # in rising order
    weights: Tensor  # their rows of the output layer


class Heads(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, VECTOR_WIDTH, bias=False)
        nn.init.orthogonal_(self.project.weight)
        # A token's worth to a match: by itself, if the patch holds it, and if it holds its pair.
        self.match = _constant(width, [-2.5, 3.0, 3.0])
        # What the same two facts add to a token's logit.
        self.lift = _constant(width, [1.0, 1.0])


class Network(nn.Module):
    def __init__(self, recipe: Recipe, device: torch.device = CPU) -> None:
        super().__init__()
        self.recipe, self.device = recipe, device
        if recipe.rank:
            t5, self.codec = shared_backbone(recipe.backbone, device)
            t5 = skeleton(t5)
        else:
            t5, self.codec = load_backbone(recipe.backbone)
        config, width = t5.config, t5.config.d_model
        self.start, self.end = config.decoder_start_token_id, config.eos_token_id
        self._output_scale = width**-0.5 if config.scale_decoder_outputs else 1.0
        self.embed, self.unembed = t5.shared, t5.lm_head
        self.encoder, self.decoder = t5.encoder, t5.decoder
        own = skeleton if recipe.rank else copy.deepcopy
        self.matcher = nn.ModuleList(own(block.layer[0]) for block in self.decoder.block)
        if recipe.rank:
            self._add_adapters(recipe.rank)
        self.heads = Heads(width)
        self.to(device).eval()

    def _add_adapters(self, rank: int) -> None:
        from peft import LoraConfig, inject_adapter_in_model  # slow; only once trained
        from peft.tuners.lora import LoraLayer

        frozen = tuple(f"encoder.block.{n}." for n in range(self.recipe.frozen_layers))
        targets = [
            name
            for name, module in self.named_modules()
            if isinstance(module, nn.Linear) and not name.startswith(("unembed", *frozen))
            if not name.endswith((".k", ".wi_0"))
        ]
        inject_adapter_in_model(
            LoraConfig(r=rank, lora_alpha=4 * rank, target_modules=targets), self
        )
        for module in self.modules():
            if isinstance(module, LoraLayer):
                module.cast_input_dtype_enabled = False  # autocast does it

    def tuned(self) -> dict[str, nn.Parameter]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def load(self, weights: Mapping[str, Tensor]) -> None:
        for name, weight in self.tuned().items():
            weight.data.copy_(weights[name])

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=has_bf16(self.device))

    @contextmanager
    def answering(self) -> Iterator[None]:
        with torch.inference_mode(), self.autocast():
            yield

    def subjects(self, texts: Sequence[str]) -> Tokens:
        most = self.recipe.subject_tokens
        return Tokens.of([self.codec.encode(text, most) for text in texts], self.device)

    def read_patches(self, digests: Sequence[str]) -> Patches:
        most = self.recipe.patch_tokens
        tokens = Tokens.of([self.codec.encode(text, most) for text in digests], self.device)
        states, vectors = self._encode(tokens)
        memories = [
            layers.remember(block.layer[1].EncDecAttention, states, tokens)
            for block in self.decoder.block
        ]
        same = (tokens.ids[:, :, None] == tokens.ids[:, None, :]).tril(-1)
        repeats = torch.stack([same.any(2), (same & same.roll((1, 1), (1, 2))).any(2)], 2)
        counted = tokens.mask & (tokens.ids != self.end)
        return Patches(tokens, vectors, memories, ~repeats & counted[:, :, None])

    def read_subjects(self, subjects: Tokens) -> Tensor:
        return self._encode(subjects)[1]

    def match(self, patches: Patches, subjects: Tokens) -> Tensor:
        """The logit that each subject is its patch's. Each patch has as many, in a run."""
        bias = layers.position_bias(self.matcher[0], subjects.ids.shape[1])
        bias = bias.tril() + bias.tril(-1).mT + subjects.padding_bias  # the decoder's, mirrored
        states, _ = self._decode(self.matcher, patches, subjects, bias)
        ids, previous = subjects.ids[subjects.mask], self._shifted(subjects).ids[subjects.mask]
        held, marks = self._marks(patches, subjects, previous)
        own_marks = (marks & (held == ids[:, None])[:, :, None]).any(1)
        worth = self.heads.match(_unit(states)).float()
        return subjects.mean(worth * functional.pad(own_marks, (1, 0), value=1)).sum(1)

    def surprise(self, patches: Patches, subjects: Tokens) -> Tensor:
        """-log p(token | the tokens before it, the patch), as (subjects, length)."""
        weights = self.unembed.weight
        every = Vocabulary(torch.arange(len(weights), device=self.device), weights)
        logits, _ = self.next_logits(patches, self._shifted(subjects), every)
        losses = functional.cross_entropy(logits, subjects.ids[subjects.mask], reduction="none")
        return subjects.pad(losses)

    def next_logits(
        self, patches: Patches, tokens: Tokens, vocabulary: Vocabulary, past: Sequence[Memory] = ()
    ) -> tuple[Tensor, list[Memory]]:
        """What may follow each token, as (tokens, vocabulary), and the memory to go on from."""
        attentions = [block.layer[0] for block in self.decoder.block]
        seen = past[0].keys.shape[2] if past else 0
        bias = layers.position_bias(attentions[0], seen + tokens.ids.shape[1])
        bias = (bias + torch.full_like(bias, HIDDEN).triu(1))[:, :, seen:]
        states, memories = self._decode(attentions, patches, tokens, bias, past)
        held, marks = self._marks(patches, tokens, tokens.ids[tokens.mask])
        lift = (marks * self.heads.lift(_unit(states)).float()[:, None, :]).sum(2)
        logits = functional.linear(states * self._output_scale, vocabulary.weights).float()
        return logits.scatter_add_(1, torch.searchsorted(vocabulary.ids, held), lift), memories

    def _encode(self, tokens: Tokens) -> tuple[Tensor, Tensor]:
        x = self.embed(tokens.pack(tokens.ids)).float()
        bias = layers.position_bias(self.encoder.block[0].layer[0], tokens.ids.shape[1])
        bias = bias + tokens.padding_bias.to(bias.dtype)
        for block in self.encoder.block:
            x, _ = layers.self_attention(block.layer[0], x, tokens, bias)
            x = layers.feed_forward(block.layer[1], x)
        x = layers.normalise(self.encoder.final_layer_norm, x)
        return x, functional.normalize(self.heads.project(tokens.mean(x.float())).float())

    def _decode(
        self,
        attentions: Any,
        patches: Patches,
        tokens: Tokens,
        bias: Tensor,
        past: Sequence[Memory] = (),
    ) -> tuple[Tensor, list[Memory]]:
        x = self.embed(tokens.pack(tokens.ids)).float()
        padding, memories = patches.tokens.padding_bias, []
        for n, (attention, block) in enumerate(zip(attentions, self.decoder.block, strict=True)):
            x, memory = layers.self_attention(attention, x, tokens, bias, past[n] if past else None)
            x = layers.cross_attention(block.layer[1], x, tokens, patches.memories[n], padding)
            x = layers.feed_forward(block.layer[2], x)
            memories.append(memory)
        return layers.normalise(self.decoder.final_layer_norm, x[: len(tokens.places)]), memories

    def _shifted(self, tokens: Tokens) -> Tokens:
        return Tokens(functional.pad(tokens.ids[:, :-1], (1, 0), value=self.start), tokens.mask)

    @staticmethod
    def _marks(patches: Patches, tokens: Tokens, previous: Tensor) -> tuple[Tensor, Tensor]:
        """For each packed token, its patch's ids; and marks on each distinct one of those, and on
        each distinct one that follows `previous` there: (tokens, length) and (tokens, length, 2).
        """
        owner = tokens.rows // (len(tokens.ids) // len(patches.vectors))
        held = patches.tokens.ids[owner]
        follows = held.roll(1, 1) == previous[:, None]
        return held, patches.firsts[owner] & torch.stack([torch.ones_like(follows), follows], 2)


def _constant(width: int, start: list[float]) -> nn.Linear:
    """A layer that gives `start` for any input, until it learns better."""
    layer = nn.Linear(width, len(start))
    nn.init.zeros_(layer.weight)
    layer.bias.data.copy_(torch.tensor(start))
    return layer


def _unit(states: Tensor) -> Tensor:
    """Backbones' states differ in scale, and the heads' learning rate should not have to."""
    return functional.rms_norm(states.float(), states.shape[-1:])
