"""Which of an earlier set of models are today's."""

from collections.abc import Sequence
from typing import Protocol, TypeVar


class _Named(Protocol):
    @property
    def name(self) -> str: ...


Earlier = TypeVar("Earlier", bound=_Named)


def match_models(names: Sequence[str], earlier: Sequence[Earlier]) -> dict[str, Earlier]:
    """Give earlier models under today's names: the same name, or directly when each side has one."""
    if len(names) == len(earlier) == 1:
        return {names[0]: earlier[0]}
    return {model.name: model for model in earlier if model.name in names}
