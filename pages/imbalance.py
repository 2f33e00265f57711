from mcf.ui.navigation import open_screen

workspace = open_screen("Imbalance", "")
