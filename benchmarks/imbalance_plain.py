"""The five methods as a plain script would fit them: each library's defaults, after filling gaps with the median."""

from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier

from mcf.arrays import dense
from mcf.cohort.cohort import Cohort
from mcf.models.treatments import under_sampled
from mcf.studies.fitting import split_rng
from mcf.studies.splits import Split


def plain_auc(cohort: Cohort, method: str, split: Split, seed: int) -> float:
    """Under-sampling keeps the same patients as in mcf: on a small table, that draw matters more than the forest."""
    X, y, train = dense(cohort.X), cohort.y, split.train
    if method == "rus":
        train = train[under_sampled(y[train], split_rng(split, seed))]
    fill = SimpleImputer(strategy="median", keep_empty_features=True)
    forest = RandomForestClassifier(500, random_state=split.repeat)
    steps = {
        "xgboost": [XGBClassifier(n_jobs=1)],
        "rf": [fill, forest],
        "rus": [fill, forest],
        "svm": [fill, StandardScaler(), SVC()],
        "sgbt": [fill, GradientBoostingClassifier(subsample=0.5, random_state=split.repeat)],
    }
    model, X_test = make_pipeline(*steps[method]).fit(X[train], y[train]), X[split.test]
    scores = model.decision_function(X_test) if method == "svm" else model.predict_proba(X_test)[:, 1]
    return roc_auc_score(y[split.test], scores)
