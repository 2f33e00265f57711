"""Work a printed formula out, as its reader would."""

import re

import numpy as np


def printed_risks(formula, table):
    values = {name: table[name] for name in table}
    for name, low, high in re.findall(r"\[(.*?)\] counts as at least (\S+)(?: and at most (\S+))?", formula):
        values[name] = table[name].clip(float(low), float(high or "inf"))
    for name, level in re.findall(r"\* \[(.*?) = (.*?)\]", formula):
        values[f"{name} = {level}"] = table[name].astype(str).str.removesuffix(".0") == level
    score = re.sub(r"\[(.*?)\]", r"values['\1']", formula.split("risk =")[0].removeprefix("score ="))
    names = {"ln": np.log, "max": np.maximum, "values": values}
    score = eval(f"({score.replace('^', '**')})", names)
    return eval(re.search(r"risk = ([^,\n]*)", formula)[1], {"exp": np.exp, "score": score}).to_numpy()
