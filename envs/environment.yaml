# What jobs need under `--sdm conda`. They load thermolearn itself from the installation that planned them.
channels:
  - conda-forge
dependencies:
  - python >=3.11
  - beautifulsoup4 >=4.13.1
  - filelock >=3.30
  - jinja2 >=3.1
  - markdown-it-py >=3
  - matplotlib-base >=3.9
  - netcdf4 >=1.7.2
  - numba >=0.61
  - numpy >=2.0
  - openpyxl >=3.1.5
  - pandas >=2.2.3
  - pillow >=11
  - platformdirs >=4
  - plotly >=6
  - psutil >=6
  - pydantic >=2.11
  - pyyaml >=6
  - scipy >=1.15
  - seaborn-base >=0.13.2
  - threadpoolctl >=3.5
  - tqdm >=4.66
  - xarray >=2025.1
