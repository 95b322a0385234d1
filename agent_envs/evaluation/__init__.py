"""Running policies on environments, and storing, scoring and reporting the results."""

from agent_envs.evaluation.episode import Episode
from agent_envs.evaluation.export import export_records
from agent_envs.evaluation.paper import overall_score
from agent_envs.evaluation.report import Report, load_report
from agent_envs.evaluation.run import evaluate
from agent_envs.evaluation.store import Store
from agent_envs.evaluation.trials.logs import analyze_log
from agent_envs.evaluation.trials.run import run_trial

__all__ = [
    "Episode",
    "Report",
    "Store",
    "analyze_log",
    "evaluate",
    "export_records",
    "load_report",
    "overall_score",
    "run_trial",
]
