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
from mcf.settings.panel import PanelSettings
from mcf.studies.panel.study import PanelStudy
from mcf.studies.registry import STUDIES
from mcf.views.panel.model import headline, model_text
from mcf.views.panel.report import check_sections, choice_text
from mcf.views.sections import texts
from mcf.views.text import as_text


def fit(options: Mapping[str, Any]) -> None:
    out, folder = writable(options["out"]), writable(options["report"], folder=True) if "report" in options else None
    require_apart([out], Source.from_options(options).files)
    settings = from_options(PanelSettings, options)
    provenance = load(Source.from_options(options), from_options(Question, options))
    run = compute(STUDIES["fit"], settings, provenance, options)
    files = {(folder / name).resolve(): content for name, content in run.files().items()} if folder else {}
    write_results(run, files | {out.resolve(): run.result.model.to_json()})
    _describe(run.result)
    say(f"Wrote the model to {out}" + (f", and its report and tables to {folder}." if folder else "."))


def _describe(study: PanelStudy) -> None:
    model, checks = study.model, (block for section in check_sections(study) for block in section.blocks)
    say(as_text([*texts(choice_text(study), model.formula, model_text(model)), *headline(model), *checks]))
    if study.settings.prespecified is None and not study.settings.honest:
        say("If the forced and barred columns were settled before any ranking was seen, say so with --prespecified.")
