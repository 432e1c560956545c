# Downloads and indexes. One that is prebuilt, or finished in a shared directory, has no rule.

import re
from functools import partial

from glassbiome.reads.references.locations import References, references_used
from glassbiome.reads.references.memory import SMALLER, needed_mb

REFERENCES = References(config)
REFERENCES_USED = references_used(config)
INDEXES = REFERENCES.indexes(REFERENCES_USED)
IDENTITIES = {name: REFERENCES.identity(name) for name in REFERENCES_USED}
ALIGNER_THREADS = config["reads"]["threads"]


def must_build(name):
    return name in INDEXES and bool(INDEXES[name].sources)


def holding_reference(step, spare_mb):
    """The memory of a step that holds a reference: what that needs, and some to spare, which grows with each retry."""
    MEMORY_NEEDS[step] = partial(needed_mb, step, REFERENCES)
    MEMORY_REMEDIES.update(SMALLER)

    def amount(wildcards, attempt):
        if REFERENCES.downloads:  # their sizes were not known before the first job
            refuse_what_does_not_fit([step] if workflow.scheduler else [])
        return math.ceil((MEMORY_NEEDS[step]() + spare_mb) * (1 + attempt) / 2)

    return amount


def per_base(amount, index):
    """Turn an amount per base into one per byte of an index's FASTA file, which holds about 4 bases if compressed."""
    return amount * (4 if index.sources[-1].endswith((".gz", ".bz2", ".xz")) else 1)


rule references:
    input:
        [file for index in INDEXES.values() for file in index.files],
    localrule: True


rule download_reference:
    output:
        file=REFERENCES.directory / "downloads/{download}",
    log:
        "results/logs/download_reference/{download}.log",
    wildcard_constraints:
        download="|".join(map(re.escape, REFERENCES.downloads)) or "(?!)",
    localrule: True
    conda:
        "../envs/download.yaml"
    threads: 1
    resources:
        mem_mb=scaled(200),
        runtime=scaled(600),
        downloads=1,
    params:
        code=code("download_reference"),
        url=lambda wildcards: REFERENCES.downloads[wildcards.download],
    script:
        "../scripts/download_reference.py"


if must_build("host"):

    rule index_host:
        input:
            fasta=INDEXES["host"].sources,
        output:
            files=INDEXES["host"].files,
        log:
            "results/logs/index_host.log",
        benchmark:
            "results/benchmarks/index_host.tsv"
        conda:
            "../envs/host.yaml"
        threads: 1
        resources:
            mem_mb=holding_reference("index_host", 500),
            runtime=scaled(10, per_base(0.05, INDEXES["host"])),
        params:
            code=code("index_host"),
            prefix=lambda wildcards: INDEXES["host"].prefix,
        script:
            "../scripts/index_host.py"


if must_build("host_screen"):

    rule index_host_screen:
        input:
            fasta=INDEXES["host_screen"].sources,
        output:
            screen=INDEXES["host_screen"].prefix,
        log:
            "results/logs/index_host_screen.log",
        benchmark:
            "results/benchmarks/index_host_screen.tsv"
        conda:
            "../envs/host.yaml"
        threads: 1
        resources:
            mem_mb=holding_reference("index_host_screen", 500),
            runtime=scaled(10, per_base(0.01, INDEXES["host_screen"])),
        params:
            code=code("index_host_screen"),
            prefix=lambda wildcards: INDEXES["host_screen"].prefix,
        script:
            "../scripts/index_host_screen.py"


if must_build("catalog"):

    rule index_catalog:
        input:
            fasta=INDEXES["catalog"].sources,
        output:
            files=INDEXES["catalog"].files,
        log:
            "results/logs/index_catalog.log",
        benchmark:
            "results/benchmarks/index_catalog.tsv"
        conda:
            "../envs/catalog.yaml"
        threads: min(ALIGNER_THREADS, 3) if REFERENCES.aligner == "minimap2" else 1
        resources:
            mem_mb=holding_reference("index_catalog", 500),
            runtime=scaled(10, per_base(0.06 if REFERENCES.aligner == "bwa" else 0.01, INDEXES["catalog"])),
        params:
            code=code("index_catalog"),
            prefix=lambda wildcards: INDEXES["catalog"].prefix,
            aligner=REFERENCES.aligner,
        script:
            "../scripts/index_catalog.py"


if must_build("gene_map"):

    rule index_annotations:
        input:
            catalog=INDEXES["gene_map"].sources[0],
            annotations=INDEXES["gene_map"].sources[1],
        output:
            gene_map=INDEXES["gene_map"].prefix,
        log:
            "results/logs/index_annotations.log",
        benchmark:
            "results/benchmarks/index_annotations.tsv"
        # A catalogue that does not match its annotations should fail before hours of alignment, not after.
        priority: 3
        conda:
            "../envs/counting.yaml"
        threads: 1
        resources:
            mem_mb=holding_reference("index_annotations", 1500),
            runtime=scaled(10, 0.01),
        params:
            code=code("index_annotations"),
            prefix=lambda wildcards: INDEXES["gene_map"].prefix,
        script:
            "../scripts/index_annotations.py"


if must_build("centrifuge"):

    rule index_centrifuge:
        input:
            sources=INDEXES["centrifuge"].sources,
        output:
            files=INDEXES["centrifuge"].files,
        log:
            "results/logs/index_centrifuge.log",
        benchmark:
            "results/benchmarks/index_centrifuge.tsv"
        conda:
            "../envs/centrifuge.yaml"
        threads: 1 if len(INDEXES["centrifuge"].sources) == 1 else ALIGNER_THREADS
        resources:
            mem_mb=holding_reference("index_centrifuge", 700),
            runtime=scaled(10, per_base(0.02, INDEXES["centrifuge"])),
        params:
            code=code("index_centrifuge"),
            prefix=lambda wildcards: INDEXES["centrifuge"].prefix,
        script:
            "../scripts/index_centrifuge.py"


if must_build("taxonomy"):

    rule extract_taxonomy:
        input:
            files=INDEXES["taxonomy"].sources,
        output:
            taxonomy=INDEXES["taxonomy"].prefix,
        log:
            "results/logs/extract_taxonomy.log",
        conda:
            "../envs/centrifuge.yaml"
        threads: 1
        resources:
            mem_mb=holding_reference("extract_taxonomy", 1500),
            runtime=scaled(10, 0.03),
        params:
            code=code("extract_taxonomy"),
            prefix=lambda wildcards: INDEXES["taxonomy"].prefix,
            index=lambda wildcards: INDEXES["centrifuge"].prefix,
        script:
            "../scripts/extract_taxonomy.py"


if must_build("sylph"):

    rule index_sylph:
        input:
            genomes=INDEXES["sylph"].sources,
        output:
            database=INDEXES["sylph"].prefix,
        log:
            "results/logs/index_sylph.log",
        benchmark:
            "results/benchmarks/index_sylph.tsv"
        conda:
            "../envs/sylph.yaml"
        threads: 1
        resources:
            mem_mb=holding_reference("index_sylph", 700),
            runtime=scaled(10, per_base(0.001, INDEXES["sylph"])),
        params:
            code=code("index_sylph"),
            prefix=lambda wildcards: INDEXES["sylph"].prefix,
        script:
            "../scripts/index_sylph.py"


rule record_references:
    input:
        **IDENTITIES,
    output:
        record="results/qc/references.json",
    log:
        "results/logs/record_references.log",
    localrule: True
    conda:
        "../envs/counting.yaml"
    threads: 1
    resources:
        mem_mb=scaled(200),
        runtime=scaled(5, 0.001),
    params:
        code=code("record_references"),
        sources=lambda wildcards: {name: ", ".join(REFERENCES.sources(name)) for name in REFERENCES_USED},
    script:
        "../scripts/record_references.py"


TARGETS.append(rules.record_references.output.record)
