# The checks that decide the study's answer, and the answer itself.

PRIMARY = {"profile": next(iter(MODELLED)), "model": (SAVED_MODELS or MODELS)[0]} | config["primary"]


rule judge_permutations:
    input:
        roster=ROSTER,
        fits=ALL_FITS,
    output:
        tests="results/validation/permutation.tsv",
        nulls="results/validation/permutation_nulls.tsv",
    log:
        "results/logs/judge_permutations.log",
    localrule: True
    conda:
        "../envs/statistics.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1000, 10),
        runtime=scaled(10, 0.05),
    params:
        shuffles=config["permutations"] if "permutation" in config["analyses"] else 0,
        seed=config["seed"],
    script:
        "../scripts/judge_permutations.py"


rule check_confounders:
    input:
        **STUDY_FILES,
        fits=ALL_FITS,
    output:
        table="results/validation/confounders.tsv",
        notes="results/work/notes/check_confounders.tsv",
    log:
        "results/logs/check_confounders.log",
    benchmark:
        "results/benchmarks/check_confounders.tsv"
    conda:
        "../envs/statistics.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1500, 3),
        runtime=scaled(20, 0.2),
    params:
        bootstrap=BOOTSTRAP,
        modelled=MODELLED_PARTS,
        declared={key: config[key] for key in ("covariates", "outcome_columns")},
    script:
        "../scripts/check_confounders.py"


rule compare_within_people:
    input:
        roster=ROSTER,
        fits=ALL_FITS,
    output:
        table="results/validation/within_person.tsv",
    log:
        "results/logs/compare_within_people.log",
    conda:
        "../envs/statistics.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1000, 10),
        runtime=scaled(10, 0.2),
    params:
        bootstrap=BOOTSTRAP,
    script:
        "../scripts/compare_within_people.py"


rule judge_study:
    input:
        roster=ROSTER,
        metrics=rules.score_models.output.metrics,
        summary=rules.score_models.output.summary,
        permutation=rules.judge_permutations.output.tests,
        confounders=rules.check_confounders.output.table,
        within_person=rules.compare_within_people.output.table,
        added_value=rules.measure_added_value.output.table if config["combinations"] else [],
        associations=expand(rules.associate_features.output.table, profile=MODELLED[PRIMARY["profile"]].profiles),
    output:
        summary="results/summary.json",
    log:
        "results/logs/judge_study.log",
    localrule: True
    conda:
        "../envs/statistics.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1000, 20),
        runtime=scaled(5, 0.05),
    params:
        primary=PRIMARY,
    script:
        "../scripts/judge_study.py"


VERDICT_FILES = [
    *rules.judge_permutations.output,
    rules.check_confounders.output.table,
    *rules.compare_within_people.output,
    *rules.judge_study.output,
]
VALIDATION_FILES.extend(VERDICT_FILES)
TARGETS.extend(VERDICT_FILES)
NOTES.append(rules.check_confounders.output.notes)
