"""`mcf fit`."""

from collections.abc import Mapping
from typing import Any

from mcf.cli.loading import load
from mcf.cli.output import require_apart, writable
from mcf.cli.studies import compute, write_results
from mcf.cli.terminal import say
from mcf.cohort.question import Question
from mcf.project.options import from_options
from mcf.project.source import Source
from mcf.report.panel import panel_files
from mcf.report.panel_content import choice_text, model_text
from mcf.settings.panel import PanelSettings
from mcf.studies.panel.study import PanelStudy
from mcf.studies.registry import STUDIES


def fit(options: Mapping[str, Any]) -> None:
    out, folder = writable(options["out"]), writable(options["report"], folder=True) if "report" in options else None
    require_apart([out], Source.from_options(options).files)
    settings = from_options(PanelSettings, options)
    provenance = load(Source.from_options(options), from_options(Question, options))
    run = compute(STUDIES["fit"], settings, provenance, options)
    files = {(folder / name).resolve(): content for name, content in run.files().items()} if folder else {}
    write_results(run, files | {out.resolve(): panel_files(run.result)["model.json"]})
    _describe(run.result)
    say(f"Wrote the model to {out}" + (f", and its report and tables to {folder}." if folder else "."))


def _describe(study: PanelStudy) -> None:
    say(
        "\n".join([choice_text(study), study.model.formula, model_text(study.model), study.model.performance.statement])
    )
    for check in (study.sites, study.shuffle_test):
        if check:
            say(check.verdict())
    if study.subgroups is not None:
        say(study.subgroups.to_string(index=False, float_format="{:.3f}".format))
    if study.settings.prespecified is None and not study.settings.honest:
        say("If the forced and barred columns were settled before any ranking was seen, say so with --prespecified.")
