import streamlit as st

from mcf.studies.panel.study import plan_panel
from mcf.ui.navigation import open_screen, require_table
from mcf.ui.panel.results import current_study, show_result, take_panel_away, take_saved_away
from mcf.ui.panel.scoring import ask_saved_model, use_model
from mcf.ui.panel.settings import ask_model_prevalence, ask_settings
from mcf.ui.runs import run_controls
from mcf.ui.sections import show_blocks
from mcf.ui.text import say
from mcf.ui.widgets import choice, for_outcome
from mcf.views.panel.model import headline
from mcf.views.panel.sample_size import shortfall

question = "What is your final model, how good is it really, and what does it say of new patients?"
workspace = open_screen("Panel", question, needs_table=False)
project = workspace.project

tasks = {"find": "Find a panel", "named": "Use my predictors", "use": "Score new patients"}
task = choice("Task", "panel task", tasks, "find" if project.dataset else "use", label_visibility="collapsed")
if task != "use":
    require_table(workspace)
controls, results = st.columns([1, 2.6], gap="medium")
job, saved = project.latest("fit"), None

if task != "use":
    with controls:
        settings = ask_settings(workspace, is_named=task == "named")
    with results:
        if settings is None:
            say("Name your predictors. They are fitted as they are, with no selection.", "info")
            st.stop()
        label = "Fit the model" if settings.predictors else "Make the panel"
        job = run_controls(workspace, "fit", plan_panel, settings, label, whole=True)
else:
    with controls:
        saved = ask_saved_model(project)

if saved:
    with controls:
        key = f"prevalence of {saved.training.target}"
        model = saved.at_prevalence(ask_model_prevalence(key, saved.prevalence, saved.training.horizon))
    with results:
        show_blocks(headline(model))
        use_model(project, model, job)
        take_saved_away(project, model, job)
elif job and job.finished:
    with controls:
        target = job.result.cohort.target
        study = current_study(
            project, job, ask_model_prevalence(for_outcome("panel prevalence"), target.observed, target.horizon)
        )
    with results:
        if task == "use" and not project.is_current(job):
            say("Out of date: this panel is from before your last change on the Data screen.", "warning")
        show_blocks((*headline(study.model), *shortfall(study)))
        if task != "use":
            show_result(workspace, job, study)
        else:
            use_model(project, study.model, job)
        take_panel_away(project, job, study)
elif task == "named":
    ratios = "odds ratios" if project.cohort.time is None else "hazard ratios"
    results.markdown(f"You will get {ratios}, and the performance in patients that the model was not fitted on.")
elif task == "find":
    results.markdown(
        "A panel is a few features and a formula that turns them into a risk. To measure it honestly, the whole "
        "procedure is repeated on most of the patients, and tested on the rest, until each has been tested once. "
        "The result appears when all of that has finished."
    )
else:
    with results:
        say("Load a saved model, or open a table on the Data screen and make a panel.", "info")
