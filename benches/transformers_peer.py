"""What the transformers library gives for words, as a reference for treewise's own forward pass.

A text that is longer than the model's window is cut as the manual describes.
"""

from collections.abc import Iterator
from itertools import accumulate
from math import log
from typing import Any

import torch
from transformers import AutoConfig, AutoModel, AutoModelForCausalLM, AutoTokenizer

CAUSAL = {"gpt2", "gpt_neox", "llama"}
REREAD = 198


class Reference:
    def __init__(self, name: str) -> None:
        self.config = AutoConfig.from_pretrained(name)
        self.is_causal = self.config.model_type in CAUSAL
        kind = AutoModelForCausalLM if self.is_causal else AutoModel
        self.model = kind.from_pretrained(name, torch_dtype=torch.float32).eval().requires_grad_(False)
        self.tokenizer = AutoTokenizer.from_pretrained(name)

    def pieces(self, words: list[str]) -> tuple[list[int], list[int]]:
        """Their ids, and for each word how many start before its end."""
        encoded = self.tokenizer(" ".join(words), add_special_tokens=False, return_offsets_mapping=True)
        ends = accumulate(len(word) + 1 for word in words)
        starts = [start for start, _ in encoded.offset_mapping]
        return encoded.input_ids, [sum(start < end - 1 for start in starts) for end in ends]

    def windows(self, ids: list[int]) -> Iterator[tuple[list[int], slice]]:
        """Each one's pieces, and the places that it answers for. The first is the opening piece's."""
        positions = self.config.max_position_embeddings
        if self.is_causal:
            length, start, done = positions - 3, 0, -1
            while done < len(ids):
                end = min(start + length, len(ids))
                yield [self.config.bos_token_id, *ids[start:end]], slice(done + 1 - start, None)
                start, done = end - min(REREAD, (length + 1) // 2), end
            return
        length, start, done = positions - (4 if "roberta" in self.config.model_type else 2), 0, -1
        while done < len(ids):
            end = min(start + length, len(ids))
            last = end if end == len(ids) else end - length // 4
            framed = [self.tokenizer.cls_token_id, *ids[start:end], self.tokenizer.sep_token_id]
            yield framed, slice(done + 1 - start, last + 1 - start)
            start, done = min(start + length // 2, max(len(ids) - length, 0)), last

    def outputs(self, ids: list[int]) -> Iterator[tuple[Any, slice]]:
        for pieces, places in self.windows(ids):
            yield self.model(torch.tensor([pieces]), output_hidden_states=True), places

    def states(self, words: list[str], layers: list[int]) -> torch.Tensor:
        """Of the shape (words, layers, width)."""
        ids, ends = self.pieces(words)
        parts = [torch.stack(output.hidden_states)[layers, 0, places] for output, places in self.outputs(ids)]
        return torch.cat(parts, dim=1)[:, ends].transpose(0, 1)

    def predictions(self, words: list[str]) -> torch.Tensor:
        """For each word: its surprisal, the plain sum over its pieces, and its first one's entropy."""
        ids, ends = self.pieces(words)
        logs = torch.cat([output.logits[0, places] for output, places in self.outputs(ids)]).log_softmax(-1)
        names = self.tokenizer.convert_ids_to_tokens(range(logs.shape[1]))
        spaced = torch.tensor([name is not None and name[0] in "Ġ▁" for name in names])
        boundary = spaced.clone()
        boundary[self.config.eos_token_id] = True
        rows = []
        for start, end in zip([0, *ends], ends, strict=False):
            plain = -sum(logs[place, ids[place]] for place in range(start, end))
            before = logs[start, boundary if spaced[ids[start]] else ~spaced].logsumexp(0)
            entropy = -(logs[start].double().exp() * logs[start]).sum()
            rows.append([plain - logs[end, boundary].logsumexp(0) + before, plain, entropy])
        return torch.tensor(rows) / log(2)
