"""The calculator, opened from a file in a browser of a phone's width."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mcf
from mcf.report.calculator import calculator

NAME, LEVEL = '</script><img src="x" onerror="document.title=1">血小板', "<!--<script>'甲\"&amp;"
# The same events as typing sends, without a round trip for each field.
ENTER = """rows => rows.map(row => {
    document.querySelectorAll("input, select").forEach((field, at) => {
        field.value = row[at];
        field.dispatchEvent(new Event("input", {bubbles: true}));
    });
    const moves = [...document.querySelectorAll("#moves data")].map(each => Number(each.value));
    return [Number(document.getElementById("risk").value), document.getElementById("verdict").textContent, moves];
})"""


def patients(seed, count=600):
    rng = np.random.default_rng(seed)
    Z, stage, sex = rng.normal(size=(count, 4)), rng.choice(["I", "II", LEVEL], count), rng.choice(["f", "m"], count)
    score = Z[:, 0] ** 2 + Z[:, 1] ** 2 + Z[:, 2] + Z[:, 3] + (stage == LEVEL) + (sex == "m")
    numbers = {"shift": 20 * Z[:, 0], "cells": np.exp(2 + Z[:, 1]), "crp": np.exp(Z[:, 2]), NAME: 50 + 9 * Z[:, 3]}
    return pd.DataFrame(numbers | {"stage": stage, "sex": sex, "ill": score + rng.logistic(size=count) > 3.5})


@pytest.fixture(scope="module")
def models():
    table = patients(0)
    columns = list(table.columns[:-1])
    panel = mcf.fit_panel(table, "ill", force=columns, n_features=6, folds=2, jobs=1).model
    shapes = {"curve": ["shift", "cells"], "log_of": ["crp", "cells"]}
    named = mcf.fit_panel(table, "ill", predictors=columns, **shapes, folds=2, jobs=1).model
    for model in (panel, named):
        assert len({(term.log_floor > 0, term.curve is None) for term in model.terms}) == 4
    coded = tuple(replace(each, gaps=("77",), unit="g/L") if each.name == NAME else each for each in named.columns)
    days = np.random.default_rng(4).exponential(np.where(table["ill"], 100, 900))
    followed = table.assign(days=days.clip(max=400), ill=days < 400)
    cox = mcf.fit_panel(followed, "ill", time="days", horizon=300, force=columns, n_features=6, folds=2, jobs=1).model
    return {
        "cox": cox,
        "panel": panel,
        "named": replace(named, columns=coded),
        "prevalence": panel.at_prevalence(0.03),
        "recalibrated": mcf.validate_panel(named, patients(1, 200)).recalibrated(),
        "version 1": mcf.load_model(Path(__file__).parents[1] / "models/panel_v1.json"),
    }


@pytest.fixture(scope="module")
def show(browser, tmp_path_factory):
    """Opens a page. Whatever the tests then do, it may ask for nothing else, and raise nothing."""
    folder, opened, requests, errors = tmp_path_factory.mktemp("calculator"), [], [], []
    with browser.new_context(viewport={"width": 360, "height": 740}, offline=True) as profile:
        page = profile.new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda message: errors.append(message.text))

        def open_page(content):
            (path := folder / f"{len(opened)}.html").write_bytes(content)
            opened.append(path.as_uri())
            page.goto(opened[-1])
            return page

        yield open_page
    assert set(requests) == set(opened) and not errors


def new_values(column, rng, count=80):
    """As `predict` gets them, and as they are entered: with gaps, gap codes, commas and values out of range."""
    if column.levels:
        places = rng.integers(-1, len(column.levels), count)
        return [column.levels[at] if at >= 0 else None for at in places], [str(at) if at >= 0 else "" for at in places]
    width = column.high - column.low
    odd = [np.nan, np.nan, 0, -99, 9999, 77, column.low - width / 2, column.high + width / 2]
    usual = column.low + width * rng.random(count) ** 2
    values = np.where(rng.random(count) < 0.25, rng.choice(odd, count), usual)
    return values, ["" if np.isnan(each) else f"{each:.17e}".replace(".", rng.choice([".", ","])) for each in values]


@pytest.mark.parametrize("name", ["panel", "named", "cox", "prevalence", "recalibrated", "version 1"])
def test_risks_equal_those_of_predict(show, models, name):
    model, rng = models[name], np.random.default_rng(2)
    values, typed = zip(*(new_values(column, rng) for column in model.columns), strict=True)
    table = pd.DataFrame({column.name: own for column, own in zip(model.columns, values, strict=True)})
    shown = show(calculator(model)).evaluate(ENTER, np.array(typed).T.tolist())
    (risks, verdicts, moves), expected = zip(*shown, strict=True), model.predict(table)
    assert expected["risk"].between(0.01, 0.99).sum() > 10
    assert risks == pytest.approx(expected["risk"].tolist(), rel=1e-9, abs=1e-300)
    assert [verdict.startswith("Above") for verdict in verdicts] == expected["flagged"].tolist()
    average = model.intercept + sum(term.coefficient * term.mean for term in model.terms)
    assert average + np.sum(moves, axis=1) == pytest.approx(model.log_odds(model.read(table).X), abs=1e-9)


def test_one_patient_after_another(show, models):
    model = models["named"]
    page = show(calculator(model))
    field, result = page.get_by_label(f"{NAME} (g/L)", exact=True), page.get_by_role("status")
    page.get_by_label("stage").select_option(label=LEVEL)
    one = pd.DataFrame([dict.fromkeys(column.name for column in model.columns) | {NAME: 61.5, "stage": LEVEL}])
    for text in ("61,5", " 61.5 ", "\uff16\uff11\uff0e\uff15"):
        field.fill(text)
        assert result.inner_text().startswith(f"{model.predict(one)['risk'].iloc[0]:.1%}")
    assert "4 values are blank" in result.inner_text() and "A blank counts as" in page.inner_text("#fields")
    assert NAME in page.inner_text("#why") and not page.locator("img").count()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    for text in ("6l", "1,234", "1.2.3", "61 mg", "<5", "0x10", "1e999", "6 1", "10²", "-"):
        field.fill(text)
        assert result.inner_text().strip() == "Cannot calculate: 1 value is unreadable." and page.is_hidden("#why")
    field.fill("615")
    assert "1 value is outside the training range" in result.inner_text()
    assert page.evaluate("[localStorage.length, sessionStorage.length, document.cookie]") == [0, 0, ""]
    for forget in (page.get_by_role("button", name="Clear").click, page.reload):
        field.fill("61")
        forget()
        assert field.input_value() == page.get_by_label("stage").input_value() == ""
        assert result.inner_text().strip() == "Enter the patient's values."
    assert "default-src 'none'" in page.get_attribute("meta[http-equiv]", "content")


def test_only_this_models_evidence_is_cited(show, models):
    def text(name, *validations):
        return show(calculator(models[name], *validations)).inner_text("main")

    found = mcf.validate_panel(models["panel"], patients(3, 150))
    assert "No external validation is recorded, and its AUC is optimistic" in text("panel")
    shifted = text("prevalence", found)
    assert f"AUC of {found.auc.value:.3f}" in shifted and "3.0% was entered by hand" in shifted
    other = text("named", found)
    assert "No external validation is recorded." in other and "Tested on" not in other and "by hand" not in other
    assert f"{models['named'].performance.auc:.3f}" in other
    assert "by 300 days" in text("cox") and "prevalence" not in text("cox")
    assert "Recalibrated, and not tested since" in text("recalibrated", found)
