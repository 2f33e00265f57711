from mcf.ui.navigation import open_screen
from mcf.ui.simulation_lab import show_grid, show_lab
from mcf.ui.widgets import choice

TOPICS = {"Simulation lab": show_lab, "The paper's grid": show_grid}

workspace = open_screen("Learn", "Why does it work this way?", needs_table=False)

topic = choice("Topic", "topic", {name: name for name in TOPICS}, label_visibility="collapsed")
TOPICS[topic](workspace)
