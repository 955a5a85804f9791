"""Muon for the blocks' matrices and AdamW for the rest, with state that fits in safetensors.

`torch.optim.Muon` always works in bfloat16, which processors without such instructions emulate
slowly.
"""

import torch
from torch import Tensor, nn

from chessinterp.gpt.model import ChessGPT
from chessinterp.gpt.presets import Recipe

MOMENTUM = 0.95
MATRIX_DECAY = 0.05
TABLE_DECAY = 0.01
ADAM_BETAS = (0.9, 0.98)
# Keller Jordan's quintic: five rounds bring every singular value close to 1.
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
NEWTON_SCHULZ_ROUNDS = 5


def orthogonalised(matrices: Tensor) -> Tensor:
    """[n, rows, columns] with the same singular vectors, and singular values near 1."""
    tall = matrices.shape[1] > matrices.shape[2]
    x = matrices.mT if tall else matrices
    x = x / (x.norm(dim=(1, 2), keepdim=True) + torch.finfo(x.dtype).eps)
    x = x.bfloat16() if x.is_cuda else x
    linear, cubic, quintic = NEWTON_SCHULZ
    for _ in range(NEWTON_SCHULZ_ROUNDS):
        gram = x @ x.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)
        x = torch.baddbmm(x, polynomial, x, beta=linear)
    return (x.mT if tall else x).float()


class Optimizer:
    def __init__(self, model: ChessGPT, recipe: Recipe) -> None:
        self._recipe = recipe
        matrices = [module.weight for module in model.modules() if isinstance(module, nn.Linear)]
        shapes = sorted({matrix.shape for matrix in matrices})
        self._groups = [[m for m in matrices if m.shape == shape] for shape in shapes]
        self._momenta = [torch.zeros_like(torch.stack([*group])) for group in self._groups]
        rest = [p for p in model.parameters() if not any(p is matrix for matrix in matrices)]
        self._adam = torch.optim.AdamW(rest, betas=ADAM_BETAS, weight_decay=TABLE_DECAY, fused=True)

    @torch.no_grad()
    def step(self, schedule: float) -> None:
        """`schedule` is the share of the recipe's learning rates to use."""
        self._adam.param_groups[0]["lr"] = schedule * self._recipe.table_rate
        self._adam.step()
        rate = schedule * self._recipe.matrix_rate
        for group, momentum in zip(self._groups, self._momenta, strict=True):
            gradients = torch.stack([matrix.grad for matrix in group if matrix.grad is not None])
            momentum.lerp_(gradients, 1 - MOMENTUM)
            updates = orthogonalised(gradients.lerp_(momentum, MOMENTUM))  # Nesterov
            _, rows, columns = updates.shape
            for matrix, update in zip(group, updates, strict=True):
                matrix.mul_(1 - rate * MATRIX_DECAY)
                matrix.sub_(update, alpha=rate * max(1, rows / columns) ** 0.5)

    def state(self) -> dict[str, Tensor]:
        tensors = {f"muon.{index}": momentum for index, momentum in enumerate(self._momenta)}
        for index, values in self._adam.state_dict()["state"].items():
            tensors |= {f"adam.{index}.{name}": value for name, value in values.items()}
        return tensors

    def restore(self, tensors: dict[str, Tensor]) -> None:
        adam: dict[int, dict[str, Tensor]] = {}
        for key, value in tensors.items():
            kind, index, *name = key.split(".")
            if kind == "muon":
                self._momenta[int(index)].copy_(value)
            else:
                adam.setdefault(int(index), {})[name[0]] = value
        self._adam.load_state_dict(self._adam.state_dict() | {"state": adam})
