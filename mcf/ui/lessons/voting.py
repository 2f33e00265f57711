"""Lesson 1: MCF-RFE, round by round."""

import streamlit as st

from mcf.figures.lessons import ballot_figure
from mcf.studies.lessons.voting import NOISE, REAL, Voting, VotingSettings, plan_voting
from mcf.ui.charts import chart
from mcf.ui.lessons.lesson import SEED, Dial, Lesson
from mcf.ui.tables import show_grid
from mcf.ui.text import say
from mcf.ui.widgets import fold_out

ROUND = Dial("round", "Round", range(1, len(REAL) + len(NOISE)), 1)
DIALS = (
    Dial("patients", "Patients", (20, 30, 40, 60, 80, 100, 200, 400), VotingSettings.patients, "Half of them are ill."),
    Dial(
        "signal",
        "Signal in ★ features",
        (0.25, 0.5, 0.75, 1.0, 1.25, 1.5),
        VotingSettings.signal,
        "How much higher creatinine is among the ill, in standard deviations. The other three differ by less.",
    ),
    Dial("noise", "Noise features", range(1, len(NOISE) + 1), VotingSettings.noise, "They are pure chance."),
    SEED,
)


def show(lesson: Lesson, voting: Voting) -> str:
    rounds = range(1, len(voting.rounds) + 1)
    now = min(lesson.values["round"], rounds[-1])
    with st.container(horizontal=True, vertical_alignment="center"):
        more = {"options": rounds, "required": True, "label_visibility": "collapsed"}
        lesson.control(st.segmented_control, ROUND, now, **more)
        st.button("Next round", on_click=lesson.turn, args=[{"round": now + 1}], disabled=now == rounds[-1])
        with st.container(key="story"):
            say(voting.story(now))
    ballots = voting.ballots(now)
    chart(ballot_figure(ballots), ballots, "ballots", narrow=ballot_figure(ballots, narrow=True))
    return voting.point


def footnote(voting: Voting) -> None:
    with fold_out("The patients", "lesson patients", type="compact") as box:
        if box.open:
            show_grid(voting.ill.to_frame().join(voting.table), "patients", height=250)


LESSON = Lesson(
    key="voting",
    label="1. The vote",
    question="How does MCF-RFE decide which feature to drop?",
    scene="Four features (★) really differ in these made-up patients, and the rest are noise. Three models each give "
    "1 point to their least useful feature, 2 to the next, and so on; ties share. The lowest sum is dropped, and the "
    "models are fitted again.",
    dials=DIALS,
    settings=VotingSettings,
    planner=plan_voting,
    show=show,
    footnote=footnote,
    view_dials=(ROUND,),
)
