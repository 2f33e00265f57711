"""From a table and a question to patients, features and an outcome."""
