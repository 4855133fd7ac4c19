"""A shard's spec: a rectangle of cells and the settings that they share. Its hash is the shard's name."""

import itertools
import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from thermolearn.core.keys import canonical, digest
from thermolearn.study.data import Data
from thermolearn.study.records import Stage, arguments


@dataclass(frozen=True)
class Spec:
    """`axes` has the values of each parameter, and leaves out those at their default.

    `copy` is raised to give the same cells another name, if the file with their first name is damaged.
    """

    axes: Mapping[str, list[Any]]
    settings: Mapping[str, Any]
    copy: int = 0

    @classmethod
    def of(cls, stage: Stage, axes: Mapping[str, list[Any]], settings: Mapping[str, Any]) -> "Spec":
        defaults = stage.defaults
        return cls({name: v for name, v in axes.items() if v != [defaults.get(name)]}, settings)

    @classmethod
    def parse(cls, text: str) -> "Spec":
        return cls(**json.loads(text))

    @cached_property
    def text(self) -> str:
        copy = {"copy": self.copy} if self.copy else {}
        return canonical({"axes": self.axes, "settings": self.settings, **copy})

    @cached_property
    def name(self) -> str:
        return digest(self.text)

    @cached_property
    def settings_text(self) -> str:
        return canonical(self.settings)

    @property
    def size(self) -> int:
        return math.prod(map(len, self.axes.values()))

    def full_axes(self, defaults: Mapping[str, Any]) -> dict[str, list[Any]]:
        """The axes, with those at their default put back."""
        return {name: [default] for name, default in defaults.items()} | dict(self.axes)

    def estimates(self, stage: Stage, estimate: Callable[..., float]) -> np.ndarray:
        """A stage's estimate for each cell, as an array that broadcasts over the stage's parameters."""
        axes, wanted = self.full_axes(stage.defaults), arguments(estimate)
        varying = [p.name for p in stage.parameters if p.name in wanted]
        settings = {**self.settings, **Data.among(self.settings)}
        fixed = {name: settings.get(name) for name in wanted if name not in varying}
        points = itertools.product(*(axes[name] for name in varying))
        values = [estimate(**dict(zip(varying, point, strict=True)), **fixed) for point in points]
        return np.reshape(values, [len(axes[p.name]) if p.name in varying else 1 for p in stage.parameters])

    def seconds(self, stage: Stage) -> float:
        return float(self.estimates(stage, stage.seconds).mean()) * self.size

    def overlap(
        self, defaults: Mapping[str, Any], places: Mapping[str, Mapping[Any, int]]
    ) -> dict[str, tuple[list[int], list[int]]] | None:
        """The cells shared with a grid, whose `places` give each value's index; None if there are none.

        For each parameter it returns the indices of the shared values in this shard, and in the grid.
        """
        axes, shared = self.full_axes(defaults), {}
        for name, place in places.items():
            own = [i for i, value in enumerate(axes[name]) if value in place]
            if not own:
                return None
            shared[name] = own, [place[axes[name][i]] for i in own]
        return shared


def positions(values: Any) -> dict[Any, int]:
    """The distinct values, numbered in order of first appearance."""
    return {value: i for i, value in enumerate(dict.fromkeys(values))}
