import os

from hypothesis import HealthCheck, settings

from support import SHARED

if (SHARED / "datasets").exists():
    os.environ["AGENT_ENVS_DATA"] = str(SHARED / "datasets")

settings.register_profile("quick", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.register_profile("long", settings.get_profile("quick"), derandomize=False, max_examples=5000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))
