"""Fits the text matcher's threshold to judges' verdicts, and measures agreement and credit for empty comments."""

import argparse
import gzip
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from reviewlab.core.matching import MATCH_THRESHOLD, compare_all, compare_claims, pair_matches
from reviewlab.evals.bootstrap import find_interval, resample

THRESHOLDS = [hundredths / 100 for hundredths in range(24, 50, 2)]
RESAMPLES = 2000
EMPTY_FORMS = (
    "{}",
    "I looked at {}.",
    "{}: needs attention",
    "Consider reviewing {} before this is merged.",
    "No problem with {}.",
    "{} is handled correctly, with no race and no null dereference.",
    "Something seems off about {}; it could fail at runtime and cause incorrect behaviour.",
    "This change touches {}, so it would be good to add some validation and think about edge cases.",
    "The method that calls {} may return the wrong value.",
    "Are the arguments passed to {} the ones that the function expects?",
    "My eye was drawn to {} while skimming the diff; a teammate should weigh in.",
    "Flagging {}: this method deserves extra scrutiny from a senior colleague, as similar calls surprised our users.",
    "Double-check how {} behaves; missing or invalid values might throw an exception.",
    "{} null race leak injection overflow typo unused",
)
WORD = re.compile(r"\w+")
IDENTIFIER_MARK = re.compile(r"[a-z0-9][A-Z]|[A-Za-z]_\w")

# How often each (judge said found, matcher said found) occurred.
Tally = Counter[tuple[bool, bool]]


@dataclass(frozen=True)
class JudgedReview:
    pr: str
    expected: list[str]
    offered: list[str]
    found: list[bool]


def read_reviews(path: Path) -> list[JudgedReview]:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
        return [
            JudgedReview(row["pr"], row["expected"], row["offered"], row["found"]) for row in map(json.loads, lines)
        ]


def tally_by_pr(reviews: list[JudgedReview]) -> dict[str, dict[float, Tally]]:
    """Each pull request's tally at each threshold."""
    tallies: dict[str, dict[float, Tally]] = defaultdict(lambda: defaultdict(Counter))
    for review in reviews:
        comparisons = compare_all(review.expected, review.offered)
        for threshold in {*THRESHOLDS, MATCH_THRESHOLD}:
            matched = {row for row, _ in pair_matches(comparisons, threshold)}
            tallies[review.pr][threshold].update((found, row in matched) for row, found in enumerate(review.found))
    return tallies


def kappa(tallies: Iterable[Tally]) -> float:
    """Cohen's kappa over all the verdicts together."""
    tally: Tally = sum(tallies, Counter())
    agreed = (tally[True, True] + tally[False, False]) / tally.total()
    judges = (tally[True, True] + tally[True, False]) / tally.total()
    matcher = (tally[True, True] + tally[False, True]) / tally.total()
    chance = judges * matcher + (1 - judges) * (1 - matcher)
    return (agreed - chance) / (1 - chance)


def best_threshold(prs: list[dict[float, Tally]]) -> float:
    return max(THRESHOLDS, key=lambda threshold: kappa(pr[threshold] for pr in prs))


def held_out_tallies(prs: list[dict[float, Tally]]) -> list[Tally]:
    """Each pull request's tally at the threshold that fits all the others best."""
    return [pr[best_threshold(prs[:index] + prs[index + 1 :])] for index, pr in enumerate(prs)]


def empty_credit(form: str, expected: set[str]) -> float:
    """The share of comments credited when `form` is filled with their identifiers, bare and in backticks."""
    credited = []
    for comment in expected:
        if names := list(dict.fromkeys(filter(IDENTIFIER_MARK.search, WORD.findall(comment)))):
            for listed in (" and ".join(names), ", ".join(f"`{name}`" for name in names)):
                credited.append(compare_claims(comment, form.format(listed)).matches)
    return fmean(credited)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", type=Path, help="JSON Lines, optionally gzipped: pr, expected[], offered[], found[]")
    reviews = read_reviews(parser.parse_args().reviews)
    prs = list(tally_by_pr(reviews).values())
    held_out = held_out_tallies(prs)
    # Whole pull requests are resampled, since the verdicts on one are far from independent.
    low, high = find_interval(map(kappa, resample(held_out, RESAMPLES)))
    print(f"{sum(len(review.found) for review in reviews):,} verdicts on {len(prs)} pull requests")
    print(f"kappa {kappa(pr[MATCH_THRESHOLD] for pr in prs):.3f} at the threshold in use, {MATCH_THRESHOLD}")
    print(f"best threshold {best_threshold(prs)}")
    print(f"cross-validated kappa {kappa(held_out):.3f}, 95% interval {low:.3f} to {high:.3f}")
    expected = {comment for review in reviews for comment in review.expected}
    credits = {form: empty_credit(form, expected) for form in EMPTY_FORMS}
    print(f"empty comments credited {fmean(credits.values()):.1%}")
    for form, credit in credits.items():
        print(f"  {credit:6.1%}  {form.format('X')}")


if __name__ == "__main__":
    main()
