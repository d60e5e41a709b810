"""Places steps and edges, and routes jumps and exceptions through the `finally` blocks on their way."""

from collections.abc import Callable, Iterable

from reviewlab.analysis.cfg.graph import Graph, Kind, Step, Test
from reviewlab.analysis.syntax import nodes as n

# A `finally` is copied for each way out of its `try`. Those nested in other copies would grow exponentially.
_MAX_COPY_DEPTH = 2


class Wiring:
    """A graph under construction. `ends` are the steps from which control reaches the next one."""

    def __init__(self, function: n.Function) -> None:
        self.graph = Graph(function)
        self.ends: list[Step] = []
        self.handler = self.graph.unwind  # where an exception goes
        # For each open cleanup: where it starts, and the jumps that wait for it with the start of what they leave.
        self._cleanups: list[tuple[int, dict[tuple[Step, int], Step]]] = []
        self._copy_depth = 0

    def place(self, step: Step) -> Step:
        step.index = len(self.graph.steps)
        self.graph.steps.append(step)
        self.connect(step)
        self.ends = [step]
        return step

    def connect(self, target: Step) -> None:
        for end in self.ends:
            end.successors.append(target)
        self.ends = []

    def add(self, kind: Kind, node: n.Node, *, may_fail: bool = False) -> Step:
        """Places the step at which `node` runs."""
        step = self.place(Step(kind, node))
        self.graph.by_node.setdefault(node, []).append(step)
        if may_fail:
            step.on_error = self.handler
        return step

    def assume(self, ends: Iterable[Step], test: Test) -> list[Step]:
        self.ends = list(ends)
        self.place(Step("assume", test.node)).test = test
        return self.ends

    def throw(self, node: n.Node) -> None:
        self.place(Step("throw", node))
        self.connect(self.handler)

    def jump(self, target: Step, offset: int) -> None:
        """Goes to `target` by way of the open cleanups that start at or after `offset`."""
        if self._cleanups and self._cleanups[-1][0] >= offset:
            target = self._cleanups[-1][1].setdefault((target, offset), Step("join", target.node))
        self.connect(target)

    def protect(self, node: n.Node, build_body: Callable[[], object], build_cleanup: Callable[[], object]) -> None:
        """Builds a body, and a cleanup that runs however the body ends."""
        outer, failed = self.handler, Step("join", node)
        jumps: dict[tuple[Step, int], Step] = {}
        self._cleanups.append((node.offset, jumps))
        self.handler = failed
        build_body()
        self._cleanups.pop()
        self.handler = outer
        self.connect(finished := Step("join", node))

        is_copied = self._copy_depth < _MAX_COPY_DEPTH
        self._copy_depth += 1
        if not is_copied:
            self.ends = [self._start_at(entry) for entry in (failed, *jumps.values(), finished)]
            build_cleanup()
        shared = self.ends

        def clean_up(entry: Step) -> None:
            if is_copied:
                self._start_at(entry)
                build_cleanup()
            else:
                self.ends = shared

        clean_up(failed)
        self.connect(outer)
        for destination, entry in jumps.items():
            clean_up(entry)
            self.jump(*destination)
        clean_up(finished)
        self._copy_depth -= 1

    def _start_at(self, step: Step) -> Step:
        self.ends = []
        return self.place(step)
