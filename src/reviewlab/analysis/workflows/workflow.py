"""A workflow's triggers, jobs and steps."""

import yaml

from reviewlab.analysis.syntax.data_files import is_yaml_1_2
from reviewlab.analysis.syntax.lowering import Unparsable
from reviewlab.analysis.syntax.yaml_tree import Yaml

# Anybody can cause these on a public repository, and they run with its secrets.
_PRIVILEGED = ("pull_request_target", "workflow_run", "issue_comment", "issues", "discussion", "discussion_comment")


class Workflow:
    """A workflow, or a composite action, which is read as one job with no trigger."""

    def __init__(self, text: str) -> None:
        """Raises `Unparsable` for YAML that GitHub may accept. What is surely broken cannot run, and has no jobs."""
        try:
            self.root = Yaml.parse(text)
        except (yaml.YAMLError, UnicodeError) as error:
            if not isinstance(error, yaml.MarkedYAMLError) or is_yaml_1_2(text):
                raise Unparsable(f"its YAML could not be read: {' '.join(str(error).split())[:200]}") from error
            self.root = Yaml()
        self.triggers = self.root["on"].names
        self.jobs = self.root["jobs"].entries or ({"": self.root["runs"]} if self.root["runs"]["steps"] else {})

    @property
    def privileged_triggers(self) -> list[str]:
        return [trigger for trigger in self.triggers if trigger in _PRIVILEGED]

    def list_variables(self, job: Yaml, step: Yaml) -> dict[str, str]:
        """The `env` of a step, by names in lower case, as expressions take them."""
        scopes = (self.root, job, step)
        return {name.lower(): value.text for scope in scopes for name, value in scope["env"].entries.items()}
