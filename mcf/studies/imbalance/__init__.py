"""The second paper's comparison of methods for a rare outcome."""
