"""A model of named predictors: its odds ratios or hazard ratios, and what to beware of in them."""

from collections.abc import Iterator

import pandas as pd

from mcf.figures.forest import forest
from mcf.formatting import p_clause, p_text
from mcf.models.panel import PanelModel
from mcf.models.panel.inference import Inference, JointTest
from mcf.models.panel.ratios import ratio_table
from mcf.tables.wording import counted, listed
from mcf.views.sections import Block, Chart, Table, Text, texts

INFLATED, BENT = 5, 0.01
NONLINEAR = "Non-linearity p"
ABOUT = {
    "Unadjusted": "The {ratio} from this predictor alone.",
    "Adjusted": "The {ratio} with all the other predictors held equal.",
    "Complete cases": "The adjusted {ratio} among the rows that have no gap.",
    NONLINEAR: "A small value says that a curve fits this number better than a straight line.",
}
WITHHELD = (
    "Intervals and p-values are withheld: the predictors were picked after a ranking of these patients was seen, so "
    "the ratios are likely to be too far from 1."
)


def ratio_tables(model: PanelModel, found: Inference) -> dict[str, pd.DataFrame]:
    """By their headings."""
    kinds = {"Unadjusted": "unadjusted", "Adjusted": "adjusted", "Complete cases": "complete"}
    rows = ratio_table(model.columns, model.terms)
    return {name: found.ratios(rows, kind) for name, kind in kinds.items() if getattr(found.predictors[0], kind)}


def all_ratios(model: PanelModel, found: Inference) -> pd.DataFrame:
    """Every `analysis` in one table, with each column's checks."""
    tables = {name.lower(): table for name, table in ratio_tables(model, found).items()}
    table = pd.concat(tables, names=["analysis"]).reset_index("analysis").drop(columns=["feature", "blank"])
    inflation = {each.column: each.inflation for each in found.predictors}
    checks = {"nonlinearity_p": table["column"].map(_bends(found)), "inflation": table["column"].map(inflation)}
    return table.assign(**checks).reset_index(drop=True)


def ratio_blocks(model: PanelModel, found: Inference) -> list[Block]:
    tables, full = ratio_tables(model, found), all_ratios(model, found)
    rows, ratio, timed = tables["Adjusted"], model.training.ratio, model.training.horizon is not None
    caption = f"{ratio.capitalize()}s{'' if found.withheld else ', with 95% intervals'}"
    about = {name: text.format(ratio=ratio) for name, text in ABOUT.items()}
    table = Table("panel-coefficients", caption, _shown(tables, found), full, _note(found, ratio), about)
    plot = forest(
        rows["feature"] + ", " + _per(rows), {name: tables[name] for name in ("Adjusted", "Unadjusted")}, ratio
    )
    higher = "the event tends to come sooner" if timed else "the odds are higher"
    chart = Chart("forest", "Forest plot", plot, full, f"To the right of the dotted line, {higher}.")
    return [*texts(*_warnings(model, found), tone="warning"), table, *_baseline(found.beyond_baseline), chart]


def _bends(found: Inference) -> dict[str, float]:
    return {each.column: each.nonlinearity.p_value for each in found.predictors if each.nonlinearity}


def _per(rows: pd.DataFrame) -> pd.Series:
    return rows["per"].mask(~rows["per"].str.contains("against"), "per " + rows["per"])


def _shown(tables: dict[str, pd.DataFrame], found: Inference) -> pd.DataFrame:
    rows = tables["Adjusted"]
    shown = pd.DataFrame({"Predictor": rows["feature"], "Compared": _per(rows)})
    for name, table in tables.items():
        shown[name] = [_ratio(*row) for row in table[["ratio", "ratio_low", "ratio_high"]].to_numpy()]
        if name == "Adjusted" and not found.withheld:
            shown["p"] = table["p_value"].map(p_text)
    if bends := _bends(found):
        shown[NONLINEAR] = rows["column"].map(bends).mask(rows["column"].duplicated()).map(p_text)
    return shown


def _ratio(*values: float) -> str:
    ratio, *ends = (_number(x) for x in values if pd.notna(x))
    return f"{ratio} ({' to '.join(ends)})" if len(ends) == 2 else ratio


def _number(x: float) -> str:
    if 0.1 <= x < 1e4:
        return f"{x:,.2f}"
    return f"{float(f'{x:.2g}'):,.0f}" if 1e4 <= x < 1e7 else f"{x:.2g}"


def _baseline(test: JointTest | None) -> tuple[Text, ...]:
    if test is None:
        return ()
    return texts(
        f"The other predictors {'improve' if test.p_value < 0.05 else 'do not clearly improve'} the fit of the "
        f"baseline ({test.method} test: {test.statistic:,.2f} on {counted(test.degrees, 'degree')} of freedom, "
        f"{p_clause(test.p_value)})."
    )


def _warnings(model: PanelModel, found: Inference) -> Iterator[str]:
    ratio, timed = model.training.ratio, model.training.horizon is not None
    alike = "no patient had the event" if timed else "all patients have the same outcome"
    if found.withheld:
        yield WITHHELD
    for each in (each for each in found.predictors if each.one_sided):
        yield (
            f"Where '{each.column}' is {listed(each.one_sided)}, {alike}, so the size of "
            f"that {ratio} is poorly known. Consider merging levels."
        )
    if found.firth:
        cause = (
            "would have an infinite hazard ratio, or one of 0" if timed else "separate the classes, wholly or in part"
        )
        yield f"The predictors {cause}, so the model was fitted by Firth's method."
    if inflated := [each for each in found.predictors if each.inflation > INFLATED]:
        yield (
            f"Other predictors say much the same as {listed(each.column for each in inflated)} (variance inflation up "
            f"to {max(each.inflation for each in inflated):,.1f}). That unsettles their {ratio}s, but not the risks."
        )
    curved = {term.column for term in model.terms if term.curve}
    if bent := [name for name, p in _bends(found).items() if p < BENT and name not in curved]:
        yield f"A straight line fits {listed(bent)} poorly (p < {BENT}), so one {ratio} misleads. Consider a curve."


def _note(found: Inference, ratio: str) -> str:
    said = [f"{'An' if ratio.startswith('odds') else 'A'} {ratio} shows an association, not a cause."]
    if found.clustered and not found.withheld:
        said.append("Intervals allow for patients with several rows (cluster-robust).")
    if found.imputations:
        few = "" if found.predictors[0].complete else ", too few or too alike to fit alone"
        said.append(
            f"The table is pooled over {found.imputations} imputations of the gaps by Rubin's rules. Complete cases "
            f"are {counted(found.complete_rows, 'row')}{few}. Cross-validation and the saved model fill gaps from "
            "training rows, without the outcome, so the formula differs somewhat from the table."
        )
    return " ".join(said)
