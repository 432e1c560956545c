# The final models: trained on every sample with a known outcome, saved, and explained.

from glassbiome.models.names import PRESETS, is_baseline, model_settings

MODELS = config["models"]
SAVED_MODELS = [model for model in MODELS if not is_baseline(model)]
GPUS = 1 if config["device"] == "cuda" else None


def family(name):
    """A pattern for the models of one family."""
    return "|".join(model for model, preset in PRESETS.items() if preset.family == name)


def settings(wildcards):
    return model_settings(config, wildcards.model, wildcards.profile)


def reference_record(wildcards):
    return ["results/qc/references.json"] if set(MODELLED[wildcards.profile].profiles) & set(READ_PROFILES) else []


def about_model(wildcards):
    about = {"profile": wildcards.profile, "model": wildcards.model, "sample_column": config["columns"]["sample"]}
    return about | ({"labels": {role: config[role] for role in ("case", "control")}} if config["case"] else {})


def model_files(**own):
    """The files of every saved model, and those of its `own` family."""
    names = {
        "model": "model.json",
        "signature": "signature.tsv",
        "scores": "scores.tsv",
        "explanations": "explanations.tsv.gz",
        "clinical": "clinical.tsv",
    }
    return {key: f"results/models/{{profile}}/{{model}}/{name}" for key, name in (names | own).items()}


rule train_deepcoda:
    input:
        unpack(blocks),
        roster=ROSTER,
        references=reference_record,
    output:
        **model_files(contrasts="contrasts.tsv", weights="weights.tsv.gz"),
    log:
        "results/logs/train_deepcoda/{profile}/{model}.log",
    benchmark:
        "results/benchmarks/train_deepcoda/{profile}/{model}.tsv"
    wildcard_constraints:
        model=family("deepcoda"),
    conda:
        "../envs/deepcoda.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1500, 3),
        runtime=scaled(10, 0.05),
        gpu=GPUS,
    params:
        settings=settings,
        about=about_model,
    script:
        "../scripts/train_deepcoda.py"


rule train_ebm:
    input:
        unpack(blocks),
        roster=ROSTER,
        references=reference_record,
    output:
        **model_files(shapes="shapes.tsv"),
    log:
        "results/logs/train_ebm/{profile}/{model}.log",
    benchmark:
        "results/benchmarks/train_ebm/{profile}/{model}.tsv"
    wildcard_constraints:
        model=family("ebm"),
    conda:
        "../envs/ebm.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(10, 0.05),
    params:
        settings=settings,
        about=about_model,
    script:
        "../scripts/train_ebm.py"


rule replace_zeros:
    input:
        unpack(blocks),
        roster=ROSTER,
        model=rules.train_deepcoda.output.model,
    output:
        limits="results/zeros/{profile}/{model}/limits.tsv",
        table="results/zeros/{profile}/{model}/table.tsv.gz",
    log:
        "results/logs/replace_zeros/{profile}/{model}.log",
    wildcard_constraints:
        model=family("deepcoda"),
    conda:
        "../envs/statistics.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(10, 0.01),
    script:
        "../scripts/replace_zeros.py"


TRAINED_FILES = {"ebm": rules.train_ebm.output, "deepcoda": rules.train_deepcoda.output}
SAVED_FILES = [
    path
    for model in SAVED_MODELS
    for path in expand(TRAINED_FILES[PRESETS[model].family], profile=list(MODELLED), model=model)
]
DEEPCODA_MODELS = [model for model in MODELS if PRESETS[model].family == "deepcoda"]
TARGETS.extend([*SAVED_FILES, *expand(rules.replace_zeros.output, profile=PROFILES, model=DEEPCODA_MODELS)])
