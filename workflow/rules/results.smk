# The predictions, metrics.json, tables and curves.
rule summarise:
    input:
        SCHEDULE.needs,
    output:
        "results/{study}/stages/summarise/{job}/artefact.json",
    log:
        LOG,
    params:
        order=ORDER,
    shell:
        "{PYTHON:q} {SCRIPTS:q}/summarise.py {params.order} >{log} 2>&1"


# The tables and figures of one control or explanation.
rule analyse:
    input:
        SCHEDULE.needs,
    output:
        "results/{study}/stages/analyse/{job}/artefact.json",
    log:
        LOG,
    params:
        order=ORDER,
    shell:
        "{PYTHON:q} {SCRIPTS:q}/analyse.py {params.order} >{log} 2>&1"


# report.html and quality.html.
rule report:
    input:
        SCHEDULE.needs,
    output:
        "results/{study}/stages/report/{job}/artefact.json",
    log:
        LOG,
    params:
        order=ORDER,
    shell:
        "{PYTHON:q} {SCRIPTS:q}/report.py {params.order} >{log} 2>&1"


# Copies of the keyed results under their fixed names.
rule publish:
    input:
        SCHEDULE.needs,
    output:
        touch(".szfuse/plan/{study}/publish/{job}.done"),
    log:
        LOG,
    localrule: True
    params:
        order=ORDER,
    shell:
        "{PYTHON:q} {SCRIPTS:q}/publish.py {params.order} >{log} 2>&1"
