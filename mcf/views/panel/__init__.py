"""A panel, its checks, a saved model and an external validation, as Sections."""
