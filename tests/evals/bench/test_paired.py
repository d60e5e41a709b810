import random

import pytest

from reviewlab.evals.bench.metrics import MetricCounts
from reviewlab.evals.bench.paired import Measure, PairedCounts, choose_headline, describe_difference
from reviewlab.evals.bootstrap import resample, resample_sums


def test_packed_sums_are_those_of_the_same_samples_added_plainly():
    generator = random.Random(1)
    for _ in range(50):
        size = generator.randint(1, 12)
        spans = [(0, 0), (0, 1), (3, 3), (-5, 5), (0, 10**30)]
        columns = [[generator.randint(*span) for _ in range(size)] for span in generator.choices(spans, k=6)]
        samples = resample(range(size), 20)
        plain = [[sum(column[row] for row in sample) for column in columns] for sample in samples]
        assert list(resample_sums(columns, 20)) == plain


def compare(measure, rows):
    counts = PairedCounts(2)
    for number, row in enumerate(rows):
        counts.add(str(number), row)
    difference = counts.compare(measure)
    return difference.verdict, describe_difference(measure, ["A", "B"], difference)


@pytest.mark.parametrize(
    ("both", "only_a", "only_b", "verdict", "said"),
    [
        (20, 0, 20, "better", "B did better than A on recall, 100.0% against 50.0%. The difference is clear: 50.0 "),
        (20, 20, 0, "worse", "A did better than B on recall, 100.0% against 50.0%. The difference is clear: 50.0 "),
        (20, 11, 9, "no clear difference", "is not clear, and may be chance: 5.0 points (95% interval -"),
        (20, 10, 10, "no clear difference", "A and B scored the same on recall, 75.0%. The difference is not clear"),
        (40, 0, 5, "too few cases to tell", "B did better than A on recall, 100.0% against 88.9%. Too few cases"),
        (0, 0, 19, "too few cases to tell", "Too few cases"),
        (30, 0, 0, "the same", "A and B scored the same on recall, 100.0%."),
    ],
)
def test_the_sentence_names_the_winner_and_claims_only_what_the_pairs_show(both, only_a, only_b, verdict, said):
    hit, miss = MetricCounts(1, labels=1, found=1), MetricCounts(1, labels=1)
    found = compare(Measure("recall"), [(hit, hit)] * both + [(hit, miss)] * only_a + [(miss, hit)] * only_b)
    assert found[0] == verdict and said in found[1]


def test_fewer_false_alarms_win_and_flagging_everything_does_not():
    quiet, alarmed = MetricCounts(1, clean=1), MetricCounts(1, clean=1, alarmed=1)
    assert compare(choose_headline(quiet), [(alarmed, quiet)] * 20)[1].startswith("B did better than A on false alarms")
    caught, missed = MetricCounts(1, place_only=1, caught=1), MetricCounts(1, place_only=1)
    measure = choose_headline(MetricCounts(2, place_only=1, clean=1))
    verdict, said = compare(measure, [(caught, caught)] * 15 + [(missed, caught)] * 5 + [(quiet, alarmed)] * 20)
    assert verdict == "worse"
    assert said.startswith("A did better than B on caught minus false alarms, 75.0% against 0.0%.")
