"""The simulation in words, tables and charts, for the screen and the report alike."""

import pandas as pd

from mcf.figures.simulation import condition_spread, grid_spread
from mcf.settings.imbalance import METHOD_LABELS, PAPER_METHODS
from mcf.studies.comparison import in_words, verdict
from mcf.studies.simulation import SIGNALS, TEST_PATIENTS, Simulation, conditions_of, ratio_label
from mcf.tables.wording import counted
from mcf.views.common import after, ahead_so_far, file_name, sentences
from mcf.views.imbalance_text import methods_text
from mcf.views.sections import Block, Chart, Report, Section, Table, Text

CONDITION = ["noise", "theta", "minority", "majority"]
CEILING_NOTE = (
    "θ is the AUC of the true rule, and so the ceiling for any method's mean. A single draw can pass it by luck. "
    "Each box holds the middle half of the draws, and its dashed line is their mean."
)


def simulation_verdict(simulation: Simulation) -> str:
    """On the paper's methods, or on the reference models if only those ran."""
    rivals = [key for key in simulation.methods if key in PAPER_METHODS]
    standings, conditions = simulation.standings(rivals), len(simulation.by_condition)
    scopes = [f"on average over {conditions} conditions"] if conditions > 1 else []
    if 1 < len(standings) < len(simulation.methods):
        scopes.append("among the paper's methods")
    return verdict(standings, METHOD_LABELS, ", ".join(scopes).capitalize(), "repeat")


def shortfall_text(simulation: Simulation) -> str:
    shortfalls = simulation.summary.groupby("method")["shortfall"].mean().sort_values()
    parts = [
        f"{METHOD_LABELS[str(key)]}{'' if key in PAPER_METHODS else ' (reference)'} {value:.3f}"
        for key, value in shortfalls.items()
    ]
    return f"Mean distance below θ, smallest first: {in_words(parts)}."


def paper_text(simulation: Simulation) -> str:
    """Empty unless all five ran, on several conditions."""
    if len(simulation.by_condition) == 1 or not set(PAPER_METHODS) <= set(simulation.methods):
        return ""
    best = _mean_aucs(simulation)[list(PAPER_METHODS)].idxmax(axis="columns")
    wins = [f"{METHOD_LABELS[str(key)]} in {count}" for key, count in best.value_counts().items()]
    return (
        "The paper finds XGBoost best, except at 2:3, where its random forest leads. "
        f"Here, the highest mean of the five in these {len(best)} conditions is that of {in_words(wins)}."
    )


def grid_table(simulation: Simulation) -> pd.DataFrame:
    """The paper's table: mean AUC, with a row for each condition."""
    means = _mean_aucs(simulation)
    noise, theta, minority, majority = (means.index.get_level_values(name) for name in CONDITION)
    conditions = {"Noise features": noise, "θ": theta, "Ratio": list(map(ratio_label, minority, majority))}
    return pd.DataFrame(conditions | {METHOD_LABELS[key]: means[key].map("{:.3f}".format).to_numpy() for key in means})


def _mean_aucs(simulation: Simulation) -> pd.DataFrame:
    return simulation.summary.pivot_table("auc", CONDITION, "method")[simulation.methods]


def simulation_charts(simulation: Simulation) -> list[Chart]:
    if len(conditions_of(simulation.settings)) == 1:
        return [Chart("lab", "Spread of AUC over the repeats", condition_spread(simulation.aucs), simulation.aucs)]
    return [
        Chart(f"noise-{noise}", f"Spread of AUC with {noise or 'no'} noise features", grid_spread(aucs), aucs)
        for noise, aucs in simulation.aucs.groupby("noise")
    ]


def results(simulation: Simulation, running: bool = False) -> Section:
    done, total = len(simulation.draws), len(conditions_of(simulation.settings)) * simulation.settings.repeats
    so_far = after(done, total, "draws")
    means = simulation.summary.groupby("method", as_index=False)[["auc"]].mean()
    blocks: tuple[Block, ...] = (
        Text(so_far + (ahead_so_far(means, METHOD_LABELS) if running else simulation_verdict(simulation)), "verdict"),
        *simulation_charts(simulation),
        Text(sentences(paper_text(simulation), shortfall_text(simulation))),
        Text(CEILING_NOTE, "quiet"),
        Table(file_name("simulation-summary", done < total), "Mean AUC", grid_table(simulation), simulation.summary),
    )
    return Section("Results", blocks)


def simulation_tables(simulation: Simulation) -> dict[str, pd.DataFrame]:
    return {"summary": simulation.summary, "aucs": simulation.aucs, "predictions": simulation.predictions}


def simulation_report(simulation: Simulation) -> Report:
    settings = simulation.settings
    design = (
        f"{SIGNALS} normal features differed between the classes by equal amounts, set so that the best possible AUC "
        f"was θ. Noise features did not differ. The correlation within each block of {SIGNALS} features was "
        f"{settings.correlation:g}. Each condition was drawn {counted(settings.repeats, 'time')}, with "
        f"{TEST_PATIENTS} new test patients in the training patients' ratio. The draws are independent, so intervals "
        "are Student's."
    )
    return Report(
        title="Simulation of imbalanced outcomes",
        verdict=simulation_verdict(simulation),
        methods=(design, methods_text(settings.comparison)),
        results=(results(simulation),),
    )
