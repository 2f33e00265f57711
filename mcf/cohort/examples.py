"""The tables that are one click away."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import pandas as pd

from mcf.cohort.building import build_cohort
from mcf.cohort.cohort import Cohort
from mcf.cohort.question import Question
from mcf.cohort.simulated import Sample, medical_records, metabolomics, relapses


@dataclass(frozen=True)
class Example:
    label: str
    description: str
    question: Question
    sample: Callable[[], Sample]

    def table(self) -> pd.DataFrame:
        return self.sample().table

    def cohort(self) -> Cohort:
        return build_cohort(self.table(), self.question)


def _breast_cancer() -> Sample:
    from sklearn.datasets import load_breast_cancer

    data = load_breast_cancer(as_frame=True)
    diagnosis = pd.Series(data.target_names[data.target], name="diagnosis", dtype="str")
    return Sample(pd.concat([diagnosis, data.data], axis="columns"), true_features=())


EXAMPLES = {
    "breast-cancer": Example(
        "Breast cancer",
        "Real. 569 breast masses and 30 measures of their cell nuclei, from Wolberg, Street and Mangasarian.",
        Question("diagnosis", ("malignant",)),
        _breast_cancer,
    ),
    "records": Example(
        "Medical records (simulated)",
        "Simulated. 10,627 lupus patients and 2,204 yes/no codes, most of them rare. Who develops nephritis?",
        Question("nephritis", ("yes",)),
        medical_records,
    ),
    "metabolomics": Example(
        "Metabolomics (simulated)",
        "Simulated. 644 plasma samples and 662 metabolites, with a rare outcome: 73 have bowel inflammation.",
        Question("diagnosis", ("IBD",)),
        metabolomics,
    ),
    "survival": Example(
        "Time to relapse (simulated)",
        "Simulated. 600 patients followed for up to ten years after surgery, with age, stage and 200 genes.",
        Question("relapse", ("yes",), time="months"),
        relapses,
    ),
}


@cache
def shared_sample(key: str) -> Sample:
    """Made once, for those who will not change it."""
    return EXAMPLES[key].sample()


def true_features(key: str | None) -> tuple[str, ...]:
    """The features that a simulated example's outcome was made from."""
    return shared_sample(key).true_features if key else ()
