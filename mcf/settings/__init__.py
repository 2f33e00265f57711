"""Everything that a user can set. Nothing heavy is imported here, so that help is instant."""
