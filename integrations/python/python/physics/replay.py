"""Replays: one HTML page that plays a run in 3D."""

from __future__ import annotations

import html
import pathlib

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._data import Path, to_json
from .model import Model


class Replay:
    """The frames of a run, from `World.record` or `Replay.of_motion`. A notebook shows it inline."""

    def __init__(self, film: _native.Film, title: str) -> None:
        self._film, self.title = film, title

    @classmethod
    def of_motion(cls, model: Model, positions: ArrayLike, time_step: float) -> Replay:
        """Poses a model at each row of joint positions, `time_step` s apart, as for one world of a batch."""
        world = _native.World(to_json(world={"gravity": model.gravity, "rate": 1 / time_step}), "", 1)
        world.add_robot(model._native, None, [0, 0, 0], [0, 0, 0, 1])
        first, *rest = np.ascontiguousarray(positions, dtype=np.float64)
        world.write_robot("positions", model.name, first)
        film = world.start_film()
        for row in rest:
            world.write_robot("positions", model.name, row)
            world.step(1, False)
        return cls(film, model.name)

    def __len__(self) -> int:
        return self._film.frame_count()

    def to_html(self) -> str:
        """One page, which opens offline."""
        return self._film.to_html(self.title)

    def save(self, path: Path) -> None:
        """Writes that page."""
        pathlib.Path(path).write_text(self.to_html(), encoding="utf-8")

    def _repr_html_(self) -> str:
        # In a frame of its own, the page's styles and ids cannot meet the notebook's.
        return f'<iframe srcdoc="{html.escape(self.to_html())}" style="width:100%;height:560px;border:0"></iframe>'
