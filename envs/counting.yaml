channels:
  - conda-forge
dependencies:
  - python=3.11.17
  - pip=26.2.1
  - pip:
      - isal==1.9.1
      - numpy==2.4.6
      - scipy==1.17.1
      - xopen==2.1.0
