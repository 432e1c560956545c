# The sensitivity and specificity that the saved models' thresholds give in samples that did not set them.


rule measure_thresholds:
    input:
        roster=ROSTER,
        fits=[path for profile in MODELLED for model in SAVED_MODELS for path in honest_fits(profile, model)],
    output:
        table="results/validation/thresholds.tsv",
    log:
        "results/logs/measure_thresholds.log",
    conda:
        "../envs/statistics.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1000, 10),
        runtime=scaled(10, 0.05),
    script:
        "../scripts/measure_thresholds.py"


VALIDATION_FILES.append(rules.measure_thresholds.output.table)
TARGETS.append(rules.measure_thresholds.output.table)
