from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pytest

import mcf
from mcf.cohort.question import Question
from mcf.project.loading import load
from mcf.project.source import Source
from mcf.report.studies import Run
from mcf.studies.panel.external import validate_set_aside
from mcf.studies.registry import STUDIES
from mcf.tables.wording import class_name
from mcf.views.checklist import ITEMS, claims
from mcf.views.cohort import participants
from mcf.views.sections import Chart, Section
from mcf.views.text import as_text
from tests.samples import noise, patients

QUICK = {"folds": 3, "jobs": 1}


def sections(study, read=None, command="fit"):
    return {section.title: section for section in Run(STUDIES[command], study.settings, study, read).sections}


def methods(*given, **more):
    return as_text(sections(*given, **more)["Methods"].blocks)


def test_a_panel_of_forced_columns_claims_no_selection():
    study = mcf.fit_panel(patients(), "status", "case", force=["marker", "guard"], n_features=2, **QUICK)
    said, found = methods(study), sections(study)
    assert "No feature was selected" in said and f"version {mcf.__version__}" in said
    assert not any(word in said for word in ("filter", "elimination", "rank", "filled"))
    assert "Choosing the panel" not in found and "Chosen by" not in as_text(found["The model"].blocks)


def test_only_a_column_that_could_be_left_out_is_chosen_by_folds():
    study = mcf.fit_panel(patients(), "status", "case", baseline=["age"], force=["guard"], n_features=2, **QUICK)
    assert study.features.dropna(subset="chosen")["feature"].tolist() == ["marker"]
    assert "on what 'age', 'guard' left unexplained" in methods(study)
    assert "What each outer fold chose" not in as_text(sections(study)["Choosing the panel"].blocks)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({}, {"elimination"}),
        ({"chi2_keep": 4, "selectors": ["lasso"]}, {"filter"}),
        ({"repeats": 2, "selectors": ["chi2"], "against": ["x0"]}, {"dealt 2 times", "Existing scores"}),
    ],
)
def test_a_step_is_named_only_if_it_ran(options, said):
    text = methods(mcf.fit_panel(noise(80, 6, 0), "outcome", n_features=2, **QUICK, **options))
    steps = "elimination", "filter", "dealt 2 times", "Existing scores", "logged", "spline", "filled", "approximations"
    assert {step for step in steps if step in text} == said


def test_learnt_logs_and_gaps_are_named():
    table = patients().assign(marker=lambda own: np.exp(2 * own["marker"]))
    study = mcf.compare_selectors(table, "status", "case", selectors=["chi2"], sizes=[2], shapes=True, **QUICK)
    said = methods(study, command="select")
    assert "logged" in said and "gaps were filled" in said and "elimination" not in said


def test_named_predictors_speak_only_of_their_own_columns():
    said = methods(mcf.fit_panel(patients(), "status", "case", predictors=["ward"], baseline=["smoker"], **QUICK))
    assert "No predictor had a gap" in said and "likelihood ratio test" in said
    assert not any(word in said for word in ("Non-linearity", "unpenalised", "ranking", "outer"))


def test_a_built_table_brings_its_window():
    options = {
        "patients": "example:patients",
        "outcome": "nephritis",
        "cutoff": "diagnosis_date",
        "after_entry": 540,
        "gap": 30,
        "look_back": 365,
    }
    read = load(Source.from_options({"logs": ["example:log"], **options}), Question("nephritis", ("yes",)))
    study = mcf.fit_panel(patients(), "status", "case", predictors=["marker"], **QUICK)
    said = methods(study, read)
    assert "was each patient's 'diagnosis_date' or, for those without one, a time of 540" in said
    assert "from 395 before it up to 30 before it" in said


def test_unequal_follow_up_and_a_join_are_in_the_methods(tmp_path):
    study = mcf.fit_panel(patients(), "status", "case", predictors=["marker"], **QUICK)
    options = {"patients": "example:patients", "outcome": "nephritis", "cutoff": "diagnosis_date", "after_entry": 100}
    built = load(Source.from_options({"logs": ["example:log"], **options}), Question("nephritis", ("yes",)))
    assert "were watched for a median of" in methods(study, built)
    table = patients().assign(id=[f"P{at}" for at in range(120)])
    table.drop(columns="guard").to_csv(first := tmp_path / "a.csv", index=False)
    table[["id", "guard"]].to_csv(second := tmp_path / "b.csv", index=False)
    joined = load(Source.from_options({"table": first, "join": second}), Question("status", ("case",)))
    assert "Joined on 'id'" in methods(study, joined)


def test_the_checklist_answers_only_what_was_done(tmp_path):
    table = patients(240).assign(site=np.tile(["a", "b", "c"], 80))
    table.to_csv(file := tmp_path / "t.csv", index=False)
    status = []
    for asked, more in (({}, {}), ({"validate_by": "site", "validate_on": ("c",)}, {"subgroup": ["smoker"]})):
        study = mcf.fit_panel(table, "status", "case", predictors=["marker"], **asked, **more, **QUICK)
        found = sections(study, load(Source(str(file)), Question("status", ("case",), **asked)))
        assert {item for section in found.values() for item in claims(section)} <= set(ITEMS)
        assert ("this run made its models without them" in as_text(found["Methods"].blocks)) == bool(asked)
        assert ("whole table, not just the 160 rows" in as_text(found["Data checks"].blocks)) == bool(asked)
        listed = list(found.values())[-1].blocks[-1].shown.set_index("Item")["Status"]
        status.append(listed[["12d", "20b", "20c", "23a"]].tolist())
    assert len(listed) == 52
    assert status == [
        ["Authors to supply", "Partly", "Authors to supply", "Partly"],
        ["Authors to supply", "Partly", "Answered", "Answered"],
    ]


def test_a_chart_of_one_bar_is_left_out():
    one, two = (Chart("bars", "", go.Figure(go.Bar(x=x, y=x)), None) for x in ([1], [1, 2]))
    assert Section("", (one, two)).blocks == (two,)


def test_a_bare_class_is_named_with_its_outcome():
    assert [class_name("death", label) for label in ("1", "Yes", "Poor")] == ["death = 1", "death = Yes", "'Poor'"]


def test_the_column_that_splits_is_no_predictor():
    with pytest.raises(mcf.InputError, match="'ward' sets the validation patients aside"):
        mcf.fit_panel(
            patients(), "status", "case", predictors=["ward"], validate_by="ward", validate_on=["east"], **QUICK
        )


def test_more_parameters_than_events_are_refused():
    with pytest.raises(mcf.InputError, match="parameters"):
        mcf.fit_panel(noise(12, 7, 0), "outcome", predictors=[f"x{at}" for at in range(7)], **QUICK)


def test_the_headline_is_the_procedures_where_the_folds_chose_other_sizes():
    two, three = (mcf.fit_panel(patients(), "status", "case", n_features=size, **QUICK) for size in (2, 3))
    assert "expect this panel of 2 measurements to reach" in two.verdict()
    for fits, tested in ((three.fits, "3"), ((two.fits[0], *three.fits[1:]), "2 to 3")):
        said = replace(two, fits=fits).verdict()
        assert "expect a panel made this way" in said and said.endswith(f"2 measurements; those tested had {tested}.")


def test_a_validation_warns_once_and_every_value_of_a_class_is_named():
    table = patients(240).assign(site=np.tile(["a", "b", "c"], 80))
    table["status"] = np.where(table["status"] == "case", np.tile(["yes", "yes", "Y", "yes"], 60), "no")
    asked = {"validate_by": "site", "validate_on": ["c"], "settings_tried": 2}
    study = mcf.fit_panel(table, "status", "yes", predictors=["marker"], **asked, **QUICK)
    said = validate_set_aside(study.model, study.cohort, table, seen_before=True).verdict()
    assert said.count("too high") == 1 and "2 settings" in said and "seen before" in said
    assert "'Y' or 'yes' as the positive class" in participants(study.cohort, None).blocks[0].text
