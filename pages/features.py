from mcf.ui.features.shap import show_shap
from mcf.ui.features.views import offer_details, show_feature, show_ranking, show_volcano
from mcf.ui.navigation import open_screen
from mcf.ui.runs import job_to_show, offer_selectors, watch
from mcf.ui.selectors.settings import asked_settings
from mcf.ui.text import say

workspace = open_screen("Features", "Which features matter, how reliably, and in which direction?")

project = workspace.project
key = project.key("select", asked_settings(project))
job = job_to_show(project, key, whole=True, remedy="The Selectors screen updates it.")
if job and job.running:
    watch(job)
    say("The selectors are still being compared. The ranking appears here when they finish.", "info")
elif job:
    selector, size = show_ranking(workspace, job.result)
    show_volcano(workspace, job.result)
    show_feature(workspace, job.result, selector)
    offer_details(job.result, selector, size)
else:
    say("There is no ranking yet. Compare the selectors, and then come back here.", "info")
    offer_selectors()
# XGBoost's trees would take the event for a class, and ignore the follow-up.
if project.draft.time is None:
    show_shap(workspace)
