# Downloads and indexes. Each is `shared`: made only if no study has made it yet, with a marker as its rule's output.

import re
from functools import cache

from glassbiome.reads.references.locations import References, references_used
from glassbiome.reads.references.memory import SMALLER, needed_mb
from glassbiome.reads.references.sharing import MARKERS, Given, Index

REFERENCES = References(config)
REFERENCES_USED = references_used(config)
INDEXES = REFERENCES.indexes(REFERENCES_USED)
RECORDED = {name: REFERENCES.recorded(name) for name in REFERENCES_USED}
CHECKS = {name: index.check for name, index in INDEXES.items() if isinstance(index, Given) and index.check}
ALIGNER_THREADS = config["reads"]["threads"]


def has_rule(name):
    """Whether the study uses this index, and the user has not given it ready-made."""
    return isinstance(INDEXES.get(name), Index)


def prefix_of(name):
    """A param that says where an index lies. As a function of `input` it is no setting, so the index can be moved."""
    return lambda wildcards, input: INDEXES[name].prefix if name in INDEXES else None


def holding_reference(step, spare_mb):
    """The memory of a step that holds a reference: what that needs, and some to spare, which grows with each retry."""
    built = [index for index in INDEXES.values() if isinstance(index, Index) and index.step == step]
    MEMORY_NEEDS[step] = lambda: 0 if built and built[0].is_built() else needed_mb(step, REFERENCES)
    MEMORY_REMEDIES.update(SMALLER)
    once = cache(MEMORY_NEEDS[step])  # no file changes in a dry run

    def amount(wildcards, attempt):
        if REFERENCES.downloads:  # their sizes were not known before the first job
            refuse_what_does_not_fit([step] if workflow.scheduler else [])
        return math.ceil(((once if workflow.dryrun else MEMORY_NEEDS[step])() + spare_mb) * (1 + attempt) / 2)

    return amount


def time_to_build(index, minutes_per_megabase):
    """A compressed file holds about four bases in a byte."""

    def amount(wildcards, attempt):
        files = [Path(file) for source in index.sources for file in source.files if os.path.isfile(file)]
        bases = sum(file.stat().st_size * (4 if file.suffix in (".gz", ".bz2", ".xz") else 1) for file in files)
        return math.ceil((10 + minutes_per_megabase * bases / 2**20) * attempt)

    return amount


rule references:
    input:
        [file for index in INDEXES.values() for file in index.inputs],
        [file for sources in RECORDED.values() for source in sources for file in source.inputs],
    localrule: True


rule download_reference:
    output:
        marker=f"{MARKERS}/downloads/{{download}}.txt",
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
        shared=lambda wildcards: REFERENCES.downloads[wildcards.download],
    script:
        "../scripts/download_reference.py"


if CHECKS:

    rule check_bwa_index:
        input:
            sources=lambda wildcards: CHECKS[wildcards.index].source_inputs,
        output:
            marker=f"{MARKERS}/{{index}}_check.txt",
        log:
            "results/logs/check_bwa_index/{index}.log",
        wildcard_constraints:
            index="host|catalog",
        conda:
            "../envs/counting.yaml"
        threads: 1
        resources:
            mem_mb=scaled(2000),
            runtime=scaled(10, 0.005),
        params:
            shared=lambda wildcards: CHECKS[wildcards.index],
        script:
            "../scripts/check_bwa_index.py"


if has_rule("host"):

    rule index_host:
        input:
            sources=INDEXES["host"].source_inputs,
        output:
            marker=INDEXES["host"].marker,
        log:
            "results/logs/index_host.log",
        benchmark:
            "results/benchmarks/index_host.tsv"
        conda:
            "../envs/host.yaml"
        threads: 1
        resources:
            mem_mb=holding_reference("index_host", 500),
            runtime=time_to_build(INDEXES["host"], 0.05),
        params:
            shared=INDEXES["host"],
        script:
            "../scripts/index_host.py"


if has_rule("host_screen"):

    rule index_host_screen:
        input:
            sources=INDEXES["host_screen"].source_inputs,
        output:
            marker=INDEXES["host_screen"].marker,
        log:
            "results/logs/index_host_screen.log",
        benchmark:
            "results/benchmarks/index_host_screen.tsv"
        conda:
            "../envs/host.yaml"
        threads: 1
        resources:
            mem_mb=holding_reference("index_host_screen", 500),
            runtime=time_to_build(INDEXES["host_screen"], 0.01),
        params:
            shared=INDEXES["host_screen"],
        script:
            "../scripts/index_host_screen.py"


if has_rule("catalog"):

    rule index_catalog:
        input:
            sources=INDEXES["catalog"].source_inputs,
        output:
            marker=INDEXES["catalog"].marker,
        log:
            "results/logs/index_catalog.log",
        benchmark:
            "results/benchmarks/index_catalog.tsv"
        conda:
            "../envs/catalog.yaml"
        threads: min(ALIGNER_THREADS, 3) if REFERENCES.aligner == "minimap2" else 1
        resources:
            mem_mb=holding_reference("index_catalog", 500),
            runtime=time_to_build(INDEXES["catalog"], 0.06 if REFERENCES.aligner == "bwa" else 0.01),
        params:
            shared=INDEXES["catalog"],
            aligner=REFERENCES.aligner,
        script:
            "../scripts/index_catalog.py"


if has_rule("gene_map"):

    rule index_annotations:
        input:
            sources=INDEXES["gene_map"].source_inputs,
        output:
            marker=INDEXES["gene_map"].marker,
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
            runtime=time_to_build(INDEXES["gene_map"], 0.01),
        params:
            shared=INDEXES["gene_map"],
        script:
            "../scripts/index_annotations.py"


if has_rule("centrifuge"):

    rule index_centrifuge:
        input:
            sources=INDEXES["centrifuge"].source_inputs,
        output:
            marker=INDEXES["centrifuge"].marker,
        log:
            "results/logs/index_centrifuge.log",
        benchmark:
            "results/benchmarks/index_centrifuge.tsv"
        conda:
            "../envs/centrifuge.yaml"
        threads: 1 if len(INDEXES["centrifuge"].sources) == 1 else ALIGNER_THREADS
        resources:
            mem_mb=holding_reference("index_centrifuge", 700),
            runtime=time_to_build(INDEXES["centrifuge"], 0.02),
        params:
            shared=INDEXES["centrifuge"],
        script:
            "../scripts/index_centrifuge.py"


if has_rule("taxonomy"):

    rule extract_taxonomy:
        input:
            sources=INDEXES["taxonomy"].source_inputs,
        output:
            marker=INDEXES["taxonomy"].marker,
        log:
            "results/logs/extract_taxonomy.log",
        conda:
            "../envs/centrifuge.yaml"
        threads: 1
        resources:
            mem_mb=holding_reference("extract_taxonomy", 1500),
            runtime=time_to_build(INDEXES["taxonomy"], 0.03),
        params:
            shared=INDEXES["taxonomy"],
        script:
            "../scripts/extract_taxonomy.py"


if has_rule("sylph"):

    rule index_sylph:
        input:
            sources=INDEXES["sylph"].source_inputs,
        output:
            marker=INDEXES["sylph"].marker,
        log:
            "results/logs/index_sylph.log",
        benchmark:
            "results/benchmarks/index_sylph.tsv"
        conda:
            "../envs/sylph.yaml"
        threads: 1
        resources:
            mem_mb=holding_reference("index_sylph", 700),
            runtime=time_to_build(INDEXES["sylph"], 0.001),
        params:
            shared=INDEXES["sylph"],
        script:
            "../scripts/index_sylph.py"


rule record_references:
    input:
        **{name: [file for source in sources for file in source.inputs] for name, sources in RECORDED.items()},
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
        runtime=scaled(30),
    params:
        sources=lambda wildcards: {name: ", ".join(REFERENCES.sources(name)) for name in REFERENCES_USED},
        files=lambda wildcards, input: {name: [source.prefix for source in RECORDED[name]] for name in RECORDED},
    script:
        "../scripts/record_references.py"


TARGETS.append(rules.record_references.output.record)
