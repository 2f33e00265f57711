"""The final panel: how it is made, and how it is tested."""
