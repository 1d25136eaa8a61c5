"""How well tagkin does on a library, by the measures of both papers and the Corel protocol."""

from tagkin.evaluation.measurement import COMMONEST, FeedbackResult, Result, measure
from tagkin.evaluation.metrics import Estimate
from tagkin.evaluation.page import as_html
from tagkin.evaluation.report import Report, evaluate
from tagkin.evaluation.simulation import Simulation, table_one
from tagkin.evaluation.tables import as_table
from tagkin.evaluation.threshold import Threshold, choose_threshold
from tagkin.evaluation.trial import Trial, open_trial

__all__ = [
    "COMMONEST",
    "Estimate",
    "FeedbackResult",
    "Report",
    "Result",
    "Simulation",
    "Threshold",
    "Trial",
    "as_html",
    "as_table",
    "choose_threshold",
    "evaluate",
    "measure",
    "open_trial",
    "table_one",
]
