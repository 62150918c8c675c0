# raw EDF, WAV, CSV -> features and tensors -> cohort -> checkpoints -> metrics and report
#
# Each artefact's name holds a key of all that it depends on, so one that exists is up to date.
# The schedule lists the ones that do not. To pick studies: --config studies=a,b

import sys
from pathlib import Path

from szfuse.planning.bundle import BUNDLE
from szfuse.planning.schedule import Schedule, failures

RESOURCES = workflow.resource_settings
SCHEDULE = Schedule(
    studies=str(config.get("studies", "")),
    planned=not workflow.is_main_process,
    cores=RESOURCES.cores or RESOURCES.max_threads or 1,
)
PYTHON = sys.executable
SCRIPTS = str(BUNDLE / "scripts")
ORDER = ".szfuse/plan/{study}/{job}.json"
LOG = ".szfuse/logs/{study}/{job}.log"


wildcard_constraints:
    study="[^/]+",
    job="[^/]+",


rule all:
    default_target: True
    input:
        SCHEDULE.targets,
    localrule: True


include: "workflow/rules/features.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/results.smk"


onstart:
    if workflow.local_exec:
        # The limiter is for clusters, and its timer would delay the exit by a second.
        workflow.scheduler.job_rate_limiter = None


onerror:
    print(*failures(), sep="\n", file=sys.stderr)
