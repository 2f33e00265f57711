"""What a column's name says about it."""

import re

_WORD, _HUMP = re.compile(r"[^\W_]+"), re.compile(r"(?<=[a-z])(?=[A-Z])")
_NUMBERING = "(id|no|nr|nbr|num|number|code|key)"
_PERSON = "(patient|pat|pt|subject|subj|participant|person|donor|individual)"
PATIENT = re.compile(
    f"(unique|study|hospital)?({_PERSON}{_NUMBERING}?|pid|mrn|case(id|no|number))|usubjid|id{_PERSON}"
    "|(患者|病人)(id|编号|号)|(住院|病案|病历)号"
)
ROW = re.compile(
    f"(sample|record|row|encounter|visit|admission|stay|specimen|serial|study|{_PERSON}\\w*){_NUMBERING}"
    r"|id|idx|rownames|unnamed\d*|编号|序号"
)
FOLLOW_UP = re.compile(
    r"(\w*followup|fu|(overall)?survival|surv|os|pfs|dfs|rfs|d|event|censor(ing)?)(time|days|weeks|months|years)\w*"
    r"|\w*followup|(time|days|weeks|months|years)(to(event|death|relapse|recurrence|lastcontact)\w*)"
    r"|time(days|months|years)?|(随访|生存)时间"
)


def words(name: str) -> list[str]:
    return _WORD.findall(_HUMP.sub(" ", name).casefold())


def sounds_like(pattern: re.Pattern[str], name: str) -> bool:
    return pattern.fullmatch("".join(words(name))) is not None


def sounds_like_code(name: str) -> bool:
    """Whether whole numbers under this name would be labels, not amounts."""
    own = words(name)
    return own[-1:] == ["id"] or bool(PATIENT.fullmatch(joined := "".join(own)) or ROW.fullmatch(joined))
