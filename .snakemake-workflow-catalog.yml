usage:
  mandatory-flags:
    desc: >-
      Install the thermolearn package into Snakemake's environment first, since the Snakefile imports it
      (docs/installation.md). No flag is mandatory.
    flags:
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
