# What the models read: the samples with their outcome, each profile, and each combination's clinical columns.

from glassbiome.study.question import describe_outcome, model_inputs

OUTCOME = describe_outcome(config)
MODELLED = model_inputs(config)
ROSTER = "results/work/roster.json"
PACKED = {
    "proportions": "results/work/profiles/{profile}/proportions.npy",
    "about": "results/work/profiles/{profile}/about.json",
}
CLINICAL = "results/work/clinical/{profile}.tsv"


def for_each(files, profiles):
    return {name: expand(path, profile=profiles) for name, path in files.items()}


def blocks(wildcards):
    """The files of the profile, or of each part of the combination, that a job models."""
    profiles, columns = MODELLED[wildcards.profile]
    return for_each(PACKED, profiles) | ({"clinical": CLINICAL.format(profile=wildcards.profile)} if columns else {})


rule pack_profile:
    input:
        profile="results/profiles/{profile}.tsv.gz",
    output:
        **PACKED,
    log:
        "results/logs/pack_profile/{profile}.log",
    benchmark:
        "results/benchmarks/pack_profile/{profile}.tsv"
    conda:
        "../envs/statistics.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1000, 50),
        runtime=scaled(10, 0.05),
    params:
        kind=lambda wildcards: config["tables"].get(wildcards.profile, {}).get("kind"),
        samples=lambda wildcards: sorted(SHEET.samples),
    script:
        "../scripts/pack_profile.py"


rule make_roster:
    input:
        **for_each(PACKED, PROFILES),
        samples=rules.write_samples.output.samples,
    output:
        roster=ROSTER,
        pairs="results/validation/near_duplicates.tsv",
        notes="results/work/notes/make_roster.tsv",
    log:
        "results/logs/make_roster.log",
    conda:
        "../envs/statistics.yaml"
    threads: 1
    resources:
        mem_mb=scaled(1000 + len(SHEET.samples) // 4, 2),
        runtime=scaled(10, 0.02),
    params:
        join=config["group_repeats"],
        outcome=OUTCOME,
        external=config["external_cohorts"],
    script:
        "../scripts/make_roster.py"


rule select_columns:
    input:
        samples=rules.write_samples.output.samples,
        columns=rules.write_samples.output.columns,
    output:
        clinical=CLINICAL,
        notes="results/work/notes/select_columns/{profile}.tsv",
    log:
        "results/logs/select_columns/{profile}.log",
    # It refuses a column that gives the outcome away, so it goes before any long step.
    priority: 10
    localrule: True
    conda:
        "../envs/statistics.yaml"
    threads: 1
    resources:
        mem_mb=scaled(500),
        runtime=scaled(5),
    params:
        columns=lambda wildcards: MODELLED[wildcards.profile].columns,
        outcome=OUTCOME,
        external=config["external_cohorts"],
    script:
        "../scripts/select_columns.py"


NOTES.append(rules.make_roster.output.notes)
NOTES.extend(expand(rules.select_columns.output.notes, profile=[name for name in MODELLED if MODELLED[name].columns]))
