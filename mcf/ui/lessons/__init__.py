"""The classroom lessons of the Learn screen."""

from collections.abc import Mapping

import streamlit as st

from mcf.ui.lessons import peeking, rare_outcome, voting
from mcf.ui.lessons.lesson import Lesson
from mcf.ui.lessons.links import drop_stale_link, follow_link, link_to
from mcf.ui.runs import START_ON_ARRIVAL, run_controls
from mcf.ui.text import say
from mcf.ui.widgets import choice
from mcf.ui.workspace import Workspace

LESSONS = {own.LESSON.key: own.LESSON for own in (voting, peeking, rare_outcome)}
TOPIC = "learn topic"
PROJECTOR = """<style>
.st-key-lesson .mcf-plain { font-size: 1.15rem; }
.st-key-lesson .mcf-verdict { font-size: 1.25rem; }
.st-key-lesson :is([data-testid="stWidgetLabel"], [data-testid="stSliderThumbValue"]) p { font-size: 1.05rem; }
.st-key-lesson :is(.xtick text, .ytick text, .bartext, .infolayer > g > [class$="title"]) {
  fill: currentColor !important;
}
</style>"""


def choose_lesson(workspace: Workspace, others: Mapping[str, str]) -> Lesson | None:
    """The row of topics, where a link picks its own. None means one of the `others`, which come first."""
    linked = st.query_params.get("lesson", "")
    if follow_link(LESSONS.get(linked)):
        workspace.choices[TOPIC] = linked
    topics = {**others, **{key: lesson.label for key, lesson in LESSONS.items()}}
    lesson = LESSONS.get(choice("Topic", TOPIC, topics, label_visibility="collapsed"))
    drop_stale_link(lesson)
    return lesson


def show_lesson(workspace: Workspace, lesson: Lesson) -> None:
    st.html(PROJECTOR)
    with st.container(key="lesson"):
        with st.container(gap=None):
            st.header(lesson.question, anchor=False)
            say(lesson.scene)
        dials, answer = st.columns([1, 4], gap="medium")
        with dials:
            for dial in lesson.dials:
                lesson.ask(dial)
        with answer, st.container(gap="xsmall"):
            _answer(workspace, lesson)
    st.caption("This link opens the lesson as it is now, with the same settings and seed.")
    st.code(link_to(lesson), None, wrap_lines=True)


def _answer(workspace: Workspace, lesson: Lesson) -> None:
    study, settings = f"lesson {lesson.key}", lesson.settings_from(lesson.values)
    key, job = workspace.key(study, settings, uses_table=False), workspace.job(study)
    if job is None or job.key != key:
        st.session_state[START_ON_ARRIVAL] = study
    job = run_controls(workspace, study, lesson.planner, settings, "Compute again", uses_table=False, whole=True)
    if job and job.key == key and job.finished:
        say(lesson.show(lesson, job.result), "verdict")
