"""Online learning of many classes, by one student a class: the theory for N → ∞, and simulated runs."""
