"""Dominators, by the iterative algorithm of Cooper, Harvey and Kennedy."""

from reviewlab.analysis.cfg.graph import Step


class Dominators:
    """The dominator tree of the steps that can be reached from `entry`, over normal and exceptional edges."""

    def __init__(self, entry: Step) -> None:
        order = _list_in_reverse_postorder(entry)
        self._numbers = numbers = {step: at for at, step in enumerate(order)}
        # Latest first, so that the many edges into a handler cost one walk up the tree in all.
        sources: list[list[int]] = [[] for _ in order]
        for step in reversed(order):
            for target in step.targets:
                sources[numbers[target]].append(numbers[step])
        parents = _find_parents(sources)

        # Numbered in preorder, each subtree is a range.
        self._sizes = [1] * len(order)
        for at in range(len(order) - 1, 0, -1):
            self._sizes[parents[at]] += self._sizes[at]
        self._starts, free = [0] * len(order), [1] * len(order)
        for at in range(1, len(order)):
            self._starts[at] = free[parents[at]]
            free[parents[at]] += self._sizes[at]
            free[at] = self._starts[at] + 1

    def dominates(self, first: Step, second: Step) -> bool:
        """Whether `second` can be reached, and only through `first`. A step dominates itself."""
        if first not in self._numbers or second not in self._numbers:
            return False
        above, below = self._numbers[first], self._numbers[second]
        return 0 <= self._starts[below] - self._starts[above] < self._sizes[above]


def _find_parents(sources: list[list[int]]) -> list[int]:
    parents = [0] + [-1] * (len(sources) - 1)
    has_changed = True
    while has_changed:
        has_changed = False
        for at in range(1, len(sources)):
            common, *others = (source for source in sources[at] if parents[source] >= 0)
            for other in others:
                finger = other
                while common != finger:
                    common, finger = (parents[common], finger) if common > finger else (common, parents[finger])
            has_changed |= parents[at] != common
            parents[at] = common
    return parents


def _list_in_reverse_postorder(entry: Step) -> list[Step]:
    order, seen, stack = [], {entry}, [(entry, iter(entry.targets))]
    while stack:
        step, targets = stack[-1]
        if target := next((target for target in targets if target not in seen), None):
            seen.add(target)
            stack.append((target, iter(target.targets)))
        else:
            order.append(step)
            stack.pop()
    return order[::-1]
