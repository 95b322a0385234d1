"""Randomised trials of agent components: the design, the behavioural signals and the estimator."""
