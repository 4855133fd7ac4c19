"""A neuron with a single weight: Sec. V of Goldt & Seifert."""
