channels:
  - conda-forge
  - bioconda
dependencies:
  # Later releases refuse zlib 1.2, which bioconda's builds of these programs can require.
  - python=3.11.9
  - bwa=0.7.17
  - minimap2=2.24
  - pip=26.2.1
  - pip:
      - isal==1.9.1
      - llvmlite==0.50.0
      - numba==0.68.1
      - numpy==2.4.6
      - pysam==0.24.1
      - xopen==2.1.0
