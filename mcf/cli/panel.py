"""`mcf fit`."""

from collections.abc import Mapping
from typing import Any

from mcf.cli.studies import run_asked
from mcf.cli.terminal import say
from mcf.studies.panel.study import PanelStudy
from mcf.views.panel.model import headline, model_text
from mcf.views.panel.named import ratio_blocks
from mcf.views.panel.report import check_sections, choice_text
from mcf.views.sections import texts
from mcf.views.text import as_text


def fit(options: Mapping[str, Any]) -> None:
    run, destination = run_asked(options)
    destination.write(run)
    out, folder = destination.model, destination.folder
    _describe(run.result)
    say(f"Wrote the model to {out}" + (f", and its report and tables to {folder}." if folder else "."))


def _describe(study: PanelStudy) -> None:
    model, checks = study.model, (block for section in check_sections(study) for block in section.blocks)
    enough = texts(study.sample_size.sentence())
    opening = ratio_blocks(model, model.inference) if model.inference else texts(choice_text(study))
    for paragraph in (opening, texts(model.formula), (*texts(model_text(model)), *headline(model), *enough, *checks)):
        say(f"\n{as_text(paragraph)}")
    if study.settings.prespecified is None and not study.settings.honest:
        say("If the forced and barred columns were settled before any ranking was seen, say so with --prespecified.")
