# The samples, their labels and inputs, and every loss.
rule cohort:
    input:
        SCHEDULE.needs,
    output:
        "results/{study}/stages/cohort/{job}/artefact.json",
    log:
        LOG,
    params:
        order=ORDER,
    shell:
        "{PYTHON:q} {SCRIPTS:q}/cohort.py {params.order} >{log} 2>&1"


# Some folds of one model: checkpoints, predictions and a log.
rule fit:
    input:
        SCHEDULE.needs,
    output:
        "results/{study}/checkpoints/fit/{job}/artefact.json",
    log:
        LOG,
    priority: SCHEDULE.priority
    params:
        order=ORDER,
    shell:
        "{PYTHON:q} {SCRIPTS:q}/fit.py {params.order} >{log} 2>&1"


# The same for networks, so that a cluster can give them more time and a GPU.
use rule fit as train with:
    output:
        "results/{study}/checkpoints/train/{job}/artefact.json",
    threads: SCHEDULE.threads


# Another study's final model, scoring this study's people.
rule transfer:
    input:
        SCHEDULE.needs,
    output:
        "results/{study}/stages/transfer/{job}/artefact.json",
    log:
        LOG,
    params:
        order=ORDER,
    shell:
        "{PYTHON:q} {SCRIPTS:q}/transfer.py {params.order} >{log} 2>&1"
