channels:
  - conda-forge
dependencies:
  - python=3.11.17
  - pip=26.2.1
  - pip:
      - isal==1.9.1
      - llvmlite==0.50.0
      - numba==0.68.1
      - numpy==2.4.6
      - pysylph==0.1.3
      - xopen==2.1.0
