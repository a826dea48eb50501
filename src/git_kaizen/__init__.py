"""Find out which coding agent, model or prompt does work that lasts."""

# Every hook imports this package, so the API loads only when one of its names is asked for.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_kaizen.api import (
        AgentAnalysis,
        BadInput,
        Comparison,
        Cost,
        Group,
        KaizenError,
        KaizenWarning,
        Measurement,
        MetricsStore,
        OptimizationLoop,
        Recommendation,
        Report,
        Summary,
        report,
    )
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from git_kaizen import api

        return getattr(api, name)

    def __dir__():
        return __all__


__all__ = [
    "AgentAnalysis",
    "BadInput",
    "Comparison",
    "Cost",
    "Group",
    "KaizenError",
    "KaizenWarning",
    "Measurement",
    "MetricsStore",
    "OptimizationLoop",
    "Recommendation",
    "Report",
    "Summary",
    "report",
]
