"""Feature selection and imbalanced outcomes on patient tables, with honest numbers."""

__version__ = "0.1.0"
