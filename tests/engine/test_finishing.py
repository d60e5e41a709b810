from reviewlab.core.change import Change
from reviewlab.core.finding import Evidence, Finding, Fix, Proof
from reviewlab.core.project import Project
from reviewlab.engine.finishing import Scrubber

CHANGE = Change.from_texts({"pod.yaml": (None, "- name: DB_PASSWORD\n  value: marlinfish\n")})
OTHERS = {"db.py": 'db.setPassword("tulipbulb")\n', ".env": "ANY=harbourlight\n"}


def test_finding_is_scrubbed_of_values_that_only_their_files_show_to_be_secret():
    finding = Finding(
        "pod.yaml", "new", 2, 2, "bug", "minor", "rule", "`marlinfish` is odd", "It fails.",
        quote="value: marlinfish",
        evidence=(Evidence("a caller", "db.py", 1, 1, "use(tulipbulb)"),),
        proof=Proof("proven", "test_a", "assert 'harbourlight' == ''"),
        fix=Fix(2, 2, "  value: marlinfish", "  value: other"),
    )  # fmt: skip
    scrubbed = Scrubber(CHANGE, Project.of(CHANGE, OTHERS)).scrub_finding(finding)
    assert (scrubbed.title, scrubbed.quote, scrubbed.fix) == ("`[masked]` is odd", "value: [masked]", None)
    assert (scrubbed.evidence[0].text, scrubbed.proof.output) == ("use([masked])", "assert '[masked]' == ''")


def test_output_is_scrubbed_of_values_from_the_files_in_its_traceback():
    scrubber = Scrubber(CHANGE, Project.of(CHANGE, OTHERS))
    assert scrubber.scrub_output("db.py:1: refused tulipbulb") == "db.py:1: refused [masked]"
