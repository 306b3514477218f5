"""CGCNN (Xie and Grossman, 2018) and OGCNN (Karamad et al., 2020), which differ in their input."""

from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import silu

from catalode.ml.graphs.graph import REACH, Graphs

_STEP = 0.25  # Å between the Gaussians in which a distance is expanded
_CENTRES = torch.arange(0.5, REACH + _STEP, _STEP)


class Batch(NamedTuple):
    """Some graphs, as a network takes them."""

    inputs: Tensor
    centre: Tensor
    neighbour: Tensor
    length: Tensor
    count: Tensor
    pools: Tensor
    """For each graph, the nodes' shares of its atoms and of its hydrogen."""

    @classmethod
    def of(cls, graphs: Graphs, inputs: np.ndarray) -> Self:
        owner = np.repeat(np.arange(len(graphs)), graphs.nodes)
        pools = np.zeros((len(graphs), 2, len(owner)))
        pools[owner, :, np.arange(len(owner))] = np.column_stack(
            [graphs.atoms, graphs.atoms * (graphs.number == 1)]
        )
        pools /= pools.sum(axis=2, keepdims=True).clip(1)
        floats = (graphs.length[:, None], graphs.count[:, None], pools)
        return cls(
            torch.from_numpy(inputs),
            *map(torch.from_numpy, graphs.ends()),
            *(torch.from_numpy(each).float() for each in floats),
        )


class Convolution(nn.Module):
    """Each atom gains the sum of its neighbours' gated messages."""

    def __init__(self, width: int) -> None:
        super().__init__()
        # One layer on (atom, neighbour, bond), in parts, so that each atom is multiplied once.
        self.own = nn.Linear(width, 2 * width)
        self.other = nn.Linear(width, 2 * width, bias=False)
        self.bond = nn.Linear(len(_CENTRES), 2 * width, bias=False)
        self.norm = nn.LayerNorm(width)

    def forward(self, atoms: Tensor, bonds: Tensor, batch: Batch) -> Tensor:
        ends = self.own(atoms).index_select(0, batch.centre)
        ends += self.other(atoms).index_select(0, batch.neighbour)
        gate, message = torch.addmm(ends, bonds, self.bond.weight.T).chunk(2, dim=1)
        messages = gate.sigmoid() * silu(message) * batch.count
        return atoms + self.norm(torch.zeros_like(atoms).index_add_(0, batch.centre, messages))


class Network(nn.Module):
    """The papers pool all atoms. Here hydrogen is also pooled apart, or a slab would drown it."""

    def __init__(self, inputs: int, width: int, layers: int, encoded: bool) -> None:
        """OGCNN's many inputs are `encoded` by two layers, where CGCNN has one."""
        super().__init__()
        self.embed = _two_layers(inputs, 2 * width, width) if encoded else nn.Linear(inputs, width)
        self.convolutions = nn.ModuleList(Convolution(width) for _ in range(layers))
        self.head = _two_layers(2 * width, 4 * width, 1)

    @classmethod
    def seeded(cls, seed: int, inputs: int, width: int, layers: int, encoded: bool) -> Self:
        """With PyTorch's usual first weights, but not from its generator, which threads share."""
        with torch.device("meta"):
            network = cls(inputs, width, layers, encoded)
        generator = torch.Generator().manual_seed(seed)
        for layer in network.to_empty(device="cpu").modules():
            if isinstance(layer, nn.LayerNorm):
                layer.reset_parameters()
            elif isinstance(layer, nn.Linear):
                bound = layer.in_features**-0.5
                for weights in layer.parameters():
                    nn.init.uniform_(weights, -bound, bound, generator)
        return network

    def forward(self, batch: Batch) -> Tensor:
        atoms = self.embed(batch.inputs)
        # Far tails would be subnormal numbers, with which a CPU is very slow.
        bonds = torch.exp(-(((batch.length - _CENTRES) / _STEP) ** 2).clamp(max=20))
        for convolution in self.convolutions:
            atoms = convolution(atoms, bonds, batch)
        return self.head((batch.pools @ atoms).flatten(1)).squeeze(1)


def _two_layers(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.SiLU(), nn.Linear(hidden, outputs))
