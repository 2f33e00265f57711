from mcf.ui.lessons import LESSON_TOPICS, choose_topic
from mcf.ui.lessons.simulation_lab import show_lab, show_papers_grid
from mcf.ui.navigation import open_screen

TOPICS = {**LESSON_TOPICS, "Simulation lab": show_lab, "The paper's grid": show_papers_grid}

workspace = open_screen("Learn", "Why does it work this way? See for yourself, on made-up patients.", needs_table=False)

TOPICS[choose_topic(workspace, TOPICS)](workspace)
