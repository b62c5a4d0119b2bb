"""The choice of solver."""

from typing import Any, Literal

from ._native import PhysicsError

#: The solver that moves a model's joints alone. It is for batches of models.
JOINT_SPACE = "joint_space"


class Solver:
    """A solver's name and settings, as in `Solver("pgs", substeps=8)`. A name alone serves wherever one is taken."""

    def __init__(
        self,
        kind: str = "pgs",
        *,
        substeps: int | Literal["auto"] = "auto",
        iterations: int | None = None,
        **settings: bool | float | str,
    ) -> None:
        self.kind, self.substeps, self.iterations, self.settings = kind, substeps, iterations, settings

    def _as_key(self) -> dict[str, Any]:
        return {"kind": self.kind, "substeps": self.substeps, "iterations": self.iterations, **self.settings}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Solver) and self._as_key() == other._as_key()

    def __repr__(self) -> str:
        keys = ", ".join(f"{key}={value!r}" for key, value in self._as_key().items() if value is not None)
        return f"Solver({keys})"


def as_solver(solver: Solver | str) -> Solver:
    return Solver(solver) if isinstance(solver, str) else solver


def world_solver(solver: Solver | str) -> Solver:
    if as_solver(solver).kind == JOINT_SPACE:
        raise PhysicsError(f"the {JOINT_SPACE} solver cannot step a World: it is for a Batch of a Model")
    return as_solver(solver)
