"""The best one-to-one pairing of rows with columns."""

from collections.abc import Sequence
from math import inf


def assign(scores: Sequence[Sequence[float]]) -> list[tuple[int, int]]:
    """The (row, column) pairs with the highest total score, by the Hungarian method. None scores zero or less."""
    if not scores or not scores[0]:
        return []
    if len(scores) > len(scores[0]):  # the method needs a column for every row
        return sorted((row, column) for column, row in assign(list(zip(*scores, strict=True))))
    costs = [[-max(score, 0.0) for score in row] for row in scores]
    row_of: dict[int, int] = {}
    prices = [0.0] * len(costs[0])
    for row in range(len(costs)):
        _augment(row, costs, row_of, prices)
    return sorted((row, column) for column, row in row_of.items() if scores[row][column] > 0)


def _augment(row: int, costs: Sequence[Sequence[float]], row_of: dict[int, int], prices: list[float]) -> None:
    """Give `row` a column, moving assigned rows along the shortest augmenting path."""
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
