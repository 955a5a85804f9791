"""Download a SmolLM2 model and write it as 8-bit GGUF. conda-forge's llama.cpp has no converter."""

import argparse
import json
import tempfile
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

JSON_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")
QUANTISATION = gguf.GGMLQuantizationType.Q8_0


def add_shape(writer: gguf.GGUFWriter, config: dict) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer: gguf.GGUFWriter, tokenizer: dict, settings: dict) -> None:
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(ids[settings["bos_token"]])
    writer.add_eos_token_id(ids[settings["eos_token"]])
    writer.add_add_bos_token(False)
    writer.add_chat_template(settings["chat_template"])


def interleaved(weights: np.ndarray, heads: int) -> np.ndarray:
    """Transformers keeps each head's rotary pairs in two halves; llama.cpp side by side."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_tensors(writer: gguf.GGUFWriter, config: dict, path: str) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for key, tensor in load_file(path).items():
        name, weights = names.get_name(key, try_suffixes=(".weight",)), tensor.float().numpy()
        if (layer := key.split(".")[-2]) in heads:
            weights = interleaved(weights, heads[layer])
        if weights.ndim == 1:
            writer.add_tensor(name, weights)
        else:
            writer.add_tensor(name, gguf.quantize(weights, QUANTISATION), raw_dtype=QUANTISATION)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.output.parent) as folder:

        def download(name: str) -> str:
            return hf_hub_download(arguments.model, name, local_dir=folder)

        config, tokenizer, settings = (
            json.loads(Path(download(name)).read_bytes()) for name in JSON_FILES
        )
        unfinished = Path(folder, "model.gguf")
        writer = gguf.GGUFWriter(unfinished, "llama")
        add_shape(writer, config)
        add_tokenizer(writer, tokenizer, settings)
        add_tensors(writer, config, download("model.safetensors"))
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        unfinished.replace(arguments.output)


if __name__ == "__main__":
    main()
