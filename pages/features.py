from mcf.ui.features.shap import show_shap
from mcf.ui.features.views import show_agreement, show_feature, show_ranking
from mcf.ui.navigation import open_screen
from mcf.ui.runs import offer_selectors, watch
from mcf.ui.text import say

workspace = open_screen("Features", "Which features matter, how reliably, and in which direction?")

latest, job = workspace.job("select"), workspace.last_finished("select")
if latest and latest.running:
    watch("select", latest)
elif latest and latest.error:
    say(latest.error, "error")
if job:
    if job is not latest or not workspace.is_current(job) or job.settings.preparation != workspace.preparation:
        say("Out of date: this ranking is from earlier settings. The Selectors screen brings it up to date.", "warning")
    workspace.note_ranking_seen()
    selector, size = show_ranking(workspace, job.result)
    show_feature(job.result, selector)
    show_agreement(job.result, size)
elif latest and latest.running:
    say("The selectors are still being compared. The ranking appears here when they finish.", "info")
else:
    say("There is no ranking yet. Compare the selectors, and then come back here.", "info")
    offer_selectors()
show_shap(workspace)
