"""Lesson 2: selecting before cross-validating."""

from mcf.figures.lessons import peeking_figure
from mcf.studies.lessons.peeking import Peeking, PeekingSettings, plan_peeking
from mcf.ui.charts import chart
from mcf.ui.lessons.lesson import SEED, Dial, Lesson
from mcf.ui.text import say

DIALS = (
    Dial("patients", "Patients", (30, 40, 60, 80, 100, 150, 200), PeekingSettings.patients, "Half are called ill."),
    Dial("features", "Noise features", (100, 200, 500, 1000, 2000), PeekingSettings.features),
    Dial(
        "kept",
        "Features chosen",
        (1, 2, 5, 10, 20, 50),
        PeekingSettings.kept,
        "The best by the chi-square test. Logistic regression then combines them.",
    ),
    Dial("draws", "Tables drawn", (10, 20, 30, 40, 50), PeekingSettings.draws, "Each is new noise, and one dot."),
    SEED,
)


def show(_: Lesson, peeking: Peeking) -> str:
    narrow = peeking_figure(peeking.aucs, peeking.summary, narrow=True)
    chart(peeking_figure(peeking.aucs, peeking.summary), peeking.aucs, "peeking", narrow=narrow)
    return peeking.point


def footnote(_: Peeking) -> None:
    say("The wrong way exists in this lesson alone. All other cross-validation in mcf is done the right way.", "quiet")


LESSON = Lesson(
    key="peeking",
    label="2. Choosing too early",
    question="Can pure noise pass for a good test?",
    scene="Each dot is a table of random numbers. The wrong way chooses the best features on all patients, and then "
    "cross-validates. The right way chooses them in each fold, from its training patients.",
    dials=DIALS,
    settings=PeekingSettings,
    planner=plan_peeking,
    show=show,
    footnote=footnote,
)
