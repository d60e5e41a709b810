"""Go's control flow."""

from reviewlab.analysis.languages.control_flow import ControlFlow
from reviewlab.core.patterns import Pattern

CONTROL_FLOW = ControlFlow(
    raising_calls=Pattern(r"(log|logger|logrus)\.Panic(f|ln)?|runtime\.Goexit|[tb]\.(Fatalf?|FailNow|Skip(f|Now)?)"),
    halting_calls=Pattern(r"os\.Exit|(\w+\.)*(k?log|glog|[lL]ogger|logrus)\.Fatal(f|ln|w)?"),
    recovering_call="recover",
    null_assertions=Pattern(r"require\.NotNil"),
    starts_null=Pattern(r"(?s)(\*|map\[|func\().*|error"),
    null_receivers=True,
    binders={"receive_statement": slice(-1)},
    address_operator="&",
)
