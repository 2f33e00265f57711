"""A small simulated log, for trying out time-stamped records. No row is a real patient."""

import numpy as np
import pandas as pd

from mcf.settings.reading import EventSettings
from mcf.tables.events.log import EventLog

EXAMPLE_SETTINGS = EventSettings(
    patient="patient_id",
    outcome="nephritis",
    cutoff="diagnosis_date",
    after_entry=540,
    entry="first_visit",
    look_back=365,
    gap=14,
    carry=("age", "sex"),
)

# Events a year, without and with nephritis to come.
_EARLY_SIGNS = {
    "lab: protein in urine": (0.3, 1.3),
    "lab: low complement C3": (0.4, 1.2),
    "lab: anti-dsDNA raised": (0.5, 1.2),
    "symptom: swollen ankles": (0.15, 0.6),
    "diagnosis: hypertension": (0.25, 0.6),
    "drug: hydroxychloroquine": (1.4, 0.8),
}
_UNRELATED = {
    "symptom": ("fatigue", "joint pain", "rash", "headache", "fever", "cough", "mouth ulcers", "hair loss"),
    "lab": ("low haemoglobin", "raised CRP", "low vitamin D", "low platelets", "raised cholesterol"),
    "drug": ("ibuprofen", "paracetamol", "omeprazole", "prednisolone", "amoxicillin", "influenza vaccine"),
    "diagnosis": ("migraine", "asthma", "hypothyroidism", "back pain", "urinary infection"),
}
# These follow the diagnosis, and would give it away.
_AFTERMATH = ("procedure: kidney biopsy", "drug: mycophenolate", "visit: nephrology clinic")
_PATIENTS = 400
_DAYS_RECORDED = 900


def simulated_log(seed: int = 0) -> tuple[EventLog, pd.DataFrame]:
    """The log and the patients table of a made-up lupus clinic. `EXAMPLE_SETTINGS` suits them."""
    random = np.random.default_rng(seed)
    is_case = random.random(_PATIENTS) < 0.25
    entry = np.datetime64("2019-01-01") + random.integers(0, 730, _PATIENTS)
    diagnosis = entry + random.integers(400, 680, _PATIENTS)
    ids = np.array([f"P{number:03}" for number in range(1, _PATIENTS + 1)])
    patients = {
        "patient_id": ids,
        "age": random.integers(18, 70, _PATIENTS),
        "sex": np.where(random.random(_PATIENTS) < 0.85, "female", "male"),
        "first_visit": entry,
        "diagnosis_date": np.where(is_case, diagnosis, np.datetime64("NaT", "D")),
        "nephritis": np.where(is_case, "yes", "no"),
    }

    def events(code: str, yearly: np.ndarray, start: np.ndarray, days: int) -> pd.DataFrame:
        who = np.repeat(np.arange(_PATIENTS), random.poisson(yearly * days / 365))
        when = start[who] + random.integers(1, days, len(who))
        return pd.DataFrame({"patient_id": ids[who], "date": when, "code": code})

    unrelated = {f"{kind}: {name}": (0.5, 0.5) for kind, names in _UNRELATED.items() for name in names}
    rates = {code: np.where(is_case, case, other) for code, (other, case) in (_EARLY_SIGNS | unrelated).items()}
    parts = [events(code, yearly, entry, _DAYS_RECORDED) for code, yearly in rates.items()]
    parts += [events(code, 10.0 * is_case, diagnosis, 90) for code in _AFTERMATH]
    log = pd.concat(parts).sort_values(["patient_id", "date"], ignore_index=True)
    return EventLog(log, "patient_id", "date", "code", name="Simulated lupus clinic"), pd.DataFrame(patients)
