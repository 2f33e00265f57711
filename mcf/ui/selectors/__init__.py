"""The parts of the Selectors screen."""
