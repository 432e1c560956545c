# Give this after config.yaml for the paper's own samples, alignments, counts and model, in place of the defaults.
include:
  comorbidity: [none]
reads:
  trimming: longest_run
  aligner: bwa
  host_screen: false
counting:
  multiple: dist1
  normalization: raw
models: [ebm_paper]
