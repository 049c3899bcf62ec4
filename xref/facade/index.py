"""`Index`: all of the questions in one class."""

from xref.facade.explaining import ExplainingQuestions
from xref.facade.hints import HintQuestions
from xref.facade.history import HistoryQuestions
from xref.facade.kernels import KernelQuestions
from xref.facade.timeline import TimelineQuestions
from xref.facade.traces import TraceQuestions
from xref.facade.twins import TwinQuestions


class Index(
    HintQuestions,
    ExplainingQuestions,
    KernelQuestions,
    TwinQuestions,
    TraceQuestions,
    TimelineQuestions,
    HistoryQuestions,
):
    """A tree's index, open for questions.

    Each question is answered from the newest commit, also one made by another process, and threads may
    share one `Index`. Paths are relative to the root, with `/`. Lines and columns count from 1, columns in
    code points. `limit=None` asks for everything. Expected failures raise an `XrefError`.
    """
