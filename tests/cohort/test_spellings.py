import numpy as np
import pandas as pd
import pytest

from mcf.cohort.building import build_cohort
from mcf.cohort.question import Question
from mcf.tables.column import Column
from mcf.tables.known import read_cells
from mcf.tables.spellings import look_alikes
from mcf.tables.synonyms import pooled_levels

HOSPITALS = [
    ["St Mary's", "St Marys", "St. Mary's"],
    ["Royal Infirmary", "Royal Inf.", "royal infirmary"],
    ["Northgate", "North Gate", "North-Gate"],
]
ROWS = np.arange(180)


def ask(columns, **question):
    table = pd.DataFrame({"died": ROWS // 9 % 2, "x": np.random.default_rng(0).normal(size=len(ROWS)), **columns})
    return build_cohort(table, Question(outcome="died", **question))


def found(cohort, code):
    return [finding for finding in cohort.findings if finding.code == code]


def hospitals(names=HOSPITALS):
    return {"hospital": [names[row % 3][row // 3 % 3] for row in ROWS]}


@pytest.mark.parametrize(
    "levels",
    [
        "St. Mary's=St Marys=St.Mary’s|St John's",
        "Saint Mary's Hospital=St. Mary's Hosp.=St Marys Hosp|Royal Infirmary=Royal Inf.=Royal Infirm.",
        "Non-smoker=Nonsmoker|Smoker",
        "Leeds (General)=Leeds, General=Leeds General|R.V.I.=RVI",
        "G1=1=I|G2=2=II|G3=3=III",
        "Grade 3=G3=3=III|Grade 2=2|1|1a|unknown",
        "G1=1|G2=2|GX",
        "1=I|2=II|4=IV",
        "NYHA 2=NYHA II|NYHA 3",
        "St. Mary's=St Marys|" + "|".join(f"Ward {number}" for number in range(150)),
    ],
)
def test_one_level_in_several_notations_goes_to_the_fullest(levels):
    groups = [group.split("=") for group in levels.split("|")]
    expected = {label: group[0] for group in groups for label in group[1:]}
    assert pooled_levels([label for group in groups for label in group]) == expected


@pytest.mark.parametrize(
    "levels",
    [
        *("1.5|15|1,5|1-5", "A+|A-|A", "T1-2|T12", ">5|5|<5", "ER+/PR-|ER-/PR+|ER-/PR-|ER/PR", "Ward 1|Ward 2|Ward 12"),
        *(
            "Site A|Site B|Site A.1|Site AB",
            "Stage I-II|Stage III|Stage I.",
            "Day -1|Day 1",
            "Day-1|Day 1",
            "A-B|AB",
            "Aa|AA|aa",
        ),
        *("dose 1.5|dose 15|dose .5|dose 5", "Royal Inf.|Royal Infirmary|Royal Infants", "No.|Normal|High"),
        *("Heparin.|Heparinoid.", "HER2-|HER2|HER2+", "Rhesus-|Rhesus", "Site A.|Site Alpha"),
        *("T1|N1|T2|N2|1|2", "1|1a|2|2a", "I|II|III|V1|V2|V3", "1|5|I|V", "Over 5|5|4|Over 4", "G1|S1|G2|S2"),
    ],
)
def test_real_differences_stay(levels):
    assert pooled_levels(levels.split("|")) == {}


def test_a_split_by_site_and_the_features_have_the_same_three_hospitals():
    cohort = ask(hospitals(), split_by="hospital")
    assert len(set(cohort.sites)) == len(set(zip(cohort.sites, cohort.rows % 3, strict=True))) == 3
    assert not found(cohort, "alike-sites")
    assert ask(hospitals()).described["hospital"].levels == ("North Gate", "Royal Infirmary", "St. Mary's")


@pytest.mark.parametrize("spelling", ["Royal Infirmary", "Royal Inf.", "ROYAL INF"])
def test_any_spelling_sets_the_whole_site_aside(spelling):
    cohort = ask(hospitals(), validate_by="hospital", validate_on=(spelling,))
    assert sorted(cohort.rows) == list(ROWS[ROWS % 3 != 1])


def test_sites_that_only_look_alike_are_named_where_they_are_parted():
    table = hospitals([*HOSPITALS[:2], ["Northgate", "Northgate", "Northgate Hospital"]])
    for question in ({"split_by": "hospital"}, {"validate_by": "hospital", "validate_on": ("Northgate",)}):
        [finding] = found(ask(table, **question), "alike-sites")
        assert "'Northgate' and 'Northgate Hospital'" in finding.message
        assert "Northgate" not in finding.public
    assert not found(ask(table, validate_by="hospital", validate_on=("St Marys",)), "alike-sites")


def test_typos_and_short_forms_look_alike_but_numbered_sites_do_not():
    alike = [
        ("Royal Inf", "Royal Infirmary"),
        ("Sheffield", "Shefield"),
        ("Site-1", "Site 01"),
        ("St Luke", "Saint Luke"),
    ]
    apart = ["Ward 2", "Ward 20", "Site A", "Site B", "Unit II", "Unit III", "North General", "South General"]
    assert look_alikes([*(name for pair in alike for name in pair), *apart]) == alike


def test_values_a_power_of_ten_from_a_tight_bulk_are_queried_and_left_as_they_are():
    rng = np.random.default_rng(1)
    temperature, hb = rng.normal(37.2, 0.6, len(ROWS)).round(1), rng.normal(128, 16, len(ROWS)).round()
    temperature[7], hb[:12] = 378, hb[:12] / 10
    skewed = {f"marker{at}": rng.lognormal(3, 0.1 + at / 100, len(ROWS)) for at in range(200)}
    cohort = ask({"temperature": temperature, "hb": hb, **skewed})
    of_hb, of_temperature = slips = found(cohort, "power-of-ten")
    assert [finding.column for finding in slips] == ["hb", "temperature"]
    assert "12 cells" in of_hb.public
    assert "378" in of_temperature.message
    assert "378" not in of_temperature.public
    assert cohort.X[:, (cohort.features["column"] == "temperature").to_numpy()].max() == 378


def test_a_new_patient_may_punctuate_a_level_in_yet_another_way():
    trained = ask(hospitals()).described["hospital"]
    cells = pd.Series(["St.Marys", "Royal-Inf", "North, Gate", "St John's"], name="hospital")
    read = read_cells(cells, trained, Column("hospital", kind="category"))
    np.testing.assert_array_equal(read.values, [2, 1, 0, np.nan])
