"""The rule-of-thumb grades of AUC and KS."""

from reportgen.report import Grades, Metrics

AUC_GRADES = ("inverted", "chance", "marginal", "good", "excellent", "perfect")
KS_GRADES = ("unusable", "usable", "exceptional")


def _settled(value: float) -> float:
    """Drop floating-point error, so that 0.8 - 0.6 is 0.2."""
    return round(value, 12)


def auc_grade(auc: float) -> str:
    auc = _settled(auc)
    return AUC_GRADES[(auc >= 0.5) + (auc > 0.5) + (auc >= 0.7) + (auc >= 0.9) + (auc >= 1)]


def ks_grade(ks: float) -> str:
    ks = _settled(ks)
    return KS_GRADES[(ks > 0.2) + (ks > 0.6)]


def grade(metrics: Metrics, *, provisional: bool) -> Grades:
    auc, ks = metrics["auc"], metrics["ks"].value if "ks" in metrics else None
    value, low, high = (None if end is None else auc_grade(end) for end in (auc.value, auc.low, auc.high))
    return Grades(value, None if ks is None else ks_grade(ks), low, high, provisional and value is not None)
