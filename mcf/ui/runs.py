"""Starting, watching, stopping and taking away a study: the same on every screen."""

import io
import time
from collections.abc import Callable, Hashable, Mapping
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
import streamlit as st

from mcf.execution.pool import Share
from mcf.report.studies import Run, tried_by_hand
from mcf.studies.registry import STUDIES
from mcf.ui.jobs import Job
from mcf.ui.session import current_workspace
from mcf.ui.text import refusals, say
from mcf.ui.widgets import download, fold_out
from mcf.ui.workspace import Planner, Workspace

# A study that takes no longer than this follows its settings by itself.
QUICK_SECONDS = 6
POLL_SECONDS, LONGEST_POLL_SECONDS = 0.3, 2.0
REDRAW_SECONDS = 0.7
START_ON_ARRIVAL = "start on arrival"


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
) -> Job | None:
    """The button, progress and Stop. Returns the job to show, which may be running, stopped or out of date.

    `growth` guesses how many times longer new settings take than old ones. A `whole` study shows no partial result.
    One that runs `by_itself` needs no press for new settings, however long it takes.
    """
    key, job = workspace.key(study, settings, uses_table), workspace.job(study)
    start = st.session_state.pop(START_ON_ARRIVAL, None) == study
    start |= by_itself and (job is None or job.key != key)
    if job and job.key != key and not workspace.recall(study, key):
        start |= _is_quick(workspace, study, settings, growth)
        job.stop()
    job, slot = workspace.job(study), st.container()
    if start or st.session_state.get(f"run {study}"):
        with slot, refusals():
            job = workspace.start(study, planner, settings, uses_table)
            # A run that ends at once is drawn once.
            job.computation.ended.wait(0.25 if workspace.server.runs_going <= 1 else 0)
    with slot:
        _status(job, key, study, label, whole)
    return job


def offer_selectors() -> None:
    """A button that goes to the Selectors screen and starts its comparison."""

    def go() -> None:
        st.session_state[START_ON_ARRIVAL] = "select"
        st.switch_page("pages/selectors.py")

    # A callback, so that the screen being left is not drawn again first.
    st.button("Compare the five selectors", type="primary", icon=":material/play_arrow:", on_click=go)


def _is_quick(workspace: Workspace, study: str, settings: Any, growth: Callable[[Any, Any], float]) -> bool:
    timed = [job for job in workspace.history[study] if job.expected_seconds is not None]
    if not timed:
        return False
    return (timed[-1].expected_seconds or 0) * growth(timed[-1].settings, settings) <= QUICK_SECONDS


def _status(job: Job | None, key: tuple, study: str, label: str, whole: bool) -> None:
    if job and job.running:
        watch(study, job, live=not whole)
        return
    current = job is not None and job.key == key
    if job and current and job.finished:
        return
    st.button(label, key=f"run {study}", type="primary", icon=":material/play_arrow:")
    if job is None:
        return
    shown = job.finished if whole else bool(job.parts)
    failure = job.error if current else None
    sentences = [failure] if failure else []
    if shown and not current:
        sentences.append("Out of date: the result below is from earlier settings. Run again to bring it up to date.")
    if shown and not job.finished:
        sentences.append(f"Stopped after {len(job.parts)} of {job.total} steps, so the result below is incomplete.")
    if sentences:
        say(" ".join(sentences), "error" if failure else "warning")


def watch(study: str, job: Job, live: bool = False) -> None:
    """Progress and Stop. A `live` page is drawn again as tasks end: less often, the more runs the server has going."""
    crowd = max(1.0, current_workspace().server.runs_going / 2)
    poll = st.fragment(_progress, run_every=min(POLL_SECONDS * crowd, LONGEST_POLL_SECONDS))
    poll(study, len(job.parts) if live else None, time.monotonic() + REDRAW_SECONDS * crowd)


def _progress(study: str, drawn: int | None, redraw_at: float) -> None:
    job = current_workspace().job(study)
    due = time.monotonic() > redraw_at or (drawn == 0 and current_workspace().server.runs_going <= 2)
    if job is None or not job.running or (drawn not in (None, len(job.parts)) and due):
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(len(job.parts) / job.total, _progress_text(job))
        # A callback, because the redraw above would swallow a click that came with it.
        st.button("Stop", key=f"stop {study}", icon=":material/stop:", on_click=_stop, args=(study,))


def _stop(study: str) -> None:
    if job := current_workspace().job(study):
        job.stop()


def _progress_text(job: Job) -> str:
    executor, left = job.computation.executor, job.seconds_left
    done = f"{len(job.parts):,} of {job.total:,} steps done"
    if isinstance(executor, Share) and executor.pool.waiting(executor.owner):
        return f"{done}. Waiting for a free worker…"
    if left is None:
        return f"{done}. Working on the first…"
    return f"{done}. About {f'{max(1, left):.0f} s' if left < 90 else f'{left / 60:.0f} min'} left."


def ahead_so_far(rows: pd.DataFrame, labels: Mapping[str, str]) -> str:
    """In place of a verdict during a run. That would change its mind and its length, and so move the charts."""
    best = rows.sort_values("auc", ascending=False).iloc[0]
    return f"{labels[best['method']]} is ahead, with AUC {best['auc']:.3f}."


def as_run(workspace: Workspace, study: str, job: Job) -> Run:
    return Run(STUDIES[study], job.settings, job.result, job.provenance, workspace.settings_tried(study))


def take_away(run: Run, first: Callable[[], None] = lambda: None, **view: Any) -> None:
    """The report, every table, and the lines that give this result again. `view` goes to the study's report.

    `first` draws any download of the study's own.
    """
    st.subheader("Take it away", anchor=False)
    name = run.kind.command
    with st.container(horizontal=True):
        first()
        download("Report (HTML)", f"{name}-report.html", lambda: run.html(**view))
        download("All tables, report and run.json (ZIP)", f"{name}-results.zip", lambda: _zipped(run.files(**view)))
    for sentence in tried_by_hand(run.settings_tried):
        say(sentence, "quiet")
    with fold_out("Reproduce this with the command or Python", f"reproduce {name}") as box:
        if box.open:
            st.code(run.command, "bash", wrap_lines=True)
            st.code(run.python, "python", wrap_lines=True)


def _zipped(files: dict[str, bytes]) -> bytes:
    output = io.BytesIO()
    with ZipFile(output, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return output.getvalue()
