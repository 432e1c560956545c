channels:
  - conda-forge
  - bioconda
dependencies:
  - krona=2.8.1
  - python=3.11.17
  - pip=26.2.1
  - pip:
      - isal==1.9.1
      - numpy==2.4.6
      - openpyxl==3.1.5
      - pandas==3.1.2
