import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from reviewlab.telemetry import in_current_span, record, span


def test_spans_nest_and_siblings_share_a_parent():
    with record() as trace, span("review") as review:
        with span("pack") as pack, span("batch") as batch:
            pass
        with span("merge") as merge:
            pass
    assert trace.spans == [review, pack, batch, merge]
    assert [span.parent_id for span in trace.spans] == [None, review.span_id, pack.span_id, review.span_id]
    assert {span.trace_id for span in trace.spans} == {trace.trace_id}
    assert re.fullmatch("[0-9a-f]{32} [0-9a-f]{16}", f"{trace.trace_id} {review.span_id}")


def test_a_span_has_a_wall_clock_start_and_a_duration_once_it_ends():
    before = time.time_ns()
    with record(), span("outer") as outer, span("inner") as inner:
        assert outer.duration_ns is None
    assert before <= outer.start_ns <= inner.start_ns <= time.time_ns()
    assert 0 <= inner.duration_ns <= outer.duration_ns


@pytest.mark.parametrize("error", [ValueError("source text"), KeyboardInterrupt()])
def test_an_exception_fails_only_the_spans_that_it_leaves(error):
    with record(), span("outer") as outer, pytest.raises(type(error)), span("inner") as inner:
        raise error
    assert (inner.status, inner.error) == ("error", type(error).__name__)
    assert (outer.status, outer.error) == ("ok", None)


def test_a_named_failure_outranks_the_class_of_the_exception():
    with record(), pytest.raises(OSError), span("call") as call:
        call.fail("timeout")
        raise OSError
    assert call.error == "timeout"


def test_unknown_attributes_are_left_out_and_zero_is_kept():
    with record(), span("call", {"model": "m", "cost": None}) as call:
        call.set({"tokens": 0, "limit": None})
    assert call.attributes == {"model": "m", "tokens": 0}


def test_workers_continue_the_span_that_handed_them_the_work():
    def work(number):
        with span(f"job {number}") as job, span("step") as step:
            return job, step

    with record() as trace, ThreadPoolExecutor(4) as pool:
        with span("panel") as panel:
            handed_over = in_current_span(work)
        results = list(pool.map(handed_over, range(40)))
        list(pool.map(work, range(8)))
    assert all(job.parent_id == panel.span_id and step.parent_id == job.span_id for job, step in results)
    assert len({span.span_id for span in trace.spans}) == len(trace.spans) == 81


def test_nothing_is_recorded_outside_a_trace():
    with record() as trace:
        pass
    with span("late") as late:
        late.set({"tokens": 1})
    assert (trace.spans, late.span_id, late.duration_ns) == ([], "", None)


def test_importing_it_loads_nothing_slow():
    code = "import sys; old = set(sys.modules); import reviewlab.telemetry; print(*set(sys.modules) - old)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "reviewlab.telemetry.spans" in loaded
    assert not {"dataclasses", "json", "logging", "uuid", "random"} & set(loaded)
