# The steps that run once per sample: trimming, host removal, alignment to the catalogue and classification.

from glassbiome.reads.host.leftovers import remove_unfiltered_reads
from glassbiome.reads.references.checks import refuse_own_outputs

READS = config["reads"]
# Poor ends are cut at the usual Q20. The longest run of good bases is the paper's rule, and so has its value.
READS.setdefault("min_quality", {"ends": 20, "longest_run": 25}[READS["trimming"]])
DOWNLOAD = "results/work/ena/{accession}"
TRIMMED_READS = "results/work/trimmed/{sample}.fastq.gz"
CLEAN_READS = "results/reads/{sample}.fastq.gz"

if CHECK_FILES:
    with checked():
        refuse_own_outputs(file for sample in SHEET.samples.values() for file in sample.fastq_files)


def runs_of(wildcards):
    return SHEET.samples[SHEET.slugs[wildcards.sample]].runs


def fastq_runs(wildcards):
    return [[file for file in (run.fq1, run.fq2) if file] for run in runs_of(wildcards) if run.fq1]


def remove_leftovers():
    """Unfiltered reads stay only for a job of this run, or for a sample of the study that has no clean reads yet."""
    if workflow.dryrun or not workflow.is_main_process:
        return
    needed = {str(path) for job in workflow.dag.needrun_jobs() for path in (*job.input, *job.output)}
    for stem, sample in SHEET.slugs.items():
        if not os.path.exists(CLEAN_READS.format(sample=stem)):
            needed.add(TRIMMED_READS.format(sample=stem))
            needed.update(DOWNLOAD.format(accession=run.accession) for run in SHEET.samples[sample].runs)
    if removed := remove_unfiltered_reads(needed):
        logger.warning(f"Note: Unfiltered reads that an earlier run left are removed: {', '.join(map(str, removed))}.")


BEFORE_FIRST_JOB.append(remove_leftovers)


rule download_run:
    output:
        folder=temp(directory(DOWNLOAD)),
    log:
        "results/logs/download_run/{accession}.log",
    wildcard_constraints:
        accession=r"[EDS]RR\d+",
    localrule: True
    conda:
        "../envs/download.yaml"
    threads: 1
    resources:
        mem_mb=scaled(200),
        runtime=scaled(600),
        downloads=1,
    params:
        # As a function of `input` this is no setting: every mirror has the same reads.
        api_url=lambda wildcards, input: READS["ena_url"],
    script:
        "../scripts/download_run.py"


rule trim_reads:
    input:
        fastq=lambda wildcards: SHEET.samples[SHEET.slugs[wildcards.sample]].fastq_files,
        downloads=lambda wildcards: [
            DOWNLOAD.format(accession=run.accession) for run in runs_of(wildcards) if run.accession
        ],
    output:
        # With `update`, what was stored outlives a job that fails on a sample's new files.
        reads=temp(TRIMMED_READS) if READS["remove_host"] else update(CLEAN_READS),
        tally=update("results/qc/trim_reads/{sample}.json"),
    log:
        "results/logs/trim_reads/{sample}.log",
    # Steps that use up reads which may be human go first, so that few such files exist at a time.
    priority: 1
    conda:
        "../envs/trimming.yaml"
    threads: min(ALIGNER_THREADS, 3)  # one thread decompresses, and cannot keep more than these busy
    resources:
        mem_mb=scaled(500),
        runtime=scaled(60, 0.01),
    params:
        runs=fastq_runs,
        settings={key: READS[key] for key in ("trimming", "min_quality", "min_length", "phred")},
    script:
        "../scripts/trim_reads.py"


if "host" in INDEXES:

    rule remove_host:
        input:
            reads=rules.trim_reads.output.reads,
            bwa=INDEXES["host"].inputs,
            screen=INDEXES["host_screen"].inputs if "host_screen" in INDEXES else [],
        output:
            reads=CLEAN_READS,
            tally="results/qc/remove_host/{sample}.json",
        log:
            "results/logs/remove_host/{sample}.log",
        benchmark:
            "results/benchmarks/remove_host/{sample}.tsv"
        priority: 2
        conda:
            "../envs/host.yaml"
        threads: ALIGNER_THREADS
        resources:
            mem_mb=holding_reference("remove_host", 1200),
            runtime=scaled(60, 0.01),
        params:
            prefix=prefix_of("host"),
            screen=prefix_of("host_screen"),
            settings={"min_size": READS["min_match"], "min_identity": READS["host_identity"]},
        script:
            "../scripts/remove_host.py"


if "catalog" in INDEXES:

    rule map_catalog:
        input:
            reads=CLEAN_READS,
            index=INDEXES["catalog"].inputs,
        output:
            hits="results/counts/{sample}.genes.npz",
        log:
            "results/logs/map_catalog/{sample}.log",
        benchmark:
            "results/benchmarks/map_catalog/{sample}.tsv"
        conda:
            "../envs/catalog.yaml"
        threads: ALIGNER_THREADS
        resources:
            mem_mb=holding_reference("map_catalog", 1500 if REFERENCES.aligner == "seeds" else 4000),
            runtime=scaled(60, 0.01),
        params:
            prefix=prefix_of("catalog"),
            settings={
                "aligner": REFERENCES.aligner,
                "min_size": READS["min_match"],
                "min_identity": READS["gene_identity"],
            },
        script:
            "../scripts/map_catalog.py"


if "centrifuge" in INDEXES:

    rule profile_taxa:
        input:
            reads=CLEAN_READS,
            index=INDEXES["centrifuge"].inputs,
        output:
            assignments="results/counts/{sample}.taxa.json",
        log:
            "results/logs/profile_taxa/{sample}.log",
        benchmark:
            "results/benchmarks/profile_taxa/{sample}.tsv"
        conda:
            "../envs/centrifuge.yaml"
        threads: ALIGNER_THREADS
        resources:
            mem_mb=holding_reference("profile_taxa", 1500),
            runtime=scaled(60, 0.01),
        params:
            prefix=prefix_of("centrifuge"),
            settings={"min_size": READS["min_match"]},
        script:
            "../scripts/profile_taxa.py"


if "sylph" in INDEXES:

    rule profile_sylph:
        input:
            reads=CLEAN_READS,
            index=INDEXES["sylph"].inputs,
        output:
            genomes="results/counts/{sample}.sylph.json",
        log:
            "results/logs/profile_sylph/{sample}.log",
        benchmark:
            "results/benchmarks/profile_sylph/{sample}.tsv"
        conda:
            "../envs/sylph.yaml"
        threads: min(ALIGNER_THREADS, 4)
        resources:
            mem_mb=scaled(3000),
            runtime=scaled(20, 0.005),
        params:
            prefix=prefix_of("sylph"),
        script:
            "../scripts/profile_sylph.py"
