"""The nomogram and the contributions, read as a clinician would, against `predict`."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import mcf
from mcf.models.panel.file import parse_model
from mcf.report.printing import printed
from mcf.views.panel.model import patient_section
from mcf.views.panel.nomogram import nomogram_section
from mcf.views.panel.report import panel_tables, sections_of
from tests.models.test_panel_model import VERSION_1, clinic


def ward(n=700):
    rng = np.random.default_rng(1)
    table = clinic(n).drop(columns="status").assign(血钠=rng.normal(140, 5, n).round(1))
    score = np.log(table["marker"].fillna(20)) - table["change"].fillna(0) + ((table["血钠"] - 140) / 5) ** 2
    score += (table["sex"] == "Male") * 1.0 + (table["stage"] == "III") + table["smoker"].notna()
    return table.assign(ill=score + rng.logistic(size=n) > 6)


@pytest.fixture(scope="module")
def study():
    return mcf.fit_panel(ward(), "ill", n_features=6, selectors=["chi2"], folds=2, jobs=1)


@pytest.fixture(scope="module", params=["found", "named", "version 1", "rare"])
def model(request, study):
    if request.param == "named":
        named = {"predictors": ["marker", "血钠", "stage", "change"], "curve": ["血钠"], "log_of": ["marker"]}
        return mcf.fit_panel(ward(), "ill", folds=2, jobs=1, **named).model
    if request.param == "version 1":
        return mcf.load_model(VERSION_1)
    return parse_model(study.model.at_prevalence(0.01).to_json()) if request.param == "rare" else study.model


def number(text):
    return float(text.strip("≤≥%").replace(",", ""))


def test_points_from_the_tables_give_the_models_risk(model):
    points, risks = (block.full for block in nomogram_section(model).blocks[2:])
    rng, patients, total = np.random.default_rng(0), {}, np.zeros(300)
    for column in model.columns:
        rows = points[points["column"] == column.name].set_index("reading")
        if column.levels:
            values = pd.Series(rng.choice(column.levels, 300))
            read = rows["points"][values].to_numpy()
        else:
            marks = rows.dropna(subset="value")
            values = pd.Series(column.low + (column.high - column.low) * rng.random(300) ** 3)
            read = np.interp(values, marks["value"], marks["points"])
        blank = rng.random(300) < 0.1
        patients[column.name] = values.mask(blank)
        total += np.where(blank, rows["points"]["(blank)"], read)
    expected = model.predict(pd.DataFrame(patients))["risk"].to_numpy()
    assert np.ptp(expected) > 0.5 and points["points"].max() == pytest.approx(100, abs=0.25)
    assert np.interp(total, risks["total_points"], risks["risk"]) == pytest.approx(expected, abs=0.015)


def rulers(figure):
    """For each name on the left, its ticks' positions by their labels."""
    found, name = {}, ""
    for line, row, text in zip(figure.data, figure.layout.yaxis.tickvals, figure.layout.yaxis.ticktext, strict=True):
        labels = [each.text for each in figure.layout.annotations if row - 0.5 < each.y < row]
        name = text.split("<br>")[0] or name
        found.setdefault(name, {}).update(zip(labels, line.x[3::3], strict=True))
    return found


def test_points_from_the_figures_ticks_give_the_models_risk(model):
    drawn, rng = rulers(nomogram_section(model).blocks[1].figure), np.random.default_rng(0)

    def along(name, at, link=np.asarray):
        places, values = zip(*sorted((x, number(text)) for text, x in drawn[name].items()), strict=True)
        return np.polyval(np.polyfit(places, link(values), 1), at)

    patients, total = {}, np.zeros(100)
    for column in model.columns:
        ticks = drawn[column.shown_with_unit]
        texts = rng.choice(list(ticks), 100)
        patients[column.name] = [
            None if text == "(blank)" else text if column.levels else number(text) for text in texts
        ]
        total += along("Points", [ticks[text] for text in texts])
    start, end = along("Total points", [0, 1])
    read = along("Risk (%)", (total - start) / (end - start), lambda percents: logit(np.array(percents) / 100))
    assert read == pytest.approx(logit(model.predict(pd.DataFrame(patients))["risk"].to_numpy()), abs=1e-5)


@pytest.mark.parametrize("shapes", [{}, {"curve": ["grade"], "log_of": ["visits"]}])
def test_whole_numbers_are_marked_only_at_whole_numbers(shapes):
    rng = np.random.default_rng(2)
    table = pd.DataFrame({"flag": rng.integers(0, 2, 400), "grade": rng.integers(1, 7, 400), "dose": rng.random(400)})
    table["visits"] = rng.geometric(0.3, 400) - 1
    score = table["flag"] + table["grade"] / 2 + table["dose"] + np.log1p(table["visits"])
    table["ill"] = score + rng.logistic(size=400) > 4
    fitted = mcf.fit_panel(table, "ill", predictors=list(table)[:-1], folds=2, jobs=1, **shapes).model
    model = parse_model(fitted.to_json())
    marks = nomogram_section(model).blocks[2].full.dropna(subset="value").set_index("column")
    values = marks["value"]
    assert values["flag"].tolist() == [0, 1] and values["grade"].tolist() == [1, 2, 3, 4, 5, 6]
    assert (values["visits"] % 1 == 0).all() and values["visits"].min() == 0 and 0.5 in values["dose"].tolist()
    patients = pd.DataFrame({"visits": values["visits"].to_numpy(), "flag": 0, "grade": 1, "dose": 0.5})
    scores, points = logit(model.predict(patients)["risk"].to_numpy()), marks["points"]["visits"].to_numpy()
    assert (points - points[0]) / np.ptp(points) == pytest.approx((scores - scores[0]) / np.ptp(scores), abs=1e-3)


def test_a_u_shape_has_a_ruler_for_each_side(study):
    names = nomogram_section(study.model).blocks[1].figure.layout.yaxis.ticktext
    falling, rising = (name.split("<br>")[1].split(" to ") for name in names if name.startswith("血钠"))
    assert falling[1] == rising[0] and abs(number(rising[0]) - 140) < 2


@pytest.mark.parametrize("strength", [1, 0.1, 0.001, 0])
def test_labels_never_collide_however_short_the_ruler(study, strength):
    terms = [replace(term, coefficient=term.coefficient * strength) for term in study.model.terms[1:]]
    figure = nomogram_section(replace(study.model, terms=(study.model.terms[0], *terms))).blocks[1].figure
    labels = pd.DataFrame([(each.y, each.x, len(each.text)) for each in figure.layout.annotations])
    for _, row in labels.sort_values(1).groupby(0):
        assert (np.diff(row[1]) > 1.4 * row[2].rolling(2).mean().iloc[1:]).all()
    assert set(study.model.columns[0].levels) | {"I", "II", "III"} <= {each.text for each in figure.layout.annotations}


def test_it_is_never_printed_narrower_than_its_labels_need(study):
    png = printed(nomogram_section(study.model).blocks[1].figure, ["png"], 85, 50)["png"]
    assert int.from_bytes(png[16:20], "big") == pytest.approx(180 / 25.4 * 50, abs=1)


def test_each_columns_contribution_adds_up_to_the_log_odds(study):
    model, table = study.model, ward()
    moves, scores = model.contributions(model.read(table).X), logit(model.predict(table)["risk"].to_numpy())
    assert sorted(moves) == sorted(table.columns.drop("ill")) and len(model.terms) > moves.shape[1]
    assert moves.sum(axis=1).to_numpy() + scores.mean() == pytest.approx(scores)
    one = patient_section(model, model.read(table.iloc[[5]])).blocks[-1].table
    assert one["contribution"].sum() + model.average_score == pytest.approx(scores[5])
    summary = panel_tables(study)["contributions"].set_index("column")
    assert summary["median"].to_dict() == pytest.approx(moves.median().to_dict())
    assert summary["direction"][["marker", "change", "血钠", "stage"]].tolist() == ["raises", "lowers", "", ""]


def test_one_measurement_gets_no_chart_of_one_bar():
    study = mcf.fit_panel(ward(), "ill", predictors=["sex"], folds=2, jobs=1)
    assert "Why this risk" not in sections_of(study) and "Nomogram" in sections_of(study)
    assert len(patient_section(study.model, study.model.read(pd.DataFrame({"sex": ["Male"]}))).blocks) == 1
    assert len(rulers(nomogram_section(study.model).blocks[1].figure)["Risk (%)"]) > 3
