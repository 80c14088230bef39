# From the project's folder: conda env create -f environment.yml && conda activate caresnb
name: caresnb
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - pip
  # The libraries are listed once, in pyproject.toml.
  - pip:
      - --editable .
