# Features and tensors for a batch of recordings, one artefact each.
rule recordings:
    input:
        SCHEDULE.needs,
    output:
        touch(".szfuse/plan/{study}/recordings/{job}.done"),
    log:
        LOG,
    params:
        order=ORDER,
    shell:
        "{PYTHON:q} {SCRIPTS:q}/recordings.py {params.order} >{log} 2>&1"


# One node between the batches and the fits, since edges cost time too.
rule index:
    input:
        SCHEDULE.needs,
    output:
        touch(".szfuse/plan/{study}/index/{job}.done"),
    localrule: True


# One wide parquet table of features for each kind of recording.
rule export:
    input:
        SCHEDULE.needs,
    output:
        "results/{study}/stages/export/{job}/artefact.json",
    log:
        LOG,
    params:
        order=ORDER,
    shell:
        "{PYTHON:q} {SCRIPTS:q}/export.py {params.order} >{log} 2>&1"


# A score for each journal entry.
rule sentiment:
    input:
        SCHEDULE.needs,
    output:
        "results/{study}/stages/sentiment/{job}/artefact.json",
    log:
        LOG,
    params:
        order=ORDER,
    shell:
        "{PYTHON:q} {SCRIPTS:q}/sentiment.py {params.order} >{log} 2>&1"
