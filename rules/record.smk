# The record of a run. It follows all results but the report, so it is rewritten whenever one of them is.

from snakemake import __version__ as SNAKEMAKE_VERSION

from glassbiome.launcher.record import pinned_versions, user_files


def software_pins(wildcards):
    own = [rule for rule in workflow.rules if rule.script and Path(rule.script).stem in SOURCES.hashes]
    return pinned_versions(workflow_file(f"envs/{name}") for name in {Path(rule.conda_env).name for rule in own})


rule record_run:
    input:
        results=list(TARGETS),
        notes=rules.gather_notes.output.notes,
        files=lambda wildcards: user_files(config),
        reads=["results/qc/inputs.tsv"] if READ_PROFILES else [],
        references=["results/qc/references.json"] if READ_PROFILES else [],
    output:
        record="results/run.json",
    log:
        "results/logs/record_run.log",
    localrule: True
    conda:
        "../envs/study.yaml"
    threads: 1
    resources:
        mem_mb=scaled(200),
        runtime=scaled(10),
    params:
        code=code("record_run"),
        config=config,
        # Snakemake reruns nothing for a param that takes `input`; a step whose code changed reruns this one anyway.
        software=lambda wildcards, input: {
            "code": SOURCES.hashes,
            "pins": software_pins(wildcards),
            "snakemake": SNAKEMAKE_VERSION,
            "conda": USES_CONDA,
        },
    script:
        "../scripts/record_run.py"


TARGETS.append(rules.record_run.output.record)
