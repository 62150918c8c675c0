# For conda users. pyproject.toml holds the one list of pinned dependencies.
name: szfuse
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - c-compiler # for immutables, which has no wheel
  - pip
  - pip:
      - --editable .
