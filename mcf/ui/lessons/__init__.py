"""The classroom lessons of the Learn screen."""

from collections.abc import Callable, Iterable
from functools import partial

import streamlit as st

from mcf.ui.lessons import peeking, rare_outcome, voting
from mcf.ui.lessons.lesson import Lesson
from mcf.ui.lessons.links import drop_link, link_is_new, link_to
from mcf.ui.runs import run_controls
from mcf.ui.session import current_tab
from mcf.ui.text import say
from mcf.ui.widgets import choice
from mcf.ui.workspace import Workspace

LESSONS = {lesson.key: lesson for lesson in (voting.LESSON, peeking.LESSON, rare_outcome.LESSON)}
TOPIC = "topic"


def choose_topic(workspace: Workspace, topics: Iterable[str]) -> str:
    """The row of topics, in which a lesson's link picks its own."""
    dials = workspace.dials = current_tab().dials
    linked = LESSONS.get(st.query_params.get("lesson", ""))
    if link_is_new() and linked:
        linked.turn(linked.read(st.query_params.to_dict()))
        dials[TOPIC] = linked.label
    topic = choice("Topic", TOPIC, {name: name for name in topics}, kept_in=dials, label_visibility="collapsed")
    if linked and (topic != linked.label or linked.values != linked.read(st.query_params.to_dict())):
        drop_link()
    return topic


def show_lesson(lesson: Lesson, workspace: Workspace) -> None:
    with st.container(key="lesson", gap="xsmall"):
        with st.container(gap=None):
            st.header(lesson.question, anchor=False)
            say(lesson.scene)
        for place, dial in zip(st.columns(len(lesson.dials)), lesson.dials, strict=True):
            with place:
                lesson.ask(dial)
        _answer(workspace, lesson)
    st.caption("This link opens the lesson as it is now, with the same settings and seed.")
    st.code(link_to(lesson), None, wrap_lines=True)


def _answer(workspace: Workspace, lesson: Lesson) -> None:
    """The last charts stay until the next are ready, and the progress takes the place of their point."""
    study, settings = f"lesson {lesson.key}", lesson.settings_from(lesson.values)
    charts, point = st.container(gap="xsmall"), st.container(gap=None)
    with point:
        label = "Compute again"
        job = run_controls(
            workspace, study, lesson.planner, settings, label, uses_table=False, whole=True, by_itself=True
        )
    if last := job if job and job.finished else workspace.project.latest(study):
        with charts:
            sentences = lesson.show(lesson, last.result)
        if last is job and job.settings == settings:
            with point:
                say(sentences, "verdict")
        lesson.footnote(last.result)


LESSON_TOPICS: dict[str, Callable[[Workspace], None]] = {
    lesson.label: partial(show_lesson, lesson) for lesson in LESSONS.values()
}
