"""Training the networks with PyTorch, and exporting their weights for NumPy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from socketassist.fitting.pose import networks
from socketassist.fitting.pose.networks import Kind
from socketassist.geometry.arrays import Array


class Learner:
    """`networks.Layers` in PyTorch. Each layer is made when it is first used."""

    def __init__(self) -> None:
        self.layers = nn.ModuleDict()

    def conv(self, name: str, x: Any, channels: int, stride: int = 1) -> Any:
        if name not in self.layers:
            convolution = nn.Conv2d(x.shape[1], channels, 3, stride, padding=(1, 0), bias=False)
            self.layers[name] = nn.Sequential(convolution, nn.BatchNorm2d(channels))
        return self.layers[name](torch.cat([x[..., -1:], x, x[..., :1]], dim=3)).relu()

    def mix(self, name: str, x: Any, channels: int) -> Any:
        if name not in self.layers:
            self.layers[name] = nn.Conv2d(x.shape[1], channels, 1)
        return self.layers[name](x)

    def double(self, x: Any) -> Any:
        return functional.interpolate(x, scale_factor=2)

    def dropout(self, x: Any, share: float, patch: tuple[int, int] = (1, 1)) -> Any:
        channels = x.shape[1] if patch == (1, 1) else 1
        kept = torch.ones(len(x), channels, x.shape[2] // patch[0], x.shape[3] // patch[1], dtype=x.dtype)
        return x * functional.interpolate(functional.dropout(kept, share), scale_factor=patch)

    def export(self) -> dict[str, Array]:
        """The weights for `networks.Trained`, with batch normalisation folded in."""
        weights = {}
        for name, layer in self.layers.eval().items():
            plain = nn.utils.fuse_conv_bn_eval(*layer) if isinstance(layer, nn.Sequential) else layer
            weights[name] = torch.vstack([plain.weight.flatten(1).T, plain.bias]).detach().half().numpy()
        return weights


def outline_loss(learner: Learner, pictures: Any, answers: Any) -> Any:
    """The mean absolute error."""
    return (networks.outline(learner, pictures, answers.shape[1]).float() - answers).abs().mean()


def detail_loss(learner: Learner, pictures: Any, answers: Any) -> Any:
    """The mean absolute error, and a Laplace likelihood for the spread."""
    guess, log_spread = (part.float() for part in networks.detail(learner, pictures, answers.shape[1]))
    error = (guess - answers).abs()
    # The spread learns the size of the error without being allowed to excuse it.
    return error.mean() + 0.1 * (error.detach() * (-log_spread).exp() + log_spread).mean()


def search_loss(learner: Learner, pictures: Any, kinds: Any, heat: Any, poses: Any) -> Any:
    """Cross-entropy over the kinds and the cells, and the error of the poses near the joint.

    Each batch is turned about its axis, and half of it is mirrored into the other side's limbs.
    """
    turn, mirrored = int(torch.randint(heat.shape[-1], ())), torch.rand(len(kinds)) < 0.5

    def varied(x: Any, step: int) -> Any:
        return torch.where(mirrored[:, None, None, None], x.flip(-1).roll(1, -1), x).roll(step * turn, -1)

    sides = torch.stack([~mirrored, mirrored], 1)[..., None, None]
    heat, poses = varied(heat[:, None], 1), varied(poses.float(), 1)
    poses = torch.where(sides[:, 1:], poses * torch.tensor(networks.MIRRORED_POSE)[:, None, None], poses)
    pictures = varied(pictures, 2).contiguous(memory_format=torch.channels_last)
    cells, guess, absent = (part.float() for part in networks.search(learner, pictures))
    target = torch.hstack([functional.one_hot(kinds, len(Kind))[:, : Kind.JOINT], (heat * sides).flatten(1)])
    found = functional.cross_entropy(torch.hstack([absent, cells.flatten(1)]), target)
    return found + 0.3 * (heat.sqrt() * (guess - poses).abs()).sum((1, 2, 3)).mean() / 2


@dataclass(frozen=True)
class Recipe:
    """How one network is trained, with AdamW and a one-cycle schedule in each stage."""

    loss: Callable[..., Any]
    epochs: tuple[int, int]  # in each stage
    batch: int = 64
    rate: float = 4e-3
    decay: float = 0.05


OUTLINE = Recipe(outline_loss, (8, 6), batch=256, rate=1.5e-3, decay=1.0)
RECIPES = {"search": [Recipe(search_loss, (12, 8))], "refine": [OUTLINE, Recipe(detail_loss, (3, 2))]}
LATER_RATE = 0.5  # of a recipe's, in the second stage


def train(
    learner: Learner, recipe: Recipe, stage: int, data: Sequence[Array], progress: Callable[[str], None]
) -> None:
    """Train a new learner, or go on with one, on columns of examples."""
    loss, epochs, batch = recipe.loss, recipe.epochs[stage], recipe.batch
    torch.manual_seed(stage)
    columns = [torch.from_numpy(column) for column in data]
    learner.layers.train()

    def loss_of(rows: Any) -> Any:
        pictures = columns[0][rows].bfloat16().contiguous(memory_format=torch.channels_last)
        with torch.autocast("cpu", torch.bfloat16):
            return loss(learner, pictures, *(column[rows] for column in columns[1:]))

    loss_of(torch.arange(batch))
    learner.layers.to(memory_format=torch.channels_last)
    steps = len(data[0]) // batch
    optimiser = torch.optim.AdamW(learner.layers.parameters(), weight_decay=recipe.decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, recipe.rate * LATER_RATE**stage, total_steps=epochs * steps, pct_start=0.1
    )
    for epoch in range(epochs):
        losses = []
        for rows in torch.randperm(len(data[0]))[: steps * batch].reshape(steps, batch):
            optimiser.zero_grad()
            value = loss_of(rows)
            value.backward()
            optimiser.step()
            schedule.step()
            losses.append(value.item())
        progress(f"{loss.__name__}: epoch {epoch + 1} of {epochs}, loss {np.mean(losses):.3f}")
