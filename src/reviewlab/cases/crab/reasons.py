"""The values of `reason_for_failure`. Scripts match on them, so they are CRAB's to the letter, slips included."""

from enum import StrEnum


class Reason(StrEnum):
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
    FILE_IS_FOLDER = "When requesting the contents of a file, a list of ContentFile was returned"
    BAD_DIRECTORY = "The directory is not valid"
    NO_BUILD_FILE = "Couldn't find the build file in the directory"

    NO_TESTS = "No tests found"
    COMPILE_FAILED = "Failed to compile"
    TESTS_FAILED = "Failed to test"
    NO_TEST_RESULTS = "Failed to extract test results"
    JACOCO_FAILED = "Couldn't execute jacoco"
    CANNOT_INJECT_JACOCO = "Couldn't inject jacoco in the build file"
    NO_COVERAGE_REPORT = "No coverage report was found"
    FILE_NOT_IN_REPORT = "Commented file from the PR was not covered"
    NOT_JAVA = "File that was checked for coverage was not java file"
    NO_PACKAGE = "Java file did not contain a valid package name"
    FILE_GONE = "Commented file not found in repo (likely renamed or deleted)"

    @property
    def successful(self) -> bool | None:
        """What `metadata.successful` holds beside this reason."""
        return None if self is Reason.IN_PROGRESS else self.startswith("Valid PR!")
