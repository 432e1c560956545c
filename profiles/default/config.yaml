# Snakemake applies this profile by itself.
# The workflow keeps its own records of what each job was made from, so Snakemake's are no reason to rerun one.
rerun-triggers: [mtime]
rerun-incomplete: true
keep-going: true
