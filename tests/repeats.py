"""Tables of noise in which patients repeat, in the forms that people save."""

import numpy as np
import pandas as pd

FORMS = (
    "number",
    "text",
    "serial",
    "first row only",
    "suffix",
    "prefix",
    "mixed case",
    "two IDs",
    "no key",
    "matched sets",
)


def repeated(form, seed, alike, people=60, columns=30):
    """The table, and whose each row is. `alike` is the correlation between one person's rows."""
    rng = np.random.default_rng(seed)
    sizes = np.full(people, 2) if form == "matched sets" else rng.integers(1, 6, people)
    who = np.repeat(np.arange(people), sizes)
    visit = pd.Series(who).groupby(who).cumcount()
    values = alike**0.5 * rng.normal(size=(people, columns))[who]
    values += (1 - alike) ** 0.5 * rng.normal(size=values.shape)
    ill = visit == 0 if form == "matched sets" else (rng.permutation(people) % 2 == 0)[who]
    number = pd.Series(rng.choice(np.arange(100_000, 999_999), people, replace=False)[who])
    text = "K" + number.astype(str)
    keys = {
        "number": {"Fallnummer": number},
        "text": {"姓名": text},
        "serial": {"dossier": who + 1},
        "first row only": {"paciente": text.where(visit == 0)},
        "suffix": {"Probe": text + "_" + visit.astype(str)},
        "prefix": {"prélèvement": "v" + visit.astype(str) + "-" + text},
        "mixed case": {"kod": text.where(visit % 2 == 0, text.str.lower())},
        "two IDs": {"nurse_id": rng.integers(1000, 1000 + len(who) // 3, len(who)), "akte": number},
        "no key": {},
        "matched sets": {"Paar": who},
    }
    table = pd.DataFrame(values.round(3)).add_prefix("x")
    return table.assign(**keys[form], status=np.where(ill, "case", "control")), who
