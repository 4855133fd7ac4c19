"""The averages of many classes, their equations of motion by the online solver, and their simulation."""
