"""Muon (Jordan and others, 2024), which trains the command encoder on fewer texts than Adam.

torch's own computes in bfloat16, which is slow on most CPUs, and takes matrices only.
"""

import torch
from torch import Tensor, nn

MOMENTUM = 0.9
STEP_SIZE = 0.25  # root mean square of a matrix's step at a rate of 1; about that of Adam's


class Muon(torch.optim.AdamW):
    """Momentum made orthogonal for the matrices of layers, and AdamW for all else."""

    def __init__(self, network: nn.Module, weight_decay: float) -> None:
        super().__init__(network.parameters(), betas=(0.9, 0.98), weight_decay=0, fused=True)
        layers = [layer for layer in network.modules() if isinstance(layer, nn.Linear | nn.LSTM)]
        self.matrices = [p for layer in layers for p in layer.parameters() if p.ndim == 2]
        self.matrix_decay = weight_decay

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]  # it takes no closure
        rate = self.param_groups[0]["lr"]
        for matrix in self.matrices:
            gradient, matrix.grad = matrix.grad, None  # so that AdamW passes over it
            assert gradient is not None
            if not (state := self.state[matrix]):
                # AdamW loads no saved state without a "step".
                state.update(step=torch.zeros(()), momentum=torch.zeros_like(matrix))
            state["momentum"].lerp_(gradient, 1 - MOMENTUM)
            direction = _orthogonal(gradient.lerp(state["momentum"], MOMENTUM))
            matrix.mul_(1 - rate * self.matrix_decay)
            matrix.sub_(direction, alpha=rate * STEP_SIZE * max(matrix.shape) ** 0.5)
        super().step()


def _orthogonal(matrix: Tensor) -> Tensor:
    """The same singular vectors, with singular values near 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(4):
        gram = matrix @ matrix.T
        factor = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrix = torch.addmm(matrix, factor, matrix, beta=3.4445)
    return matrix
