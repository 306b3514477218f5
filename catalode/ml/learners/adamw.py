"""The Adam optimiser, and training a network of rectified units with it, on any loss.

Networks use AdamW (Loshchilov and Hutter, 2019), with a learning rate that falls to zero, so
the last weights need no early stopping.
"""

import itertools
from collections.abc import Sequence

import numpy as np

_WARM_UP = 100
_TINY = 1e-20  # Keeps the moments of idle units clear of denormal numbers, which are slow.
_MASKS = 1 << 18

Layers = list[tuple[np.ndarray, np.ndarray]]


class Adam:
    """Running means of a gradient and of its square, which forget at these two rates."""

    def __init__(self, values: np.ndarray, fast: float, slow: float):
        self._mean, self._square = np.zeros((2, len(values)), values.dtype)
        self._fast, self._slow = fast, slow

    def step(self, gradient: np.ndarray, rate: float) -> np.ndarray:
        """How far to move uphill."""
        self._mean += self._fast * (gradient - self._mean) + _TINY
        self._square += self._slow * (gradient * gradient - self._square) + _TINY
        return rate * self._mean / (np.sqrt(self._square) + 1e-7)


class Descent:
    """Call `forward` and then `backward`, `steps` times."""

    def __init__(
        self,
        sizes: Sequence[int],
        steps: int,
        learning_rate: float,
        weight_decay: float,
        random: np.random.Generator,
        dropout: float = 0,
    ):
        if min(*sizes[1:], steps, learning_rate) <= 0 or weight_decay < 0 or not 0 <= dropout < 1:
            raise ValueError("its parameters must be positive, and dropout below 1.")
        shapes = list(itertools.pairwise(sizes))
        size = sum((inputs + 1) * outputs for inputs, outputs in shapes)
        self._state = np.zeros((2, size), np.float32)
        self._adam = Adam(self._state[0], 0.1, 0.01)
        self.layers, self._slopes = (_layers(flat, shapes) for flat in self._state)
        for weights, _ in self.layers:
            weights[:] = random.normal(0, max(len(weights), 1) ** -0.5, weights.shape)
        self._rates = (learning_rate * min((n + 1) / _WARM_UP, 1 - n / steps) for n in range(steps))
        self._decay, self._random, self._kept = weight_decay, random, 1 - dropout
        # Drawing a mask for each step would take longer than the step, so each is cut from one.
        self._masks = (
            (random.random(_MASKS, np.float32) < self._kept) / np.float32(self._kept)
            if dropout
            else None
        )
        self._inputs: list[np.ndarray] = []

    def forward(self, x: np.ndarray) -> np.ndarray:
        self._inputs = [x]
        for weights, bias in self.layers[:-1]:
            units = np.maximum(self._inputs[-1] @ weights + bias, 0)
            if self._masks is not None:
                start = self._random.integers(_MASKS - units.size)
                units *= self._masks[start : start + units.size].reshape(units.shape)
            self._inputs.append(units)
        return self._inputs[-1] @ self.layers[-1][0] + self.layers[-1][1]

    def backward(self, pull: np.ndarray) -> None:
        """One step, given the slope of the loss by each output of the last `forward`."""
        for depth in reversed(range(len(self.layers))):
            np.matmul(self._inputs[depth].T, pull, out=self._slopes[depth][0])
            pull.sum(axis=0, out=self._slopes[depth][1])
            if depth:
                pull = pull @ self.layers[depth][0].T
                pull *= self._inputs[depth] > 0
                if self._masks is not None:
                    pull /= self._kept
        (values, gradient), rate = self._state, next(self._rates)
        values *= 1 - rate * self._decay
        values -= self._adam.step(gradient, rate)

    def fitted(self) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """The weights of each layer, and the biases."""
        return [w.astype(float) for w, _ in self.layers], [b.astype(float) for _, b in self.layers]


def _layers(flat: np.ndarray, shapes: list[tuple[int, int]]) -> Layers:
    """Each layer's weights and biases, as views of one vector that the optimiser steps at once."""
    ends = np.cumsum([(inputs + 1) * outputs for inputs, outputs in shapes])
    blocks = (
        part.reshape(-1, n) for part, (_, n) in zip(np.split(flat, ends), shapes, strict=False)
    )
    return [(block[:-1], block[-1]) for block in blocks]
