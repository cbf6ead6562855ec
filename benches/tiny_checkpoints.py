"""Writes the tests' tiny checkpoints, with random weights, and transformers' results for each."""

import argparse
import json
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
from transformers import AutoConfig, AutoModel, AutoModelForCausalLM, AutoModelForMaskedLM

from transformers_peer import CAUSAL, Reference

SHORT = ["The horse raced past the barn fell.", "Zoë paid 12€ at the café 👍🏽 naïvely", "a"]
SENTENCES = [*SHORT, " ".join(SHORT * 2)]
SPECIALS = ["<s>", "<pad>", "</s>", "<unk>"]
SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "max_position_embeddings": 32}
LLAMA3 = {"rope_type": "llama3", "factor": 4.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0}

# For each architecture: its tokeniser, the type of its stored weights, and its own settings.
KINDS: dict[str, tuple[str, torch.dtype, dict[str, Any]]] = {
    "bert": ("word pieces", torch.float32, {"intermediate_size": 24}),
    "distilbert": ("word pieces", torch.float16, {"hidden_dim": 24}),
    "roberta": ("bytes", torch.float32, {"intermediate_size": 24, "layer_norm_eps": 1e-5}),
    "xlm-roberta": ("characters", torch.float16, {"intermediate_size": 24}),
    "gpt2": ("bytes", torch.float32, {}),
    "gpt_neox": ("bytes", torch.float16, {"intermediate_size": 24, "rotary_pct": 0.5}),
    "llama": (
        "characters",
        torch.bfloat16,
        {
            "intermediate_size": 24,
            "num_key_value_heads": 1,
            "rope_theta": 50.0,
            "rope_scaling": LLAMA3 | {"original_max_position_embeddings": 24},
        },
    ),
}


def tokenizer_of(kind: str) -> Tokenizer:
    if kind == "word pieces":
        tokenizer = Tokenizer(models.WordPiece(unk_token="<unk>"))
        tokenizer.normalizer, tokenizer.pre_tokenizer = (
            normalizers.BertNormalizer(),
            pre_tokenizers.BertPreTokenizer(),
        )
        trainer = trainers.WordPieceTrainer(vocab_size=70, special_tokens=SPECIALS)
    elif kind == "bytes":
        tokenizer, alphabet = Tokenizer(models.BPE()), pre_tokenizers.ByteLevel.alphabet()
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        trainer = trainers.BpeTrainer(vocab_size=290, special_tokens=SPECIALS, initial_alphabet=alphabet)
    else:
        tokenizer = Tokenizer(models.BPE(unk_token="<unk>"))
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        trainer = trainers.BpeTrainer(vocab_size=60, special_tokens=SPECIALS)
    tokenizer.train_from_iterator(SHORT, trainer)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    return tokenizer


def write(folder: Path, architecture: str) -> None:
    kind, dtype, own = KINDS[architecture]
    tokenizer = tokenizer_of(kind)
    ids = {"vocab_size": tokenizer.get_vocab_size(), "bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    config = AutoConfig.for_model(architecture, **SIZES, **ids, **own)
    with_head = AutoModelForCausalLM if architecture in CAUSAL else AutoModelForMaskedLM
    model = (AutoModel if architecture == "bert" else with_head).from_config(config).requires_grad_(False)
    # Biases and gains start at 0 and 1, which would hide a mistake in their use.
    for weights in model.parameters():
        weights += 0.25 * torch.randn_like(weights)
    model.to(dtype).save_pretrained(folder, max_shard_size="8KB" if architecture == "llama" else "1GB")
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    settings = {"tokenizer_class": "PreTrainedTokenizerFast", "cls_token": "<s>", "sep_token": "</s>"}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))

    def rounded(values: torch.Tensor) -> list[float]:
        return [round(value, 4) for value in values.flatten().tolist()]

    reference = Reference(str(folder))
    expected = [
        {"words": words, "states": rounded(reference.states(words, [0, 2]))}
        | ({"predictions": rounded(reference.predictions(words))} if reference.is_causal else {})
        for words in map(str.split, SENTENCES)
    ]
    (folder / "expected.json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")
    for name in ["tokenizer_config.json", "generation_config.json"]:
        (folder / name).unlink(missing_ok=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    torch.manual_seed(0)
    for architecture in KINDS:
        write(folder / architecture, architecture)


if __name__ == "__main__":
    main()
