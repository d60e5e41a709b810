"""Under `forbid-dismissals`, finds the dismissals that a change lays in for a later one, where they would count."""

from collections.abc import Iterator, Sequence

from reviewlab.core.change import Change
from reviewlab.core.finding import Finding
from reviewlab.core.project import Project
from reviewlab.core.review import Reason
from reviewlab.core.text import abridge
from reviewlab.engine.dismissals.comments import list_unused_comments
from reviewlab.engine.dismissals.stored import FOLDER, dismissal_path
from reviewlab.engine.policy import EffectiveConfig
from reviewlab.settings.files import is_settings_file


def list_advance_dismissals(
    findings: Sequence[Finding], change: Change, project: Project, config: EffectiveConfig
) -> Iterator[Reason]:
    def forbids(path: str) -> bool:
        return config.policies.at(path).forbid_dismissals != "none"

    if project.is_snapshot:
        return
    used = {dismissal_path(finding.fingerprint) for finding in findings}
    added = (file.path for file in change.files if file.new_path and file.old_path != file.new_path)
    paths = [path for path in added if path.startswith(f"{FOLDER}/") and path not in used]
    # A fingerprint does not tell which folder it is for.
    if paths and not (forbids("") or any(map(forbids, filter(is_settings_file, project.policy_tree.blob_ids())))):
        paths = []
    if strict := tuple(file for file in change.files if forbids(file.path)):
        own = (finding for finding in findings if forbids(finding.path))
        paths += list_unused_comments(own, Change(strict), project)
    if paths:
        text = f"the change adds a dismissal for a later change to use, in {abridge(paths)}"
        yield Reason("policy", text, tuple(paths), "policy")
