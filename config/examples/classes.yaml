# Online learning of many classes (docs/classes.md), in about half a minute of one core:
# envs/run snakemake --cores all --configfile config/examples/classes.yaml
studies:
  classes_of_a_teacher:
    kind: classes
    description: The three algorithms learn more classes less efficiently.
    classes: [2, 3, 10, 100]
    k: 0.1
    nu: {from: 0.1, to: 100, points: 25, scale: log}

  classes_of_clusters:
    kind: classes
    description: Well separated clusters are told apart long before the weights are known.
    classes: [2, 10]
    snr: 16
    flip: 0.1
    k: 1
    nu: 4
    t: {from: 0, to: 3, points: 121}
    simulate: {n: 1000, runs: 4, t: {from: 0, to: 3, points: 7}}
    figures: [class_course]
