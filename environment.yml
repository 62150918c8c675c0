# For conda users. pyproject.toml holds the one list of pinned dependencies.
name: szfuse
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  - pip:
      - --editable .
