"""Starting, watching, stopping and taking away a study: the same on every screen."""

import io
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import streamlit as st

from mcf.errors import InputError
from mcf.execution.pool import Share
from mcf.project.project import Project
from mcf.project.runs import Job, RunKey
from mcf.project.shells import windows_forms
from mcf.report.studies import Run, tried_by_hand
from mcf.studies.registry import STUDIES
from mcf.ui.jobs import Computation
from mcf.ui.print_size import ask_print_size
from mcf.ui.session import current_tab, current_workspace
from mcf.ui.table_one import asked_of_table_one
from mcf.ui.text import refusals, say
from mcf.ui.widgets import download, fold_out
from mcf.ui.workspace import Planner, Tab, Workspace
from mcf.views.common import file_name

# A study that takes no longer than this follows its settings by itself. One that draws as it goes may take twice.
QUICK_SECONDS = 6
POLL_SECONDS, LONGEST_POLL_SECONDS = 0.15, 2.0
REDRAW_SECONDS = 0.7
GLANCE_SECONDS = 2
START_ON_ARRIVAL = "start on arrival"
SUBMISSION = (
    "The submission has a Word document, figures for print and the tables, and no patient's row. "
    "It takes a moment to make."
)


def run_controls(
    workspace: Workspace,
    study: str,
    planner: Planner,
    settings: Hashable,
    label: str,
    uses_table: bool = True,
    growth: Callable[[Any, Any], float] = lambda old, new: 1.0,
    whole: bool = False,
    by_itself: bool = False,
    exact: bool = False,
) -> Job | None:
    """The button, progress and Stop. Returns the job to show, which may be running, stopped or out of date.

    `growth` guesses how many times longer new settings take than old ones. A `whole` study shows no partial result.
    One that runs `by_itself` needs no press for new settings, however long it takes.
    An `exact` one never shows the result of other settings.
    """
    project, tab = workspace.project, current_tab()
    settings = project.pinned(study, settings)
    key, before = project.key(study, settings, uses_table), tab.asked.get(study)
    tab.asked[study] = key
    # Tabs share a table's settings, but each has its own lesson.
    for other in (running.key for running in workspace.running):
        if other.study == study and other != key and (uses_table or other == before):
            workspace.stop(other)
    pressed = st.session_state.pop(START_ON_ARRIVAL, None) == study or st.session_state.get(f"run {study}", False)
    # A reload does not undo a Stop.
    follows = by_itself or (_is_quick(project, key, growth, whole) and (before or key not in project.runs))
    with st.container():
        if pressed or (follows and key != before):
            with refusals():
                if workspace.start(study, planner, settings, uses_table).running:
                    # A run that ends at once is drawn once.
                    workspace.computations[key].ended.wait(0.25 if workspace.server.runs_going <= 1 else 0)
        asked = project.runs.get(key)
        if asked and asked.running:
            watch(asked, live=not whole)
        elif not (asked and asked.finished):
            resume = asked and asked.parts and f"Resume ({len(asked.parts):,} of {asked.total:,} steps done)"
            st.button(resume or label, key=f"run {study}", type="primary", icon=":material/play_arrow:")
        job = job_to_show(project, key, whole, exact=exact)
    if uses_table:
        _count(project, tab, key, before, seen=pressed or bool(job and job.key == key and job.parts), pressed=pressed)
    return job


def job_to_show(
    project: Project, key: RunKey, whole: bool, remedy: str = "Run again to update it.", exact: bool = False
) -> Job | None:
    """The job that `key` asks for, or else the last finished one. Says so if it is out of date or incomplete."""
    asked = project.runs.get(key)
    if asked and asked.error:
        say(asked.error, "error")
    if asked and (asked.finished or asked.running or (asked.parts and not whole)):
        project.keep(asked)
        asked = asked.snapshot()
        if not (asked.finished or asked.running):
            say(f"Stopped after {len(asked.parts)} of {asked.total} steps, so the result is incomplete.", "warning")
        return asked
    if earlier := None if exact else project.latest(key.study):
        same_patients = (earlier.key.table, earlier.key.question) == (key.table, key.question)
        cause = "earlier settings" if same_patients else "before your last change on the Data screen"
        say(f"Out of date: the result below is from {cause}. {remedy}", "warning")
    return earlier


def _count(project: Project, tab: Tab, key: RunKey, before: RunKey | None, seen: bool, pressed: bool) -> None:
    """Settings count as tried if they were pressed for, or if their result stayed on screen."""
    left = tab.glances.pop(before, None) if before and before != key else None
    if before and left and time.monotonic() - left < GLANCE_SECONDS:
        project.audit.note_passed(before)
    if seen and project.audit.note_tried(key) and not pressed:
        tab.glances[key] = time.monotonic()


def offer_selectors() -> None:
    """A button that goes to the Selectors screen and starts its comparison."""

    def go() -> None:
        st.session_state[START_ON_ARRIVAL] = "select"
        st.switch_page("pages/selectors.py")

    # A callback, so that the screen being left is not drawn again first.
    st.button("Compare the five selectors", type="primary", icon=":material/play_arrow:", on_click=go)


def start_on_arrival(workspace: Workspace, study: str, planner: Planner, settings: Hashable) -> None:
    """Start what another screen's button asked for, so that the workers need not wait for this one's controls."""
    if st.session_state.get(START_ON_ARRIVAL) == study:
        # `run_controls` asks again, and shows the refusal in its place.
        with suppress(InputError):
            workspace.start(study, planner, workspace.project.pinned(study, settings))


def _is_quick(project: Project, key: RunKey, growth: Callable[[Any, Any], float], whole: bool) -> bool:
    timed = next((job for job in project.jobs(key.study) if job.parts and job.key.outcome == key.outcome), None)
    most = QUICK_SECONDS if whole else 2 * QUICK_SECONDS
    return timed is not None and (timed.expected_seconds or 0) * growth(timed.settings, key.settings) <= most


def watch(job: Job, live: bool = False) -> None:
    """Progress and Stop. A `live` page is drawn again as tasks end: less often, the more runs the server has going."""
    going = max(1, current_workspace().server.runs_going)
    poll = st.fragment(_progress, run_every=min(POLL_SECONDS * going, LONGEST_POLL_SECONDS))
    poll(job.key, len(job.parts) if live else None, time.monotonic() + REDRAW_SECONDS * max(1, going / 2))


def _progress(key: RunKey, drawn: int | None, redraw_at: float) -> None:
    workspace = current_workspace()
    computation = workspace.computations.get(key)
    due = time.monotonic() > redraw_at or (drawn == 0 and workspace.server.runs_going <= 2)
    if computation is None or not (job := computation.job).running or (drawn not in (None, len(job.parts)) and due):
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(len(job.parts) / job.total, _progress_text(computation))
        # A callback, because the redraw above would swallow a click that came with it.
        st.button("Stop", key=f"stop {key.study}", icon=":material/stop:", on_click=workspace.stop, args=(key,))


def _progress_text(computation: Computation) -> str:
    job, executor, left = computation.job, computation.executor, computation.seconds_left
    done = f"{len(job.parts):,} of {job.total:,} steps done"
    if isinstance(executor, Share) and executor.pool.waiting(executor.owner):
        return f"{done}. Waiting for a free worker…"
    if left is None:
        return f"{done}. Working on the first…"
    return f"{done}. About {f'{max(1, left):.0f} s' if left < 90 else f'{left / 60:.0f} min'} left."


def as_run(workspace: Workspace, study: str, job: Job) -> Run:
    tried = workspace.project.settings_tried(study)
    return Run(STUDIES[study], job.settings, job.result, job.provenance, tried, len(job.parts), job.total)


def take_away(run: Run, first: Callable[[], None] = lambda: None) -> None:
    """The submission, the report, every table, and the lines that repeat it. `first` draws a study's own download."""
    project, name = current_workspace().project, file_name(run.kind.command, run.partial)
    if run.provenance:
        run = replace(run, settings=replace(run.settings, **asked_of_table_one(project, run.provenance.cohort)))

    def noted(content: bytes) -> bytes:
        if run.provenance and run.ranks:
            project.note_ranking_seen(run.provenance.cohort)
        return content

    st.subheader("Take the partial result away" if run.partial else "Take it away", anchor=False)
    buttons = st.container(horizontal=True, gap="xsmall")
    for sentence in (SUBMISSION, *tried_by_hand(run.settings_tried)):
        say(sentence, "quiet")
    with st.container(gap="xsmall"):
        with st.expander("Size of the figures", type="compact"):
            size = ask_print_size("submission")
        with fold_out("Reproduce this with the command or Python", f"reproduce {name}", type="compact") as box:
            if box.open:
                _show_reproducing(run)
    with buttons:
        label = "Submission for a journal (ZIP)"
        download(label, f"{name}-submission.zip", lambda: noted(_zipped(run.submission(size))), type="primary")
        first()
        download("Report (HTML)", f"{name}-report.html", lambda: noted(run.html()))
        download("All tables, report and run.json (ZIP)", f"{name}-results.zip", lambda: noted(_zipped(run.files())))


def _show_reproducing(run: Run) -> None:
    """Uncoloured, since Streamlit's colours for code are faint."""
    st.code(run.command, None, wrap_lines=True)
    for shell, form in (windows_forms(run.command) | {"Python": run.python}).items():
        say(f"In {shell}:", "quiet")
        st.code(form, None, wrap_lines=True)


def _zipped(files: dict[str, bytes]) -> bytes:
    output = io.BytesIO()
    with ZipFile(output, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return output.getvalue()
