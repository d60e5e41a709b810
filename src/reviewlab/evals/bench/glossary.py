"""What each of the benchmark's metrics and baselines means, in words for whoever reads a result."""

MEANINGS = {
    "precision": "Of the findings, the share that match a label in both place and claim. A true finding that no label "
    "mentions counts as wrong.",
    "recall": "Of the labels that have a text, the share that a finding matched in both place and claim.",
    "f1": "Precision and recall in one figure, their harmonic mean. It is high only if both are.",
    "brier": "How far each finding's stated confidence is from being right (1) or wrong (0), as a mean square. "
    "Always saying 50% scores 0.25.",
    "caught": "Of the faulty cases whose labels are only places, the share with a finding there. Read it beside the "
    "false alarms.",
    "false_alarms": "Of the clean cases, the share with any finding.",
    "caught minus false_alarms": "The share of faulty cases with a finding at the fault, minus the share of clean "
    "cases with any finding. Saying nothing scores 0, and flagging everything no more.",
    "caught_blocking": "Like caught, but only a major or critical finding counts.",
    "false_blocks": "Of the clean cases, the share with a major or critical finding, which would block the change.",
    "right_fixes": "Of the labels with a known fix, the share for which a finding suggested a right one.",
    "twins_told_apart": "Of the pairs of cases that differ only by the fault, the share in which the clean one alone "
    "was approved.",
    "decision_accuracy": "Of the cases that state a decision, the share that got it. No decision counts as wrong.",
    "cost_usd": "The mean cost of the model calls for a case. Cached and unreported costs are left out.",
    "seconds": "The mean time to review a case. Cached replies are left out.",
    "say nothing": "A baseline that approves every change, with no finding.",
    "flag everything": "A baseline that rejects every change, puts a major finding on every changed line, and "
    "suggests undoing it.",
}
