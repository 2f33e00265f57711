"""The parts of the Imbalance screen."""
