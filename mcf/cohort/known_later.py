"""Columns that are not yet known when a prediction is made: follow-up times, and totals of a whole stay."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from mcf.arrays import Flags, Floats, binary_columns, dense, dense_blocks, distinct_counts
from mcf.cohort.classes import NEGATIVE_LABEL
from mcf.cohort.encoding import Encoded
from mcf.cohort.question import Outcome, Question
from mcf.findings import Finding
from mcf.stats.roc import auc, ratio
from mcf.tables import as_numbers
from mcf.tables.names import spoken

# These patterns are matched against a name's words, in lower case and joined by spaces.
_TIME = (
    r"(time|days?|weeks?|months?|mos?|years?|yrs?|duration|zeit|dauer|tage|monate|jahre|temps|durée|délai|jours|mois"
    r"|t[ei]e?mpo|d[ií]as|meses|años|giorni|mesi|tijd|dagen|tid|czas|süre|время|дни|时间|天数|期間|天|月)"
)
_WATCHED = (
    r"(follow ?up|f ?up?|(overall |\w+ free )?surv(ival)?|os|[pdre]fs|dss|dmfs|d|event|death|censor(ing|ed)?"
    r"|obs|observation|(gesamt)?überlebens?|(nach)?beobachtungs?|suivi|survie|segui?mi?ento|supervivencia"
    r"|sobrevida|sopravvivenza|overleving|наблюдения|随访|总?生存|観察)"
)
_LINK = r" ?((in|of|de|di) )?"
FOLLOW_UP = re.compile(
    rf"{_WATCHED}{_LINK}{_TIME}({_LINK}{_TIME})?|(len(gth)?|{_TIME}){_LINK}{_WATCHED}({_LINK}{_TIME})?"
    rf"|{_TIME} ?(to|until|2) ?(event|death|relapse|recurrence|progression|censor|last ?(contact|follow))[\w ]*"
)
# Follow-up times if they are shorter in those who had the event.
BARE_TIME = re.compile(rf"[a-z]? ?{_TIME}({_LINK}{_TIME})?|(?!(d|fu?p?)$)(last )?{_WATCHED}|tt[edp]|t {_WATCHED}")
ANY_TIME = re.compile(rf"\b{_TIME}\b|time$|zeit|时间")
WHOLE_STAY = re.compile(
    r"^(s|h|icu|hosp(ital)?|total)? ?los( (days|hours|icu|hospital))?$|length ?of ?(\w+ )?stay"
    r"|\bstay (length|days|duration)|\b(hosp(ital)?|icu|inpatient|bed|vent(ilat\w+)?) ?(free )?(days|stay|los)$"
    r"|\b(time|days|duration) (in|on|of) (hospital\w*|icu|stay|vent\w*)"
    r"|charges\b|\b(total|hospital) ?charge|\b(tot(al)?)?m?co?sts?\b|\b(billed|payments?|reimbursement)\b"
    # Care that was given or withheld over the stay.
    r"|\b(av)?tisst?\b|\bdn(a?r|acpr)|do not resuscitate|withdrawal of (care|treatment|life)|comfort care"
    r"|^discharge ?\w|\b(at|on|hospital|unit) ?discharge|^(n|num|number|total)( of)? (lab )?(procedures|medications)$"
    r"|verweildauer|liegedauer|aufenthaltsdauer|kosten\b|durée (de |du )?séjour|\bcoûts?\b|estancia"
    r"|\bcost[eo]s?\b|degenza|tempo de internação|ligduur|住院(天数|时间|日$)|费用|在院日数"
)
EARLIER = re.compile(
    r"\b(prior|prev(ious)?|past|pre|before|history|baseline|(at|on) admission|last year|nipple|vaginal)\b"
)
# A column that follows a total of the stay this closely is likely to be another.
SAME_KIND = 0.6
NO_EVENT = re.compile(r"(is |still |\d+ )?(alive|living|survived|survivor|censored|cnsr|(event|disease|relapse) free)")
# The findings whose column is offered as the time. Weaker signs fit a course of treatment just as well.
TIME_CODES = ("follow-up-time", "censored")
CENSORED = (
    "The outcome is censored if some patients were followed only briefly: they count as free of the event, "
    "unless you give this column as the time."
)
CONFIRM = "Leave it out, or confirm that it is known when the prediction is made."


def names_no_event(outcome: str, label: str) -> bool:
    """Whether a class, such as "alive" or censored = 1, is by its name those without the event."""
    said = outcome if label.casefold() in ("1", "yes", "true") else label
    return bool(NO_EVENT.fullmatch(spoken(said)))


def follow_up_times(table: pd.DataFrame, outcome: Outcome, encoded: Encoded, question: Question) -> Iterator[Finding]:
    """Columns that the user left out are judged too, since the outcome is censored all the same."""
    is_survival = re.search("surviv|alive", question.outcome, re.I) and outcome.positive.casefold() in ("1", "yes")
    event = ~outcome.y if is_survival or NEGATIVE_LABEL.match(outcome.positive) else outcome.y
    settled = {question.outcome, *question.time_columns, *question.known}
    censored = "" if question.time else f" {CENSORED}"
    named = [name for name in table.columns if _may_be_a_time(spoken(name))]
    used = set(encoded.features["column"])
    for name in sorted({*named, *question.drop, *_piled_columns(encoded, event)} - settled):
        if table[name].dtype.kind == "M":
            continue
        values = as_numbers(table[name]).to_numpy(float, na_value=np.nan)[outcome.rows]
        known = np.isfinite(values)
        sure = _is_follow_up(spoken(name), values[known], event[known])
        start = f"'{name}' looks like a follow-up time, which is not known when the prediction is made"
        if sure and name in question.keep and name in used:
            yield Finding("censored", name, f"{start}. It is used at your request.{censored}")
        elif sure:
            yield Finding("follow-up-time", name, f"{start}. It is left out.{censored}")
        elif sure is None and name in used:
            why = "may be a span of time that the outcome cut short, such as a treatment or the follow-up"
            yield Finding("possible-follow-up", name, f"'{name}' {why}. {CONFIRM}")


def _may_be_a_time(name: str) -> bool:
    return bool(FOLLOW_UP.fullmatch(name) or BARE_TIME.fullmatch(name) or ANY_TIME.search(name))


def _is_follow_up(name: str, values: Floats, event: Flags) -> bool | None:
    """None where it may be."""
    if len(np.unique(values)) < 5 or values.min() < 0:
        return False
    if FOLLOW_UP.fullmatch(name):
        return True
    if event.all() or not event.any() or WHOLE_STAY.search(name):
        return False
    # Events start soon after follow-up does, whereas a clotting time or a score stays far from zero.
    from_zero = values[event].min() <= 0.25 * values.max() and values[event].std() >= 0.35 * values[event].mean()
    shorter = 0.5 - auc(event, values)
    z = shorter * np.sqrt(12 * event.sum() * (~event).sum() / (len(event) + 1))
    piled = _pile(values[:, np.newaxis], event)[0] if from_zero and len(np.unique(values[event])) >= 5 else 0
    if BARE_TIME.fullmatch(name):
        if z > 2 or piled or (name == "time" and from_zero and z > 1):
            return True
        return None if name == "time" else False
    if piled >= (0.2 if ANY_TIME.search(name) else 0.8):
        return True
    return None if piled >= 0.3 or (ANY_TIME.search(name) and from_zero and shorter > 0.2 and z > 3) else False


def _pile(X: Floats, event: Flags) -> Floats:
    """The share of event-free patients at a column's largest value, if hardly any event is there: a study's end."""
    at_end = np.equal(X, np.fmax.reduce(X))
    free, ill = at_end[~event].mean(axis=0), at_end[event].mean(axis=0)
    return np.where((ill <= free / 10) & (free * min(event.sum(), (~event).sum()) >= 5), free, 0)


def _piled_columns(encoded: Encoded, event: Flags) -> Iterator[str]:
    for positions, block in dense_blocks(encoded.X, np.flatnonzero(~binary_columns(encoded.X))):
        piled = _pile(block, event) >= 0.3
        # Counts and scores also have a ceiling, but few values below it.
        graded = distinct_counts(np.sort(block[:, piled], axis=0)) > 10
        yield from encoded.features["column"].iloc[positions[piled][graded]]


def whole_stay_columns(encoded: Encoded) -> Iterator[Finding]:
    columns = encoded.features["column"]
    in_words = {name: spoken(name) for name in columns.unique()}
    named = [name for name, said in in_words.items() if WHOLE_STAY.search(said) and not EARLIER.search(said)]
    reasons = dict.fromkeys(named, "seems to describe the whole stay, so it may be known only at discharge")
    for name, total in _followers(encoded, columns.isin(named).to_numpy()):
        reasons.setdefault(name, f"rises so closely with '{total}' that it may also describe the whole stay")
    return (Finding("whole-stay", name, f"'{name}' {reason}. {CONFIRM}") for name, reason in reasons.items())


def _followers(encoded: Encoded, is_total: Flags) -> Iterator[tuple[str, str]]:
    """Numbers that correlate with a total, on a log scale, each with that total."""
    columns, numbers = encoded.features["column"].to_numpy(), ~binary_columns(encoded.X)
    totals = np.flatnonzero(is_total & numbers)[:20]
    if len(totals) == 0:
        return
    first, has_first = _centred_logs(dense(encoded.X[:, totals]))
    for positions, block in dense_blocks(encoded.X, np.flatnonzero(numbers & ~is_total)):
        second, has_second = _centred_logs(block)
        r = np.nan_to_num(ratio(first.T @ second, np.sqrt(((first**2).T @ has_second) * (has_first.T @ second**2))))
        r[r**2 * (has_first.T @ has_second) < 30] = 0
        for at in np.flatnonzero(r.max(axis=0) >= SAME_KIND):
            yield columns[positions[at]], columns[totals[r[:, at].argmax()]]


def _centred_logs(X: Floats) -> tuple[Floats, Floats]:
    known = np.isfinite(X)
    logs = np.arcsinh(np.where(known, X, 0))
    return known * (logs - logs.sum(axis=0) / np.maximum(known.sum(axis=0), 1)), known.astype(float)
