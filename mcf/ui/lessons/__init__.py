"""The classroom lessons of the Learn screen."""

from collections.abc import Callable, Iterable
from functools import partial

import streamlit as st

from mcf.ui.lessons import peeking, rare_outcome, voting
from mcf.ui.lessons.lesson import Lesson
from mcf.ui.lessons.links import drop_link, link_is_new, link_to
from mcf.ui.runs import START_ON_ARRIVAL, run_controls
from mcf.ui.text import say
from mcf.ui.widgets import choice
from mcf.ui.workspace import Workspace

LESSONS = {own.LESSON.key: own.LESSON for own in (voting, peeking, rare_outcome)}
TOPIC = "topic"
PROJECTOR = """<style>
.st-key-lesson .mcf-plain { font-size: 1.15rem; }
.st-key-lesson .mcf-verdict { font-size: 1.25rem; }
.st-key-lesson :is([data-testid="stWidgetLabel"], [data-testid="stSliderThumbValue"]) p { font-size: 1.05rem; }
.st-key-lesson :is(.xtick text, .ytick text, .bartext, .infolayer text[class$="title"]) {
  fill: currentColor !important; fill-opacity: 1 !important; opacity: 1 !important;
}
</style>"""


def choose_topic(workspace: Workspace, topics: Iterable[str]) -> str:
    """The row of topics, in which a lesson's link picks its own."""
    linked = LESSONS.get(st.query_params.get("lesson", ""))
    if link_is_new() and linked:
        linked.turn(linked.read(st.query_params.to_dict()))
        workspace.choices[TOPIC] = linked.label
    topic = choice("Topic", TOPIC, {name: name for name in topics}, label_visibility="collapsed")
    if linked and (topic != linked.label or linked.values != linked.read(st.query_params.to_dict())):
        drop_link()
    return topic


def show_lesson(lesson: Lesson, workspace: Workspace) -> None:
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


LESSON_TOPICS: dict[str, Callable[[Workspace], None]] = {
    lesson.label: partial(show_lesson, lesson) for lesson in LESSONS.values()
}
