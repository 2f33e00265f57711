"""Whether there were enough patients: a line beside the headline, and a section."""

import pandas as pd

from mcf.stats.sample_size import MARGIN, OPTIMISM, SHRINKAGE
from mcf.studies.panel.study import PanelStudy
from mcf.views.sections import Section, Table, Text, texts

AIMS = {
    "shrinkage": f"Coefficients need shrinking by at most {1 - SHRINKAGE:.0%}",
    "optimism": f"Nagelkerke's R² is overstated by at most {OPTIMISM:g}",
    "overall_risk": f"The overall risk{{when}} is known to within {100 * MARGIN:g} percentage points",
}
NOTE = (
    "The minimum is the largest of the three. Every parameter on offer counts, chosen or not. With fewer patients, "
    "another sample would give other coefficients and risks, and perhaps other measurements. Patients, or a shorter "
    "list of candidates settled in advance, are the remedy."
)


def shortfall(study: PanelStudy) -> tuple[Text, ...]:
    """Nothing where there were enough."""
    found = study.sample_size
    return texts(found.sentence() if found.falls_short or found.hopeful else "", tone="quiet")


def sample_size_section(study: PanelStudy) -> Section:
    found = study.sample_size
    aims = [aim.format(when=study.model.training.by_horizon) for aim in AIMS.values()]
    needs = pd.DataFrame({"So that": aims, "Patients needed": [getattr(found.minimum, aim) for aim in AIMS]})
    table = Table("panel-sample-size", "Riley's three criteria", needs, found.summary, NOTE)
    return Section("Sample size", (Text(found.sentence()), table), "10 (part)")
