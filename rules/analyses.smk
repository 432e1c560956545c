# The analyses: each reads the held-out scores and relevances of every model, and writes its tables.

ALL_FITS = [path for profile in MODELLED for model in MODELS for path in honest_fits(profile, model)]
if "olopo" in config["analyses"]:
    ALL_FITS += expand(FITS, profile=list(MODELLED), model=SAVED_MODELS, part="olopo")
BOOTSTRAP = {"draws": config["repeats"]["bootstrap"], "seed": config["seed"]}
METRICS_TABLE = "regression" if config["outcome"] else "auroc"
# What an analysis needs to read the data of every profile and combination, as `StudyFiles` does.
STUDY_FILES = {
    **for_each(PACKED, PROFILES),
    **for_each(SPLITS, list(MODELLED)),
    "roster": ROSTER,
    "columns": rules.write_samples.output.columns,
    **({"qc": "results/qc/samples.tsv"} if READ_PROFILES else {}),
}
MODELLED_PARTS = [[name, *parts] for name, parts in MODELLED.items()]


rule score_models:
    input:
        roster=ROSTER,
        fits=ALL_FITS,
    output:
        metrics=f"results/validation/{METRICS_TABLE}.tsv",
        summary="results/validation/summary.tsv",
        by_class="results/validation/auroc_by_class.tsv",
        confusion="results/validation/confusion.tsv",
        roc="results/validation/roc.tsv",
        calibration="results/validation/calibration.tsv",
        predictions="results/validation/predictions.tsv.gz",
    log:
        "results/logs/score_models.log",
    benchmark:
        "results/benchmarks/score_models.tsv"
    conda:
        "../envs/statistics.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1000, 40),
        runtime=scaled(10, 0.2),
    params:
        bootstrap=BOOTSTRAP,
    script:
        "../scripts/score_models.py"


rule measure_stability:
    input:
        roster=ROSTER,
        fits=ALL_FITS,
    output:
        table="results/validation/stability.tsv",
        comparisons="results/validation/stability_comparisons.tsv",
    log:
        "results/logs/measure_stability.log",
    benchmark:
        "results/benchmarks/measure_stability.tsv"
    conda:
        "../envs/statistics.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1000, 10),
        runtime=scaled(10, 0.5),
    params:
        bootstrap=BOOTSTRAP,
    script:
        "../scripts/measure_stability.py"


rule compare_stages:
    input:
        roster=ROSTER,
        fits=ALL_FITS,
    output:
        table="results/validation/stages.tsv",
        by_cohorts="results/validation/stages_by_cohort.tsv",
    log:
        "results/logs/compare_stages.log",
    benchmark:
        "results/benchmarks/compare_stages.tsv"
    conda:
        "../envs/statistics.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1000, 10),
        runtime=scaled(10, 0.2),
    params:
        bootstrap=BOOTSTRAP,
        stages=lambda wildcards: config["stages"],
    script:
        "../scripts/compare_stages.py"


rule associate_features:
    input:
        unpack(blocks),
        roster=ROSTER,
        columns=rules.write_samples.output.columns,
    output:
        table="results/validation/associations/{profile}.tsv.gz",
    log:
        "results/logs/associate_features/{profile}.log",
    benchmark:
        "results/benchmarks/associate_features/{profile}.tsv"
    conda:
        "../envs/statistics.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(10, 0.01),
    params:
        covariates=config["covariates"],
    script:
        "../scripts/associate_features.py"


rule describe_abundances:
    input:
        unpack(blocks),
        roster=ROSTER,
        associations=rules.associate_features.output.table,
    output:
        table="results/validation/abundances/{profile}.tsv.gz",
        notes="results/work/notes/describe_abundances/{profile}.tsv",
    log:
        "results/logs/describe_abundances/{profile}.log",
    benchmark:
        "results/benchmarks/describe_abundances/{profile}.tsv"
    conda:
        "../envs/statistics.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1500, 3),
        runtime=scaled(10, 0.01),
    params:
        stages=lambda wildcards: config["stages"],
    script:
        "../scripts/describe_abundances.py"


rule find_consensus:
    input:
        roster=ROSTER,
        fits=ALL_FITS,
        associations=expand(rules.associate_features.output.table, profile=PROFILES),
    output:
        table="results/validation/consensus.tsv",
    log:
        "results/logs/find_consensus.log",
    localrule: True
    conda:
        "../envs/statistics.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1000, 20),
        runtime=scaled(10, 0.05),
    params:
        profiles=PROFILES,
    script:
        "../scripts/find_consensus.py"


rule check_shortcuts:
    input:
        **STUDY_FILES,
        fits=ALL_FITS,
    output:
        table="results/validation/shortcuts.tsv",
        notes="results/work/notes/check_shortcuts.tsv",
    log:
        "results/logs/check_shortcuts.log",
    benchmark:
        "results/benchmarks/check_shortcuts.tsv"
    conda:
        "../envs/statistics.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1500, 3),
        runtime=scaled(20, 0.2),
    params:
        bootstrap=BOOTSTRAP,
        modelled=MODELLED_PARTS,
        covariates=lambda wildcards: config["covariates"],
    script:
        "../scripts/check_shortcuts.py"


rule measure_added_value:
    input:
        **STUDY_FILES,
        fits=ALL_FITS,
    output:
        table="results/validation/added_value.tsv",
        notes="results/work/notes/measure_added_value.tsv",
    log:
        "results/logs/measure_added_value.log",
    benchmark:
        "results/benchmarks/measure_added_value.tsv"
    conda:
        "../envs/statistics.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1500, 3),
        runtime=scaled(20, 0.2),
    params:
        bootstrap=BOOTSTRAP,
        modelled=MODELLED_PARTS,
    script:
        "../scripts/measure_added_value.py"


rule compare_panel_sizes:
    input:
        **STUDY_FILES,
    output:
        table="results/validation/panel_sizes.tsv",
    log:
        "results/logs/compare_panel_sizes.log",
    benchmark:
        "results/benchmarks/compare_panel_sizes.tsv"
    conda:
        "../envs/ebm.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1500, 3),
        runtime=scaled(20, 0.2),
    params:
        bootstrap=BOOTSTRAP,
        modelled=MODELLED_PARTS,
        settings={name: model_settings(config, "ebm_panel", name) for name in MODELLED},
    script:
        "../scripts/compare_panel_sizes.py"


rule ordinate_samples:
    input:
        **for_each(PACKED, PROFILES),
        roster=ROSTER,
    output:
        points="results/validation/ordination.tsv",
        variance="results/validation/ordination_variance.tsv",
    log:
        "results/logs/ordinate_samples.log",
    benchmark:
        "results/benchmarks/ordinate_samples.tsv"
    conda:
        "../envs/statistics.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1500 + len(SHEET.samples) // 10, 2),
        runtime=scaled(10, 0.02),
    script:
        "../scripts/ordinate_samples.py"


rule collect_notes:
    input:
        fits=ALL_FITS,
        notes=[
            *expand(rules.make_splits.output.notes, profile=list(MODELLED)),
            rules.check_shortcuts.output.notes,
            *([rules.measure_added_value.output.notes] if config["combinations"] else []),
        ],
    output:
        table="results/validation/notes.tsv",
    log:
        "results/logs/collect_notes.log",
    localrule: True
    conda:
        "../envs/statistics.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1000, 10),
        runtime=scaled(10, 0.05),
    script:
        "../scripts/collect_notes.py"


VALIDATION_FILES = [
    *rules.score_models.output,
    *rules.measure_stability.output,
    *rules.compare_stages.output,
    *rules.find_consensus.output,
    rules.check_shortcuts.output.table,
    *([rules.measure_added_value.output.table] if config["combinations"] else []),
    *(rules.compare_panel_sizes.output if "ebm_panel" in MODELS else []),
    rules.make_roster.output.pairs,
    *rules.ordinate_samples.output,
    *rules.collect_notes.output,
    *expand(rules.associate_features.output, profile=PROFILES),
    *expand(rules.describe_abundances.output.table, profile=PROFILES),
]
TARGETS.extend(VALIDATION_FILES)
NOTES.append(rules.collect_notes.output.table)
NOTES.extend(expand(rules.describe_abundances.output.notes, profile=PROFILES))
