"""What a column's name says about it."""

import re

from mcf.tables.names import PATIENT, sounds_like
from mcf.tables.names import names_an_id as sounds_like_code

__all__ = ["FOLLOW_UP", "PATIENT", "sounds_like", "sounds_like_code"]

FOLLOW_UP = re.compile(
    r"(\w*followup|fu|(overall)?survival|surv|os|pfs|dfs|rfs|d|event|censor(ing)?)(time|days|weeks|months|years)\w*"
    r"|\w*followup|(time|days|weeks|months|years)(to(event|death|relapse|recurrence|lastcontact)\w*)"
    r"|time(days|months|years)?|(随访|生存)时间"
)
