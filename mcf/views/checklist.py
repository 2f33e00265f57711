"""The TRIPOD+AI checklist (Collins and others, BMJ 2024;385:e078378), filled in from a report's sections."""

from collections.abc import Sequence

import pandas as pd

from mcf.views.sections import Section, Table, Text

PART = " (part)"
ANSWERED, PARTLY, OPEN = "Answered", "Partly", "Authors to supply"
# Each item's topic, and what a table of patients cannot tell of it.
ITEMS = {
    "1": ("Title", ""),
    "2": ("Abstract", ""),
    "3a": ("Clinical context and existing models", ""),
    "3b": ("Whom the model is for, and who will use it", ""),
    "3c": ("Known health inequalities", ""),
    "4": ("Objectives", ""),
    "5a": ("Sources of the data", "Where the data came from, and whom they represent"),
    "5b": ("Dates of enrolment and follow-up", ""),
    "6a": ("Setting and centres", ""),
    "6b": ("Eligibility", ""),
    "6c": ("Treatments", ""),
    "7": ("Cleaning and checks", "Earlier cleaning, and whether it differed between groups"),
    "8a": ("Outcome and its time horizon", "Its definition, timing and rationale"),
    "8b": ("Who judged the outcome", ""),
    "8c": ("Blinding of the outcome", ""),
    "9a": ("Candidate predictors", "Why these were the candidates"),
    "9b": ("How and when predictors were measured", "Definitions, and any blinding"),
    "9c": ("Who judged the predictors", ""),
    "10": ("Sample size", "How the size came about"),
    "11": ("Missing data", ""),
    "12a": ("How the data were split", ""),
    "12b": ("Form and scaling of predictors", ""),
    "12c": ("Model, tuning and internal validation", "Why this kind of model"),
    "12d": ("Handling of differences between centres", ""),
    "12e": ("Measures of performance", "Why these measures"),
    "12f": ("Method of any model updating", ""),
    "12g": ("How risks were computed for validation", ""),
    "13": ("Class imbalance", "Why it was treated, and any recalibration"),
    "14": ("Fairness", ""),
    "15": ("Output and threshold", "Why this threshold suits the decision"),
    "16": ("Development against validation data", "Differences in setting, eligibility and definitions"),
    "17": ("Ethics and consent", ""),
    "18a": ("Funding", ""),
    "18b": ("Conflicts of interest", ""),
    "18c": ("Protocol", ""),
    "18d": ("Registration", ""),
    "18e": ("Access to the data", ""),
    "18f": ("Access to the code", "Where readers can get it"),
    "19": ("Involvement of patients and the public", ""),
    "20a": ("Flow of patients", "Exclusions before this table, and follow-up time"),
    "20b": ("Characteristics of patients", "Dates, demographics, treatments and follow-up, for each source"),
    "20c": ("Development and validation patients compared", ""),
    "21": ("Patients and events in each analysis", "The numbers in tuning and in any further analysis"),
    "22": ("The full model", "Any limits on its use"),
    "23a": ("Performance, with intervals and in key subgroups", "Key subgroups, and any interval that is missing"),
    "23b": ("Performance across centres", ""),
    "24": ("Results of any model updating", ""),
    "25": ("Interpretation", ""),
    "26": ("Limitations", ""),
    "27a": ("Poor or missing inputs in use", "How users should judge an input's quality"),
    "27b": ("What users must do and know", ""),
    "27c": ("Next steps", ""),
}
NOTE = (
    "The numbers are those of TRIPOD+AI (BMJ 2024;385:e078378), and the topics are abridged, so check each against "
    "the statement. An item that does not apply to the study still needs a line that says so."
)


def claims(section: Section) -> dict[str, bool]:
    """The items that a section speaks to, and whether it answers each in full."""
    return {each.removesuffix(PART): not each.endswith(PART) for each in section.tripod.split(", ") if each}


def checklist(sections: Sequence[Section]) -> Section:
    claimed = [(section.title, claims(section)) for section in sections]
    rows = []
    for item, (topic, rest) in ITEMS.items():
        found = {title: items[item] for title, items in claimed if item in items}
        status = ANSWERED if any(found.values()) else PARTLY if found else OPEN
        rows.append((item, topic, status, "; ".join(found), rest if status == PARTLY else ""))
    shown = pd.DataFrame(rows, columns=["Item", "Topic", "Status", "Section", "Still to add"])
    answered, partly, left = ((shown["Status"] == status).sum() for status in (ANSWERED, PARTLY, OPEN))
    tally = f"Of {len(ITEMS)} items, this report answers {answered} and part of {partly}. The authors supply {left}."
    return Section("TRIPOD+AI checklist", (Text(tally), Table("tripod-checklist", "The items", shown, note=NOTE)))
