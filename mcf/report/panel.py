"""The panel's report and files."""

from collections.abc import Iterator

import pandas as pd

from mcf.figures.panel import auc_by_group, shuffled_aucs
from mcf.models.panel_file import model_json
from mcf.report import panel_content as content
from mcf.studies.comparison import in_words
from mcf.studies.panel.external import Validation
from mcf.studies.panel.procedure import INNER_FOLDS, MAX_SHORTFALL, PENALTIES
from mcf.studies.panel.study import PanelStudy
from mcf.studies.selectors import SELECTOR_LABELS
from mcf.tables.wording import listed
from mcf.views.common import preparation_text, selection_text
from mcf.views.sections import Chart, Report, Section, Table, Verbatim, texts

MOST_LISTED = 40
SITE_NOTE = (
    "Each site was tested on a panel that the whole procedure made from the other sites. Intervals are DeLong's."
)
SUBGROUP_NOTE = "Each AUC is the mean over the outer folds, among the subgroup's held-out patients."
NEW_VALUES = (
    "For a new patient, a blank number takes the value in the table. A blank or unknown category takes the commoner "
    "of two levels, or none of several. Unknown categories and values far outside the training range are reported, "
    "and a column that is mostly unreadable is refused."
)


def panel_tables(study: PanelStudy) -> dict[str, pd.DataFrame]:
    tables = {
        "summary": study.summary,
        "predictions": study.predictions,
        "features": study.features,
        "coefficients": study.model.coefficients,
        "choices": study.choices,
        "subgroups": study.subgroups,
        "sites": study.sites and study.sites.summary,
        "shuffles": study.shuffle_test and study.shuffle_test.summary,
    }
    return {name: table for name, table in tables.items() if isinstance(table, pd.DataFrame)}


def panel_files(study: PanelStudy) -> dict[str, bytes]:
    return {"model.json": model_json(study.model).encode()}


def panel_report(study: PanelStudy) -> Report:
    return Report(
        title="A prediction panel",
        verdict=study.model.performance.statement,
        methods=(
            preparation_text(study.cohort, study.settings.preparation),
            _procedure_text(study),
            _nested_text(study),
        ),
        results=(_model(study), _performance(study), _choice(study), *_further(study)),
        described=study.offered[study.final.prepared.columns[:MOST_LISTED]],
    )


def _procedure_text(study: PanelStudy) -> str:
    settings, sizes = study.settings, in_words(list(map(str, study.final.sizes)))
    lists = [
        f"{verb}, in every fold: {listed(names, MOST_LISTED)}. "
        for verb, names in (("Forced in", settings.force), ("Barred", settings.bar))
        if names
    ]
    rule = (
        f"the smallest of {sizes} features whose mean AUC was within one standard error, and at most {MAX_SHORTFALL}, "
        "of the best"
        if len(study.final.sizes) > 1
        else f"a fixed size of {sizes}"
    )
    return (
        f"{in_words([SELECTOR_LABELS[key] for key in settings.selectors])} ranked the features. "
        f"{selection_text(settings.selection)} {''.join(lists)}Stratified inner cross-validation ({INNER_FOLDS} folds, "
        f"or as many as the rarer class could fill) ranked afresh in each fold, and took {rule}"
        f"{', with the best selector at that size' * (len(settings.selectors) > 1)}. The same folds tuned a ridge "
        f"logistic regression by log loss (C from {PENALTIES[0]:g} to {PENALTIES[-1]:g}), and set its threshold by "
        f"Youden's index. On all patients this gave {SELECTOR_LABELS[study.final.selector]}, a size of "
        f"{study.final.size} and C = {study.final.C:g}. The classes were neither resampled nor weighted."
    )


def _nested_text(study: PanelStudy) -> str:
    interval = (
        "Its 95% interval allows for overlapping training sets (Nadeau and Bengio), and is widened where needed to "
        "hold the score interval for these numbers of patients."
        if study.settings.honest
        else "The choice of columns was not repeated in the folds, so every figure is optimistic and has no interval."
    )
    return (
        f"The whole procedure was repeated inside each of {study.settings.folds} stratified outer folds (seed "
        f"{study.settings.seed}), and all performance figures come from the patients held out. The AUC is the mean "
        f"over those folds. {interval} {' '.join(study.caveats)}"
    )


def _model(study: PanelStudy) -> Section:
    model = study.model
    text = (content.model_text(model), content.COEFFICIENT_NOTE, NEW_VALUES)
    odds = Table("odds-ratios", "Odds ratios in the table's own units", content.odds_table(model, study.features))
    blocks = (*texts(*text), Verbatim(model.formula), content.weight_chart(model), odds)
    return Section("The model", blocks, "15, 22, 27a", ranks=True)


def _performance(study: PanelStudy) -> Section:
    text = texts(study.verdict(), content.thousand_text(study))
    table = Table("performance", "Held-out performance", content.measure_table(study.summary))
    return Section("Performance", (*text, *content.nested_charts(study), table), "23a")


def _choice(study: PanelStudy) -> Section:
    table = Table("choices", "What each outer fold chose", content.readable(study.choices))
    return Section(
        "Choosing the panel", (*texts(content.choice_text(study)), content.choice_chart(study), table), "12c"
    )


def _further(study: PanelStudy) -> Iterator[Section]:
    if study.subgroups is not None:
        text = (content.subgroup_text(study.subgroups), SUBGROUP_NOTE)
        yield _by_group("Subgroups", "23a", text, f"By {study.settings.subgroup}", study.subgroups)
    if sites := study.sites:
        yield _by_group("Sites", "12d, 23b", (sites.verdict(), SITE_NOTE), f"By {study.settings.site}", sites.summary)
    if test := study.shuffle_test:
        caption = "The whole nested procedure, on shuffled outcomes"
        chart = Chart("shuffles", caption, shuffled_aucs(test.summary, test.observed), test.summary)
        yield Section("Shuffled-outcome test", (*texts(test.verdict()), chart))


def _by_group(title: str, tripod: str, text: tuple[str, ...], caption: str, table: pd.DataFrame) -> Section:
    blocks = Chart(title, caption, auc_by_group(table), table), Table(title, caption, content.readable(table))
    return Section(title, (*texts(*text), *blocks), tripod)


def external_section(found: Validation) -> Section:
    method = (
        f"The model was applied unchanged, at its prevalence of {found.prevalence:.1%}. The AUC has DeLong's interval, "
        "and sensitivity and specificity have Wilson's. The command mcf predict gives these figures again."
    )
    text = (found.verdict(), method, *(finding.public for finding in (*found.left_out, *found.findings)))
    table = Table("validation", "Performance in the second cohort", content.measure_table(found.summary))
    return Section("External validation", (*texts(*text), *content.validation_charts(found), table), "12g, 23a")
