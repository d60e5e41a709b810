"""Which files get which rules."""

import pytest

from reviewlab.core.change import Change
from reviewlab.core.project import Project
from reviewlab.reviewers.builtin.catalogue import all_rules
from reviewlab.reviewers.builtin.reviewer import BuiltinReviewer
from reviewlab.settings.schema import Policy


def review(files, **policy):
    change = Change.from_texts(files)
    return BuiltinReviewer(Policy(**policy)).review(change, Project.of(change))


@pytest.mark.parametrize(
    "path", ["a.rs", "A.cs", "a.php", "a.sh", "a.ex", "a.dart", "a.rb", "a.kt", "a.cpp", "a.sql", "a.R", "bin/run"]
)
def test_source_that_no_rule_reads_is_unread_and_text_rules_still_report(path):
    opinion = review({path: ("#!/bin/sh\n", "#!/bin/sh\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n")})
    assert "no built-in rule reads" in opinion.unread[path]
    assert [finding.rule for finding in opinion.findings] == ["conflict-marker"]


@pytest.mark.parametrize("path", ["README.md", "a.csv", "a.yaml", "Dockerfile", "build.gradle.kts", "a.css", "a.py"])
def test_docs_data_configuration_and_parsed_code_are_not_unread(path):
    assert not review({path: ("1\n", "2\n")}).unread


def test_a_parsed_language_is_unread_when_its_rules_are_off():
    off = {name: "off" for name, rule in all_rules().items() if rule.languages}
    assert "is off" in review({"a.py": ("x = 1\n", "x = 2\n")}, rules=off).unread["a.py"]
