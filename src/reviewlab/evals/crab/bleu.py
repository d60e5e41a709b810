"""BLEU as CRAB computes it: sacreBLEU's sentence score, with its defaults."""

from reviewlab.runtime.extras import require_extra


def bleu(hypothesis: str, reference: str) -> float:
    """From 0 to 100."""
    require_extra("bench", "BLEU")
    from sacrebleu import sentence_bleu

    return float(sentence_bleu(hypothesis, [reference]).score)
