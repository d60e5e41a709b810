"""The one-to-one pairing with the highest total score (the Hungarian method)."""

from collections.abc import Sequence
from math import inf


def assign(scores: Sequence[Sequence[float]]) -> list[tuple[int, int]]:
    """Pairs of row and column, by row. A pair that scores zero or less is never made."""
    if not scores or not scores[0]:
        return []
    costs = [[-max(score, 0.0) for score in row] for row in scores]
    if len(costs) <= len(costs[0]):
        pairs = _cheapest_pairs(costs)
    else:
        pairs = [(row, column) for column, row in _cheapest_pairs(list(zip(*costs, strict=True)))]
    return sorted((row, column) for row, column in pairs if scores[row][column] > 0)


def _cheapest_pairs(costs: Sequence[Sequence[float]]) -> list[tuple[int, int]]:
    """A column for every row. There must be at least as many columns as rows."""
    row_of: dict[int, int] = {}
    prices = [0.0] * len(costs[0])
    for row in range(len(costs)):
        _seat(row, costs, row_of, prices)
    return [(row, column) for column, row in row_of.items()]


def _seat(row: int, costs: Sequence[Sequence[float]], row_of: dict[int, int], prices: list[float]) -> None:
    """Give `row` a column, moving seated rows along the cheapest path to a free one."""
    distance = [inf] * len(prices)
    came_from: list[int | None] = [None] * len(prices)
    unvisited = list(range(len(prices)))
    visited: list[int] = []
    column, mover, spent = None, row, 0.0
    while True:
        for other in unvisited:
            if (through := spent + costs[mover][other] - prices[other]) < distance[other]:
                distance[other], came_from[other] = through, column
        column = min(unvisited, key=distance.__getitem__)
        if column not in row_of:
            break
        unvisited.remove(column)
        visited.append(column)
        mover = row_of[column]
        spent = distance[column] - costs[mover][column] + prices[column]
    for other in visited:
        prices[other] += distance[other] - distance[column]
    while (previous := came_from[column]) is not None:
        row_of[column], column = row_of[previous], previous
    row_of[column] = row
