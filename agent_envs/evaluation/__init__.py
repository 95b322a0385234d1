"""Running policies on environments, and storing, scoring and reporting the results."""

from agent_envs.evaluation.episode import Episode
from agent_envs.evaluation.export import export_records
from agent_envs.evaluation.paper import overall_score
from agent_envs.evaluation.report import Report, load_report
from agent_envs.evaluation.run import evaluate
from agent_envs.evaluation.store import Store

__all__ = ["Episode", "Report", "Store", "evaluate", "export_records", "load_report", "overall_score"]
