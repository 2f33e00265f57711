"""Simulated tables in the shapes of the two papers' private data. The names are real terms; the effects are made up."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Floats

ORGANS = (
    "Renal, Joint, Skin, Cardiac, Lung, Liver, Eye, Nerve, Muscle, Bowel, Thyroid, Bladder, Bone, Vascular, "
    "Pleural, Gastric, Oral, Spinal, Lymph node, Pancreatic, Biliary, Sinus, Ear, Adrenal, Splenic, Tendon, "
    "Throat, Marrow, Scalp"
)
RECORD_KINDS = {
    "Symptom": "pain, swelling, discomfort, tenderness, bleeding, dysfunction, acute flare, chronic complaint, "
    "night symptoms, recurring symptoms, worsening, early signs, irritation, pressure, weakness, numbness, "
    "stiffness, warmth, spasm",
    "Diagnosis": "inflammation, infection, fibrosis, cyst, injury, ulcer, lesion, atrophy, oedema, nodule, "
    "calcification, ischaemia, vasculitis, haemorrhage, abscess, necrosis, enlargement, insufficiency, tumour",
    "Test": "ultrasound abnormal, CT abnormal, MRI abnormal, X-ray abnormal, biopsy abnormal, culture positive, "
    "antibody positive, marker high, marker low, enzyme high, enzyme low, function low, cytology abnormal, "
    "PET abnormal, Doppler abnormal, exam abnormal, protein high, protein low, screen positive",
    "Drug": "steroid, antibiotic, analgesic, antiviral, antifungal, biologic, NSAID, immunosuppressant, "
    "supplement, infusion, injection, topical agent, anticoagulant, antihistamine, vasodilator, antispasmodic, "
    "antimalarial, prophylaxis, herbal remedy",
}
LIPID_CLASSES = "PC, PE, PI, PS, PG, PA, LPC, LPE, SM, Cer, HexCer, DG, TG, CE, Acylcarnitine, Fatty acid, MG"


@dataclass(frozen=True)
class Sample:
    """A table, and the features that its outcome was made from, where those are known."""

    table: pd.DataFrame
    true_features: tuple[str, ...]


def medical_records(patients: int = 10_627, seed: int = 0) -> Sample:
    """2,204 codes with about 1% ones. An organ's codes go together, and most codes are rare."""
    rng, organs = np.random.default_rng(seed), ORGANS.split(", ")
    entries = [(kind, entry) for kind, listed in RECORD_KINDS.items() for entry in listed.split(", ")]
    names = [f"{kind}: {organ.lower()} {entry}" for organ, (kind, entry) in product(organs, entries)]
    rates = np.minimum(rng.lognormal(np.log(0.0036), 1.5, (len(organs), len(entries))), 0.15)
    codes = np.vstack([_organ_codes(organ_rates, patients, rng) for organ_rates in rates])
    true = rng.choice(np.argsort(-rates.ravel())[:250], size=60, replace=False)
    effects = rng.uniform(0.8, 2.4, len(true)) * rng.choice([1, -1], len(true), p=[0.7, 0.3])
    ill = _highest(effects @ codes[true] + rng.logistic(size=patients), round(patients * 5_033 / 10_627))
    return _sample(codes, names, true, pd.Series(np.where(ill, "yes", "no"), name="nephritis"))


def _organ_codes(rates: Floats, patients: int, rng: np.random.Generator) -> np.ndarray:
    """A tenth of the patients have trouble with the organ, and most of its codes."""
    proneness = np.where(rng.random(patients) < 0.1, 6.4, 0.4)
    draws = rng.random((len(rates), patients)) / proneness
    # A code is in the table because somebody had it.
    return (draws <= np.maximum(rates, draws.min(axis=1))[:, np.newaxis]).astype(np.int8)


def metabolomics(patients: int = 644, seed: int = 0) -> Sample:
    """662 skewed intensities. A lipid class's members are correlated, and 30 differ between the diagnoses."""
    rng, classes = np.random.default_rng(seed), LIPID_CLASSES.split(", ")
    chains = list(product(range(16, 42, 2), range(3)))
    names = [f"{lipid} {carbons}:{bonds}" for lipid, (carbons, bonds) in product(classes, chains)][:662]
    shared = rng.normal(size=(len(classes), patients))[np.arange(len(names)) // len(chains)]
    loading = rng.uniform(0.3, 0.85, (len(names), 1))
    levels = loading * shared + np.sqrt(1 - loading**2) * rng.normal(size=shared.shape)
    ill = _highest(rng.random(patients), round(patients * 73 / 644))
    true = rng.choice(len(names), size=30, replace=False)
    levels[true] += np.outer(rng.uniform(0.25, 0.75, len(true)) * rng.choice([1, -1], len(true)), ill)
    intensities = np.exp(rng.normal(5, 1, (len(names), 1)) + 0.4 * levels).round(2)
    diagnosis = pd.Series(np.where(ill, "IBD", "colorectal cancer"), name="diagnosis")
    return _sample(intensities, names, true, diagnosis)


def relapses(patients: int = 600, seed: int = 0) -> Sample:
    """Proportional hazards from age, stage and 8 of 200 genes, which go together in tens. About half are censored."""
    rng = np.random.default_rng(seed)
    genes = 0.6 * rng.normal(size=(20, patients)).repeat(10, axis=0) + 0.8 * rng.normal(size=(200, patients))
    age, stage = rng.normal(62, 10, patients).round(), rng.choice([1, 2, 3], patients, p=[0.35, 0.4, 0.25])
    true = rng.choice(len(genes), size=8, replace=False)
    effects = np.linspace(0.5, 0.25, len(true)) * rng.choice([1, -1], len(true))
    log_hazard = effects @ genes[true] + 0.03 * (age - 62) + 0.5 * (stage - 2)
    relapse = 80 * (rng.exponential(size=patients) / np.exp(log_hazard)) ** (1 / 1.2)
    last_seen = np.minimum(rng.uniform(36, 120, patients), rng.exponential(400, patients))
    names = ["age", "stage", *(f"Gene {number:03}" for number in range(1, len(genes) + 1))]
    ended = pd.Series(np.where(relapse <= last_seen, "yes", "no"), name="relapse")
    sample = _sample(np.vstack([age, stage, (8 + genes).round(2)]), names, np.append([0, 1], true + 2), ended)
    sample.table.insert(1, "months", np.minimum(relapse, last_seen).round(1))
    return sample


def _highest(scores: Floats, count: int) -> Flags:
    return scores >= np.sort(scores)[-count]


def _sample(by_feature: np.ndarray, names: list[str], true: np.ndarray, outcome: pd.Series) -> Sample:
    table = pd.concat([outcome, pd.DataFrame(by_feature.T, columns=names)], axis="columns")
    return Sample(table, tuple(sorted(names[position] for position in true)))
