"""Property tests are seeded. DEJAHUNT_FUZZ=5000 makes each try that many examples, with a new seed."""

import os

from hypothesis import HealthCheck, settings

LONG_RUN = int(os.environ.get("DEJAHUNT_FUZZ", "0"))


def seeded(examples):
    fixed = {"derandomize": not LONG_RUN, "database": None, "deadline": None}
    return settings(max_examples=LONG_RUN or examples, suppress_health_check=list(HealthCheck), **fixed)
