"""The numbers behind the bridge: the least cost of learning, and the students beside it."""
