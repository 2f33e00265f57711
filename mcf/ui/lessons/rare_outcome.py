"""Lesson 3: the rare outcome."""

from mcf.figures.lessons import approaches_figure, risk_figure
from mcf.models.treatments import TREATMENTS
from mcf.studies.lessons.rare_outcome import PATIENTS, USUAL_THRESHOLD, RareOutcome, RareSettings, plan_rare_outcome
from mcf.ui.charts import chart, chart_row
from mcf.ui.lessons.lesson import SEED, Dial, Lesson

PERCENT = "{:.0%}".format
DIALS = (
    Dial(
        "prevalence",
        "Share who are ill",
        (0.02, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3),
        RareSettings.prevalence,
        "The prevalence. Changing it also sets the moved threshold to the same value.",
        PERCENT,
        leads="threshold",
    ),
    Dial(
        "theta",
        "Best possible AUC",
        (0.7, 0.75, 0.8, 0.85, 0.9, 0.95),
        RareSettings.theta,
        "How well the 20 features could tell ill from healthy, with unlimited patients to learn from.",
        "{:.2f}".format,
    ),
    Dial(
        "treatment",
        "Rebalance by",
        tuple(TREATMENTS),
        RareSettings.treatment,
        "\n\n".join(f"**{treatment.label}.** {treatment.description}" for treatment in TREATMENTS.values()),
        lambda key: TREATMENTS[key].label,
    ),
    Dial(
        "threshold",
        "Moved threshold",
        tuple(percent / 100 for percent in range(1, 51)),
        RareSettings.prevalence,
        "A patient whose predicted risk is above this is called ill. The model itself does not change.",
        PERCENT,
    ),
    SEED,
)


def show(lesson: Lesson, rare: RareOutcome) -> str:
    threshold, usual = lesson.values["threshold"], PERCENT(USUAL_THRESHOLD)
    approaches = rare.approaches(threshold)
    labels = {
        "nobody": "Call everyone healthy",
        "plain": f"Plain, threshold {usual}",
        "treated": f"{rare.treatment_label}, threshold {usual}",
        "moved": f"Plain, threshold moved to {PERCENT(threshold)}",
    }
    left, right = chart_row("rare outcome", [2, 1])
    with left:
        table = approaches.rename(labels).reset_index(names="approach")
        narrow = approaches_figure(approaches, labels, narrow=True)
        chart(approaches_figure(approaches, labels), table, "approaches", narrow=narrow)
    with right:
        curves = {"plain": "Plain", "treated": rare.treatment_label}
        note = "Below the dotted line, risks are too high."
        chart(risk_figure(rare.calibration, curves), rare.calibration, "risks", note)
    return rare.point(threshold)


LESSON = Lesson(
    key="rare-outcome",
    label="3. The rare outcome",
    question="Is 95% accuracy good, and does rebalancing help?",
    scene=f"A plain model gives each of {PATIENTS:,} made-up patients a risk, and calls them ill above a threshold. "
    "To find more cases, we can rebalance the training patients, or simply move the threshold.",
    dials=DIALS,
    settings=RareSettings,
    planner=plan_rare_outcome,
    show=show,
)
