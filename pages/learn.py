from mcf.ui.lessons import LESSON_TOPICS, choose_topic
from mcf.ui.lessons.simulation_lab import show_grid, show_lab
from mcf.ui.navigation import open_screen

TOPICS = {"Simulation lab": show_lab, "The paper's grid": show_grid, **LESSON_TOPICS}

workspace = open_screen("Learn", "Why does it work this way?", needs_table=False)

TOPICS[choose_topic(workspace, TOPICS)](workspace)
