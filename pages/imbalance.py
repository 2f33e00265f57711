from functools import partial

from mcf.cohort.cohort import require_two_classes
from mcf.errors import InputError
from mcf.settings.imbalance import METHODS
from mcf.studies.imbalance.study import plan_imbalance
from mcf.ui.imbalance.results import show_result
from mcf.ui.imbalance.settings import ask_settings, growth
from mcf.ui.navigation import open_screen, send_to_data
from mcf.ui.runs import run_controls
from mcf.ui.text import explain, say

workspace = open_screen("Imbalance", "Which method copes with your rare outcome, and can you trust its risks?")

try:
    require_two_classes(workspace.project.cohort, "This screen")
except InputError as error:
    send_to_data(error)

settings = ask_settings(workspace)
grows = partial(growth, workspace.project.cohort)
job = run_controls(workspace, "imbalance", plan_imbalance, settings, "Compare the methods", growth=grows)
if job and job.result is not None:
    show_result(workspace, job)
else:
    say(
        "Five methods for rare outcomes learn from the same patients, and are scored on patients they did not see. "
        "Two plain models run beside them, for reference. The curves appear here as each split ends."
    )
    explain(METHODS.values())
