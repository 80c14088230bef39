# From the project's folder: conda env create -f environment.yml && conda activate caresnb
name: caresnb
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - pip
  # The numerical libraries come from one source, so that they share their BLAS and OpenMP.
  # conda takes PyTorch's CUDA build only where it finds a driver.
  - matplotlib-base
  - numpy
  - pandas
  - pillow
  - pyarrow
  - pytorch
  - scikit-learn
  - scipy
  # pip adds the rest. The whole list, with each floor, is in pyproject.toml.
  - pip:
      - --editable .
