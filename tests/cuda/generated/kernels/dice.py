"""Random choices that stay the same in every version of Python."""

from typing import Sequence, Tuple, TypeVar

Choice = TypeVar("Choice")


class Dice:
    """SplitMix64."""

    def __init__(self, seed: int) -> None:
        self.state = seed

    def below(self, limit: int) -> int:
        self.state = value = (self.state + 0x9E3779B97F4A7C15) % 2**64
        value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        value = (value ^ value >> 27) * 0x94D049BB133111EB % 2**64
        return (value ^ value >> 31) % limit

    def between(self, least: int, most: int) -> int:
        return least + self.below(most - least + 1)

    def one_in(self, count: int) -> bool:
        return self.below(count) == 0

    def pick(self, *choices: Choice) -> Choice:
        return choices[self.below(len(choices))]

    def weighted(self, choices: Sequence[Tuple[int, Choice]]) -> Choice:
        return self.pick(*(choice for weight, choice in choices for _ in range(weight)))
