"""Models as safetensors files, which hold numbers and JSON and can run no code."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from chessinterp.errors import ChessinterpError
from chessinterp.gpt.model import ChessGPT
from chessinterp.gpt.presets import Architecture

FORMAT_VERSION = 1
_OPTIMIZER = "optimizer."


@dataclass
class Checkpoint:
    model: ChessGPT
    card: dict[str, Any]  # how it was trained
    optimizer: dict[str, Tensor] = field(default_factory=dict)  # only while training is unfinished


def write_checkpoint(checkpoint: Checkpoint, path: Path) -> None:
    """A finished model is stored in half precision; an unfinished one exactly, to be resumed."""
    precision = torch.float32 if checkpoint.optimizer else torch.float16
    tensors = {name: value.to(precision) for name, value in checkpoint.model.state_dict().items()}
    tensors |= {_OPTIMIZER + name: value for name, value in checkpoint.optimizer.items()}
    header = {"architecture": asdict(checkpoint.model.size), "card": checkpoint.card}
    write_tensors(path, "checkpoint", header, tensors)


def read_checkpoint(path: Path) -> Checkpoint:
    with read_tensors(path, "checkpoint") as (header, tensors):
        saved = [name for name in tensors if name.startswith(_OPTIMIZER)]
        optimizer = {name.removeprefix(_OPTIMIZER): tensors.pop(name) for name in saved}
        model = ChessGPT(Architecture(**header["architecture"]))
        model.load_state_dict(tensors)
        return Checkpoint(model.requires_grad_(False), header["card"], optimizer)


def write_tensors(
    path: Path, kind: str, header: dict[str, Any], tensors: dict[str, Tensor]
) -> None:
    """The file appears whole or not at all."""
    text = json.dumps({"format_version": FORMAT_VERSION, **header})
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(save({k: v.contiguous() for k, v in tensors.items()}, {kind: text}))
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def read_tensors(path: Path, kind: str) -> Iterator[tuple[dict[str, Any], dict[str, Tensor]]]:
    """The header and the tensors. If the block finds them wrong, the error names the file."""
    try:
        with safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {})[kind])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if header["format_version"] != FORMAT_VERSION:
            raise ChessinterpError(
                f"{path} has format {header['format_version']}, and this version of chessinterp "
                f"reads format {FORMAT_VERSION}"
            )
        yield header, tensors
    except (OSError, SafetensorError) as error:
        raise ChessinterpError(f"cannot read {path}: {error}") from None
    except (KeyError, TypeError, ValueError, RuntimeError):
        raise ChessinterpError(f"{path} is not a ChessGPT {kind}") from None
