# Whatever was left out, changed or doubted: gathered into one table, and printed as the run ends.

from glassbiome.notes import for_terminal, read_notes


rule gather_notes:
    input:
        notes=lambda wildcards: NOTES,
    output:
        notes="results/notes.tsv",
    log:
        "results/logs/gather_notes.log",
    localrule: True
    conda:
        "../envs/study.yaml"
    threads: 1
    resources:
        mem_mb=scaled(200),
        runtime=scaled(2),
    params:
        at_start=lambda wildcards: SHEET.notes,
    script:
        "../scripts/gather_notes.py"


TARGETS.append(rules.gather_notes.output.notes)


onsuccess:
    # The steps' own files are read, since a run of single rules does not gather them.
    if notes := read_notes(filter(os.path.exists, NOTES), SHEET.notes):
        logger.warning(for_terminal(notes))
