"""CRAB's values of `reason_for_failure` that we use. Scripts match on them, so their slips are kept."""

from enum import StrEnum


class FailureReason(StrEnum):
    VALID = "Valid PR!"
    VALID_NOT_COVERED = "Valid PR! But not covered :("
    VALID_NOT_CODE = "Valid PR! But isn't code related though."
    IN_PROGRESS = "Was still being processed"

    NO_DIFFS_BEFORE = "Couldn't get the diffs before the first commit"
    NO_DIFFS_AFTER = "Couldn't get the diffs after the last comment"
    NO_LINES = "There are no line reference for the comment"
    FILE_NOT_IN_PR = "Commented file is not part of the original PR (most like due to a merge of another branch)"
    CANNOT_CLONE = "Couldn't clone the repository"
    CANNOT_UNSHALLOW = "Couldn't ensure the full history of the repo (fetch --unshallow)"
    CANNOT_FETCH = "Couldn't fetch the PR's merge commit"
    CANNOT_CHECK_OUT = "Coudln't checkout the PR's merge commit (even after fetching the pull/<pr_number>/merge)"
    NO_BUILD_FILE = "Couldn't find the build file in the directory"

    NO_TESTS = "No tests found"
    COMPILE_FAILED = "Failed to compile"
    TESTS_FAILED = "Failed to test"
    NO_TEST_RESULTS = "Failed to extract test results"
    NO_COVERAGE_REPORT = "No coverage report was found"
    FILE_NOT_IN_REPORT = "Commented file from the PR was not covered"
    FILE_GONE = "Commented file not found in repo (likely renamed or deleted)"
