"""The dual perceptron of Nadal & Parga: its domains, capacity and information."""
