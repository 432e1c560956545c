# Splits, and the jobs that fit and score each model on them.

from glassbiome.validation.sizing import count_jobs, runs_essentials_only

SPLITS = {
    "index": "results/validation/splits/{profile}.tsv",
    "members": "results/validation/splits/{profile}.members.tsv.gz",
}
FITS = "results/work/fits/{profile}/{model}/{part}.npz"
JOBS = {model: count_jobs(config, model, len(SHEET.cohorts), len(SHEET.samples)) for model in MODELS}


def honest_fits(profile, model):
    return expand(FITS, profile=profile, model=model, part=range(JOBS[model].parts))


def earlier_fits(wildcards):
    return honest_fits(wildcards.profile, wildcards.model) if wildcards.part == "olopo" else []


def job(wildcards):
    model = wildcards.model
    return {**wildcards, "parts": JOBS[model].parts, "essentials_only": runs_essentials_only(config, model)}


def job_minutes(wildcards, input, attempt):
    return scaled(10 + 5 * JOBS[wildcards.model].minutes, 0.1)(wildcards, input, attempt)


rule make_splits:
    input:
        unpack(blocks),
        roster=ROSTER,
    output:
        **SPLITS,
        notes="results/work/notes/make_splits/{profile}.tsv",
    log:
        "results/logs/make_splits/{profile}.log",
    conda:
        "../envs/statistics.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1000 + len(SHEET.samples)),
        runtime=scaled(10),
    params:
        plan={
            **{key: config[key] for key in ("seed", "analyses", "permutations")},
            "repeats": {key: value for key, value in config["repeats"].items() if key != "bootstrap"},
            "stages": len(config["stages"]),
        },
    script:
        "../scripts/make_splits.py"


FIT_INPUTS = {"roster": ROSTER, "earlier": earlier_fits, **SPLITS}


rule validate_ebm:
    input:
        unpack(blocks),
        **FIT_INPUTS,
    output:
        fits=FITS,
    log:
        "results/logs/validate/{profile}/{model}/{part}.log",
    benchmark:
        "results/benchmarks/validate/{profile}/{model}/{part}.tsv"
    wildcard_constraints:
        model=family("ebm"),
        part=r"\d+|olopo",
    conda:
        "../envs/ebm.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1500, 3),
        runtime=job_minutes,
    params:
        settings=settings,
        job=job,
    script:
        "../scripts/validate_ebm.py"


rule validate_deepcoda:
    input:
        unpack(blocks),
        **FIT_INPUTS,
    output:
        fits=FITS,
    log:
        "results/logs/validate/{profile}/{model}/{part}.log",
    benchmark:
        "results/benchmarks/validate/{profile}/{model}/{part}.tsv"
    wildcard_constraints:
        model=family("deepcoda"),
        part=r"\d+|olopo",
    conda:
        "../envs/deepcoda.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1500, 3),
        runtime=job_minutes,
        gpu=GPUS,
    params:
        settings=settings,
        job=job,
    script:
        "../scripts/validate_deepcoda.py"


rule validate_baseline:
    input:
        unpack(blocks),
        **FIT_INPUTS,
    output:
        fits=FITS,
    log:
        "results/logs/validate/{profile}/{model}/{part}.log",
    benchmark:
        "results/benchmarks/validate/{profile}/{model}/{part}.tsv"
    wildcard_constraints:
        model=family("baseline"),
        part=r"\d+|olopo",
    conda:
        "../envs/statistics.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1500, 3),
        runtime=job_minutes,
    params:
        settings=settings,
        job=job,
    script:
        "../scripts/validate_baseline.py"
